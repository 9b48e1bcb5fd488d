package verify

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
)

// item is an object on the cluster, with what its operator's plan has for it.
type item struct {
	// Object is nil if there is no plan.
	*plan.Object
	live    *olm.Live
	knownBy olm.Evidence
	op      *operator
	// others are the further operators that it belongs to.
	others []*operator
	// gaps holds one for each slot, once it is verified.
	gaps []gap
}

func describe(kind, namespace, name string) string { return kind + " " + path.Join(namespace, name) }

func describeLive(u *olm.Live) string { return describe(u.GetKind(), u.GetNamespace(), u.GetName()) }

func (it *item) String() string { return describeLive(it.live) }

func refOf(u *olm.Live) finding.Object {
	return finding.Object{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
}

// add adds a finding about the item.
func (it *item) add(check *finding.Check, fix, format string, args ...any) {
	it.addAs(check.Severity, check, fix, format, args...)
}

// addAs is add with a severity of its own.
func (it *item) addAs(severity finding.Severity, check *finding.Check, fix, format string, args ...any) {
	f := check.At(it.Pos(it.op.plan.Snapshot), fix, format, args...)
	it.op.found = append(it.op.found, f.As(severity).About(finding.Subject{Object: refOf(it.live)}))
}

// look finds an operator's objects and policies. It changes nothing.
func (a *audit) look(op *operator) {
	a.fail(&op.found, op.title, op.err)
	if op.Installed == nil || a.down {
		return
	}
	a.reportStuck(op)
	op.reportMisbound()
	knownBy := map[*olm.Live]olm.Evidence{}
	for _, claim := range op.Claims {
		knownBy[claim.Object] = claim.KnownBy
	}
	add := func(o *plan.Object, u *olm.Live) {
		it := &item{Object: o, live: u, op: op, knownBy: cmp.Or(knownBy[u], olm.KnownByName)}
		it.others = slices.DeleteFunc(slices.Clone(a.owners[u]), func(other *operator) bool {
			return other == op || other.IsOtherVersionOf(op.Installed)
		})
		if !slices.ContainsFunc(a.owners[u], func(owner *operator) bool { return a.listsOtherVersion(op, owner) }) {
			op.items = append(op.items, it)
		}
	}
	if op.plan == nil {
		for _, claim := range op.Claims {
			add(nil, claim.Object)
		}
		return
	}
	for _, o := range op.plan.Objects {
		found, err := op.survey.Find(o.Object)
		if o.Kind == secretKind && cluster.LacksAccess(err) {
			a.missedSecrets = true
			continue
		}
		a.fail(&op.found, op.title, err)
		if a.down {
			return
		}
		if len(found) == 0 && err == nil && !a.isBetweenVersions(op) {
			op.reportAbsent(o)
		}
		for _, u := range found {
			add(o, u)
		}
	}
	a.noteUnlisted(op)
	a.findPolicies(op)
	op.treatCopiesByKind()
}

// treatCopiesByKind expects of OLM's copies what a policy for all operators gives them, unless the values come by a
// route that knows the bundle.
func (op *operator) treatCopiesByKind() {
	knowsBundle := op.expanded || slices.ContainsFunc(op.policies, func(p *applied.Policy) bool { return !p.ForAll })
	if knowsBundle {
		return
	}
	for _, it := range op.items {
		it.Object = cmp.Or(it.ByItsKind, it.Object)
	}
}

func (op *operator) reportAbsent(o *plan.Object) {
	severity := finding.Error
	fix := "check that the install has succeeded, and that it came from this very bundle"
	if o.CopyOf != nil {
		severity = finding.Warning
		fix = "none is needed, if the account has these rights from elsewhere: OLM then makes no copy"
	}
	object := finding.Object{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
	f := ObjectAbsent.At(o.Pos(op.plan.Snapshot), fix,
		"%s is not on the cluster", describe(o.Kind, o.Namespace, cmp.Or(o.Name, o.GenerateName+"<random>")))
	op.found = append(op.found, f.As(severity).About(finding.Subject{Object: object}))
}

const seeAccess = "add --print-rbac to see the access that this call needs"

// noteUnlisted tells of the kinds in which the operator may have objects that its bundle does not predict.
func (a *audit) noteUnlisted(op *operator) {
	a.missedSecrets = a.missedSecrets || op.survey.Unlisted[secretKind] != nil
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(op.survey.Unlisted)), func(kind string) bool {
		return kind == secretKind || !slices.Contains(op.survey.Target.Marks().Kinds, kind)
	})
	switch {
	case len(kinds) == 0 || op.isOLM:
		return
	case op.rebuilt && !op.survey.Target.Marks().KeepsCSV: // nothing else tells of the objects
		a.fail(&op.found, op.title, op.survey.Unlisted[kinds[0]])
	default:
		op.found.Addf(KindUnlisted, finding.Pos{File: op.title}, seeAccess,
			"you may not list %s, so only the predicted objects of those kinds were looked at", finding.Some(kinds))
	}
}

// outcome returns what becomes of a slot's values, or nil.
func outcome(o *plan.Object, slot field.Slot) *plan.Outcome {
	if slot.Pods {
		return o.Pods[slot.Field]
	}
	return o.Fields[slot.Field]
}

// wantedByOthers returns the values that the item's other operators have for a key. known is false unless each has one.
func (a *audit) wantedByOthers(it *item, slot field.Slot, key string) (values []string, known bool) {
	for _, other := range it.others {
		a.plan(other)
		if o := other.objectAt(olm.PlaceOf(it.live)); o != nil && outcome(o, slot) != nil {
			if value, has := outcome(o, slot).Wanted()[key]; has {
				values = append(values, value)
			}
		}
	}
	return values, len(values) == len(it.others)
}

func (op *operator) objectAt(place olm.Place) *plan.Object {
	if op.byPlace == nil && op.plan != nil {
		op.byPlace = map[olm.Place]*plan.Object{}
		for _, o := range op.plan.Objects {
			op.byPlace[o.Place()] = o
		}
	}
	return op.byPlace[place]
}

func titles(operators []*operator) (out []string) {
	for _, op := range operators {
		out = append(out, op.title)
	}
	return out
}
