package v0

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// obstacles are the conditions of a Subscription that keep a first install from starting, the most telling first.
var obstacles = slices.Concat(failures, []v1alpha1.SubscriptionConditionType{
	v1alpha1.SubscriptionResolutionFailed,
	v1alpha1.SubscriptionInstallPlanMissing,
	v1alpha1.SubscriptionCatalogSourcesUnhealthy,
	v1alpha1.SubscriptionBundleUnpacking,
})

// OLM only logs that the API server has denied one of its working objects.
const saysNothing = "gives no reason. If an admission rule denies OLM's own objects, only the catalog " +
	"operator's log says so"

// OLM retries ever more rarely, but at once when the Subscription or the OperatorGroup changes.
const unblock = `look for a rule that requires a label, and apply "olmlabel policy --all" with that label.
  OLM then takes minutes to try again, unless you run:
    kubectl -n %s annotate subscriptions.operators.coreos.com,operatorgroups --all --overwrite retry=$(date +%%s)`

// awaited returns an install for each Subscription whose package has no CSV in its namespace.
func (c *census) awaited(subscriptions, plans []*olm.Live) (out []*olm.Installed) {
	for _, u := range subscriptions {
		s := olm.Decode[v1alpha1.Subscription](u)
		if s.Spec == nil || s.DeletionTimestamp != nil {
			continue
		}
		in := &olm.Installed{Package: s.Spec.Package, Namespace: s.Namespace, Target: Target{}}
		if c.byID[in.ID()] != nil {
			continue
		}
		plan := planOf(s, plans)
		in.AwaitsApproval = plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval
		why := whyAwaited(s, plan)
		in.Stuck = "the Subscription " + s.Name + " " + why
		if why == saysNothing {
			in.StuckFix = fmt.Sprintf(unblock, s.Namespace)
		}
		out = append(out, in)
	}
	return out
}

func planOf(s v1alpha1.Subscription, plans []*olm.Live) (plan v1alpha1.InstallPlan) {
	ref := cmp.Or(s.Status.InstallPlanRef, &corev1.ObjectReference{})
	for _, u := range plans {
		if u.GetNamespace() == s.Namespace && u.GetName() == ref.Name {
			return olm.Decode[v1alpha1.InstallPlan](u)
		}
	}
	return plan
}

func whyAwaited(s v1alpha1.Subscription, plan v1alpha1.InstallPlan) string {
	if plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval {
		return "waits for the approval of the InstallPlan " + plan.Name
	}
	for _, obstacle := range obstacles {
		if condition := s.Status.GetCondition(obstacle); condition.Status == corev1.ConditionTrue {
			return fmt.Sprintf("says %s: %s", obstacle, cmp.Or(condition.Message, condition.Reason))
		}
	}
	switch {
	case plan.Status.Message != "":
		return fmt.Sprintf("has the InstallPlan %s, which says: %s", plan.Name, plan.Status.Message)
	case s.Status.InstalledCSV != "":
		return "has installed " + s.Status.InstalledCSV + ", but that CSV is gone"
	}
	return saysNothing
}
