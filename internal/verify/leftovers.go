package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

const leftBehind = "left behind"

// leftovers holds the findings about the objects of no operator.
type leftovers struct {
	*audit
	// fleet is nil if no value is declared.
	fleet *rules.Fleet
	found finding.Problems
}

// verifyLeftovers reports the objects of no operator, and lets --remove reach them. It never deletes one.
func (a *audit) verifyLeftovers() finding.Entry {
	l := &leftovers{audit: a}
	l.fleet, _ = rules.FleetOf(a.Inputs, a.olms, true) // with an error, nothing is declared for a leftover
	for _, left := range a.leftovers {
		l.report(left)
		if !a.down {
			l.remove(left.Object)
		}
		if !a.down && a.Fix && (left.Operator == "" || len(l.stale(left.Object)) > 0) {
			l.showToPolicy(left)
		}
		l.reportValues(left.Object)
	}
	return finding.Entry{Path: leftBehind, Findings: a.rated(l.found), IsRest: true}
}

func (l *leftovers) add(u *olm.Live, check *finding.Check, fix, format string, args ...any) {
	f := check.At(finding.Pos{File: leftBehind}, fix, format, args...)
	l.found = append(l.found, f.About(finding.Subject{Object: refOf(u)}))
}

func (l *leftovers) report(left olm.Leftover) {
	u := left.Object
	what := fmt.Sprintf("%s is from %s, and no installed operator is known to have it",
		describeLive(u), cmp.Or(left.Operator, "OLM"))
	switch {
	case len(left.MayBelongTo) > 0:
		l.add(u, OwnerUnknown, "keep it; to learn whose it is, pass each of those operators' bundles to verify",
			"it is not known whose %s is. It may be in use by %s, whose InstallPlan is gone",
			describeLive(u), finding.Some(left.MayBelongTo))
	case u.GetKind() == "CustomResourceDefinition":
		l.add(u, LeftBehind, `see what "kubectl get CRD-NAME --all-namespaces" lists before you delete it yourself`,
			"%s. Deleting this CRD deletes all its objects", what)
	default:
		l.add(u, LeftBehind, "if nothing needs it, delete it yourself", "%s", what)
	}
}

// stale returns the values that olmlabel gave a leftover, and would not give it now.
func (l *leftovers) stale(u *olm.Live) (out []field.Value) {
	for _, f := range field.Metadata {
		slot := field.Slot{Field: f}
		ours := slot.OwnedIn(u.GetManagedFields(), field.IsOurs)
		for key, value := range valuesOf(slot, u) {
			if ours[key] && !slices.Contains(l.Remove, key) && !l.wouldGive(u, field.Value{Field: f, Key: key, Value: value}) {
				out = append(out, field.Value{Field: f, Key: key, Value: value})
			}
		}
	}
	return out
}

// wouldGive asks the policy that has the key for the object. Without one, any declaration of the value counts.
func (l *leftovers) wouldGive(u *olm.Live, v field.Value) bool {
	for _, p := range l.policies {
		if wanted, has := p.Wants(u, "")[field.Slot{Field: v.Field}][v.Key]; has {
			return wanted == v.Value
		}
	}
	return l.fleet != nil && slices.ContainsFunc(l.fleet.AllValues(v.Field), func(values rules.Values) bool {
		template, isDeclared := values[v.Key]
		hasVariable := slices.ContainsFunc(label.Parts(template), func(part label.Part) bool { return part.Variable != "" })
		return isDeclared && (template == v.Value || hasVariable)
	})
}

func (l *leftovers) reportValues(u *olm.Live) {
	if stale := l.stale(u); len(stale) > 0 {
		l.add(u, LabelStale, "run again with --fix, which lets the applied policy act; without a policy, use --remove",
			"%s was left behind with %s, which is no longer declared", describeLive(u), field.Spell(stale))
	}
	onPods := labels.Merge(
		valuesOf(field.Slot{Field: field.Labels, Pods: true}, u),
		valuesOf(field.Slot{Field: field.Annotations, Pods: true}, u))
	if kept := l.removable(onPods); len(kept) > 0 {
		l.add(u, LabelKept, keptOnPods,
			"the pods of %s keep %s, because --remove leaves pod templates", describeLive(u), keysOf(kept))
	}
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
		l.add(u, LabelDiffers, removeFromPolicy,
			"%s has %s again: a policy puts it back", describeLive(u), keysOf(back))
		return
	}
	gone := l.removable(labels.Merge(before.GetLabels(), before.GetAnnotations()))
	l.add(u, LabelRemoved, "none is needed",
		"%s %s from %s", l.did("removed", "would remove"), keysOf(gone), describeLive(u))
}

// showToPolicy writes an object that the policy for all is behind on. If nothing says whose the object is, it may well
// be a shipped role of an operator whose InstallPlan is gone.
func (l *leftovers) showToPolicy(left olm.Leftover) {
	u := left.Object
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
	switch {
	case before == nil:
		return
	case left.Operator != "":
		l.add(u, LabelReplaced, "none is needed",
			"%s the policy bring the values of %s up to date", l.did("let", "would let"), describeLive(u))
	default:
		l.add(u, LabelAdded,
			"to give the object its operator's own values, run verify --fix with that operator's bundle",
			"%s the policy give %s the top-level values", l.did("let", "would let"), describeLive(u))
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
