package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

const leftBehind = "left behind"

// leftovers holds the findings about the objects of no operator.
type leftovers struct {
	*audit
	found diag.Problems
}

// verifyLeftovers reports the objects of no operator, and lets --remove reach them. It never deletes one.
func (a *audit) verifyLeftovers() findings.Bundle {
	l := &leftovers{audit: a}
	for _, left := range a.leftovers {
		l.add(left.Object, diag.LeftBehind,
			"if nothing needs it, delete it yourself; deleting a CRD deletes all objects of its kind",
			"%s is from %s, and no installed operator is known to have it",
			describeLive(left.Object), cmp.Or(left.Operator, "OLM"))
		if !a.down {
			l.remove(left.Object)
		}
		if !a.down && a.Fix && left.Operator == "" {
			l.showToPolicy(left.Object)
		}
	}
	return findings.Bundle{Path: leftBehind, Findings: a.checks.Enabled(l.found), IsRest: true}
}

func (l *leftovers) add(u *olm.Live, check *diag.Check, fix, format string, args ...any) {
	finding := check.At(diag.Pos{File: leftBehind}, fix, format, args...)
	l.found = append(l.found, finding.About(diag.Subject{Object: refOf(u)}))
}

func (l *leftovers) remove(u *olm.Live) {
	before, err := l.write(u, func() (cluster.Patch, bool) {
		patch := cluster.Patch{Labels: l.removable(u.GetLabels()), Annotations: l.removable(u.GetAnnotations())}
		return patch, len(patch.Labels)+len(patch.Annotations) > 0
	})
	l.fail(&l.found, leftBehind, err)
	if before == nil {
		return
	}
	if back := l.removable(labels.Merge(u.GetLabels(), u.GetAnnotations())); len(back) > 0 {
		l.add(u, diag.LabelDiffers, removeFromPolicy,
			"%s has %s again: a policy puts it back", describeLive(u), keysOf(back))
		return
	}
	gone := l.removable(labels.Merge(before.GetLabels(), before.GetAnnotations()))
	l.add(u, diag.LabelRemoved, "none is needed",
		"%s %s from %s", l.did("removed", "would remove"), keysOf(gone), describeLive(u))
}

// showToPolicy writes an object that the policy for all is behind on. Nothing says whose it is, and so it may well
// be a shipped role of an operator whose InstallPlan is gone.
func (l *leftovers) showToPolicy(u *olm.Live) {
	isBehind := func(p *applied.Policy) bool {
		c := cover{by: []*applied.Policy{p}, wants: p.Wants(u, "")}
		isSeen := p.Sees(&olm.Object{Kind: u.GetKind(), Namespace: u.GetNamespace()})
		return p.ForAll && isSeen && c.wants != nil && slices.ContainsFunc(field.Slots, func(slot field.Slot) bool {
			return c.wouldChange(gap{slot: slot, have: valuesOf(slot, u), recorded: addedByPolicy(slot, u)})
		})
	}
	before, err := l.write(u, func() (cluster.Patch, bool) {
		return cluster.Patch{}, slices.ContainsFunc(l.policies, isBehind)
	})
	l.fail(&l.found, leftBehind, err)
	if before != nil {
		l.add(u, diag.LabelAdded, "to give it its operator's own values, verify that operator by its bundle",
			"%s the policy give %s the values for any operator", l.did("let", "would let"), describeLive(u))
	}
}

// removable returns the change that takes the keys of --remove off, but for those that grant rights or steer an OLM.
func (a *audit) removable(have map[string]string) map[string]*string {
	out := map[string]*string{}
	for _, key := range a.Remove {
		steers := slices.ContainsFunc(targets.All, func(t olm.Target) bool { return isProtected(key, t.Marks()) })
		if _, has := have[key]; has && !steers && !label.Aggregates(key) {
			out[key] = nil
		}
	}
	return out
}

func keysOf(changes map[string]*string) string {
	return strings.Join(slices.Sorted(maps.Keys(changes)), ", ")
}
