package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/rbac"
)

// Values holds the keys and values of one field of one object.
type Values = map[string]string

// Table holds a field's values. An object gets the row of its most specific key, and else the default.
type Table struct {
	Default Values
	Rows    map[Key]Values
}

// Key is something that a policy can see of an object.
type Key struct {
	Kind  string
	By    By
	Value string
}

// By says what a key's value is.
type By int

// From the most specific to the least.
const (
	// Name is the name, or the generateName.
	Name By = iota
	// RulesHash is OLM v0's label on an entry's role, whose name may depend on the namespace. An empty one stands
	// for any other role of an entry.
	RulesHash
	// Subject is the account that an entry's binding binds.
	Subject
	// Kind has no value.
	Kind
)

// String spells the key as a policy's variable "keys" does.
func (k Key) String() string {
	switch k.By {
	case Name:
		return k.Kind + "/" + k.Value
	case RulesHash:
		return k.Kind + "#" + k.Value
	case Subject:
		return k.Kind + "@" + k.Value
	}
	return k.Kind
}

func nameKey(o *plan.Object) Key { return Key{o.Kind, Name, cmp.Or(o.Name, o.GenerateName)} }

func entryKey(o *plan.Object) Key {
	if o.IsRole() {
		return Key{o.Kind, RulesHash, rbac.RulesHash(o.Entries[0].Rules)}
	}
	return Key{o.Kind, Subject, o.Entries[0].ServiceAccount}
}

func nameIsKnown(p *plan.Plan, o *plan.Object) bool {
	return p.Namespace != "" || !o.NameHashesNamespace
}

// mayBeLifted holds even if the plan expects no copy. See "Roles that add no right" in
// docs/reference/limits.md.
func mayBeLifted(p *plan.Plan, o *plan.Object) bool {
	return o.Purpose == olm.Grant &&
		o.CopyOf == nil &&
		o.Namespace != "" &&
		slices.Contains(p.Modes, v1alpha1.InstallModeTypeAllNamespaces)
}

// newTable has only the rows that make a difference, so that a policy is no longer than its values need.
func newTable(p *plan.Plan, f *field.Field, kinds []string) *Table {
	t := &Table{Default: p.Declared.Install[f].Texts(), Rows: map[Key]Values{}}
	for _, kind := range kinds {
		t.Rows[Key{Kind: kind, By: Kind}] = p.Declared.ForKind(kind, f)
	}
	for _, o := range p.Objects {
		usual := t.usual(o.Kind)
		for _, k := range o.Fields[f].Conflicts {
			delete(usual, k)
		}
		if o.Purpose == olm.CSV {
			maps.DeleteFunc(usual, func(k, _ string) bool { _, skipped := o.Fields[f].Skipped[k]; return skipped })
		}
	}
	grantsDiffer := slices.ContainsFunc(p.Objects, func(o *plan.Object) bool {
		differs := o.Purpose == olm.Grant && !suffices(t.usual(o.Kind), o.Fields[f])
		twinDiffers := mayBeLifted(p, o) && !suffices(t.usual("Cluster"+o.Kind), o.Fields[f])
		return differs || twinDiffers
	})
	for _, o := range p.Objects {
		usual := t.usual(o.Kind)
		if usual == nil {
			continue
		}
		switch {
		case o.Purpose == olm.Grant && grantsDiffer:
			t.addGrant(p, o, o.Fields[f].Wanted())
		case !suffices(usual, o.Fields[f]):
			t.Rows[nameKey(o)] = o.Fields[f].Wanted()
		}
	}
	maps.DeleteFunc(t.Rows, func(k Key, row Values) bool { return k.By == Kind && maps.Equal(row, t.Default) })
	return t
}

// newPodTable has a row for each deployment whose pods get something else than those of a new one would.
func newPodTable(p *plan.Plan, f *field.Field) *Table {
	t := &Table{Default: Values{}, Rows: map[Key]Values{}}
	if p.Settings.Pods {
		t.Default = p.Declared.Install[f].Texts()
	}
	for _, o := range p.Objects {
		if pods := o.Pods[f]; pods != nil && !suffices(t.Default, pods) {
			t.Rows[nameKey(o)] = pods.Wanted()
		}
	}
	return t
}

func (t *Table) usual(kind string) Values { return t.Rows[Key{Kind: kind, By: Kind}] }

// suffices reports whether a row gives an object just what it should get. What it has already does not matter,
// since a policy replaces nothing.
func suffices(row Values, out *plan.Outcome) bool {
	has := func(k, _ string) bool {
		_, there := out.Values[k]
		_, added := out.Added[k]
		return there && !added
	}
	row = maps.Clone(row)
	wanted := out.Wanted()
	maps.DeleteFunc(row, has)
	maps.DeleteFunc(wanted, has)
	return maps.Equal(row, wanted)
}

func (t *Table) addGrant(p *plan.Plan, o *plan.Object, values Values) {
	if nameIsKnown(p, o) {
		t.Rows[nameKey(o)] = values
	}
	if o.CopyOf != nil {
		return
	}
	if mayBeLifted(p, o) {
		t.Rows[Key{"Cluster" + o.Kind, Name, o.Name}] = values
	}
	if o.IsRole() {
		t.agree(Key{Kind: o.Kind, By: RulesHash}, values)
	}
	hasNoRulesHash := o.IsRole() && o.Identity == olm.ByExtension
	if !hasNoRulesHash {
		t.agree(entryKey(o), values)
	}
}

// agree narrows a key's values to what they have in common with these.
func (t *Table) agree(key Key, values Values) {
	if row, seen := t.Rows[key]; seen {
		values = label.Agreed(row, values)
	}
	t.Rows[key] = maps.Clone(values)
}

// Keys returns the keys of the rows, in a fixed order.
func (t *Table) Keys() []Key {
	return slices.SortedFunc(maps.Keys(t.Rows), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.By, b.By), cmp.Compare(a.Value, b.Value))
	})
}

// All returns the default, and then the rows in the order of their keys.
func (t *Table) All() []Values {
	out := []Values{t.Default}
	for _, key := range t.Keys() {
		out = append(out, t.Rows[key])
	}
	return out
}

// KnowsEntries reports whether any row is for an entry's role or binding whatever its name.
func (t *Table) KnowsEntries() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.Rows)), func(k Key) bool {
		return k.By == RulesHash || k.By == Subject
	})
}

func (t *Table) isEmpty() bool {
	return !slices.ContainsFunc(t.All(), func(row Values) bool { return len(row) > 0 })
}

// timeless returns a copy without the values that state a version.
func (t *Table) timeless(versions olm.Versions, f *field.Field) *Table {
	without := func(row Values) Values {
		row = maps.Clone(row)
		maps.DeleteFunc(row, func(k, v string) bool { return versions.States(f, k, v) })
		return row
	}
	out := &Table{Default: without(t.Default), Rows: map[Key]Values{}}
	for key, row := range t.Rows {
		out.Rows[key] = without(row)
	}
	return out
}
