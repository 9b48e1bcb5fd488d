package v0

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

// failures are the conditions of a Subscription whose next release did not get as far as a CSV.
var failures = []v1alpha1.SubscriptionConditionType{
	v1alpha1.SubscriptionInstallPlanFailed,
	v1alpha1.SubscriptionBundleUnpackFailed,
}

// findStuck gives each operator whose upgrade has not finished the reason that OLM states.
func (c *census) findStuck(subscriptions []*olm.Live) {
	for _, op := range c.operators {
		if op.IsReplaced {
			op.Stuck = op.CSV + " is Replacing, but no CSV replaces it"
		}
	}
	for _, next := range c.operators {
		running := c.byCSV[csvKey{next.Namespace, next.csv.Spec.Replaces}]
		status := next.csv.Status
		switch {
		case running == nil || !running.IsReplaced:
			continue
		case status.Phase == v1alpha1.CSVPhaseSucceeded:
			running.Stuck = ""
		default:
			running.Stuck = fmt.Sprintf("%s cannot replace %s, and is %s: %s",
				next.CSV, running.CSV, cmp.Or(string(status.Phase), "new"), status.Message)
			next.Stuck = running.Stuck
		}
	}
	for _, u := range subscriptions {
		s := olm.Decode[v1alpha1.Subscription](u)
		op := c.byCSV[csvKey{s.Namespace, s.Status.InstalledCSV}]
		for _, failure := range failures {
			condition := s.Status.GetCondition(failure)
			if op != nil && op.Stuck == "" && condition.Status == corev1.ConditionTrue {
				op.Stuck = fmt.Sprintf("the Subscription %s says %s: %s",
					s.Name, failure, cmp.Or(condition.Message, condition.Reason))
			}
		}
	}
}

// oneVersionEach gives an object to one of the versions that an upgrade has side by side, so that it is counted once.
// An owner wins over other evidence, and the next version over the running one.
func oneVersionEach(claimants []claimant) []claimant {
	rank := func(c claimant) (points int) {
		if c.knownBy == olm.KnownByOwner {
			points += 2
		}
		if !c.IsReplaced {
			points++
		}
		return points
	}
	var kept []claimant
	for _, c := range claimants {
		i := slices.IndexFunc(kept, func(other claimant) bool { return other.IsOtherVersionOf(c.Installed) })
		if i < 0 {
			kept = append(kept, c)
		} else if rank(c) > rank(kept[i]) {
			kept[i] = c
		}
	}
	return kept
}
