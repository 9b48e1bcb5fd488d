package verify

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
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

func refOf(u *olm.Live) diag.Object {
	return diag.Object{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
}

// add adds a finding about the item.
func (it *item) add(check, fix, format string, args ...any) {
	finding := diag.Named(check, it.Pos(it.op.plan.Snapshot), fix, format, args...)
	finding.Object = refOf(it.live)
	it.op.found = append(it.op.found, finding)
}

// draft adds a finding that the caller may still change, until the next is added.
func (it *item) draft(check, fix, format string, args ...any) *diag.Problem {
	it.add(check, fix, format, args...)
	return &it.op.found[len(it.op.found)-1]
}

// look finds an operator's objects and policies. It changes nothing.
func (a *audit) look(op *operator) {
	a.fail(&op.found, op.title, op.err)
	if op.Installed == nil || a.down {
		return
	}
	knownBy := map[*olm.Live]olm.Evidence{}
	for _, claim := range op.Claims {
		knownBy[claim.Object] = claim.KnownBy
	}
	add := func(o *plan.Object, u *olm.Live) {
		it := &item{Object: o, live: u, op: op, knownBy: cmp.Or(knownBy[u], olm.KnownByName)}
		it.others = slices.DeleteFunc(slices.Clone(a.owners[u]), func(other *operator) bool { return other == op })
		op.items = append(op.items, it)
	}
	if op.plan == nil {
		for _, claim := range op.Claims {
			add(nil, claim.Object)
		}
		return
	}
	for _, o := range op.plan.Objects {
		found, err := op.survey.Find(o.Object)
		a.fail(&op.found, op.title, err)
		if a.down {
			return
		}
		if len(found) == 0 && err == nil {
			op.reportAbsent(o)
		}
		for _, u := range found {
			add(o, u)
		}
	}
	a.noteUnlisted(op)
	a.findPolicies(op)
}

func (op *operator) reportAbsent(o *plan.Object) {
	finding := diag.Named("object-absent", o.Pos(op.plan.Snapshot),
		"check that the install has succeeded, and that it came from this very bundle",
		"%s is not on the cluster", describe(o.Kind, o.Namespace, cmp.Or(o.Name, o.GenerateName+"<random>")))
	finding.Object = diag.Object{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
	if o.CopyOf != nil {
		finding.Severity = diag.Warning
		finding.Fix = "none is needed, if the account has these rights from elsewhere: OLM then makes no copy"
	}
	op.found = append(op.found, finding)
}

// noteUnlisted tells of the kinds in which the operator may have objects that its bundle does not predict.
func (a *audit) noteUnlisted(op *operator) {
	kinds := slices.Sorted(maps.Keys(op.survey.Unlisted))
	switch {
	case len(kinds) == 0:
		return
	case op.rebuilt && op.Extension != "": // nothing else tells of them
		a.fail(&op.found, op.title, op.survey.Unlisted[kinds[0]])
	default:
		op.found.Addf("kind-unlisted", diag.Pos{File: op.title}, "add --print-rbac to see the access that this call needs",
			"you may not list %s, so of those only the predicted objects were looked at", diag.Some(kinds))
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
