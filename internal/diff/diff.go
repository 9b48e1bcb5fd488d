// Package diff tells a reviewer all that a release changes: every value that an OLM or a catalog reads, and the access.
package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

// Verb says what happens to something.
type Verb string

// The verbs.
const (
	Added   Verb = "added"
	Removed Verb = "removed"
	Changed Verb = "changed"
)

func verbOf(existed, exists bool) Verb {
	switch {
	case !existed:
		return Added
	case !exists:
		return Removed
	}
	return Changed
}

// Change is an added or removed thing, or one changed value of a thing.
type Change struct {
	// Change is what happens to the thing, so it is Changed for a value that comes or goes.
	Change Verb   `json:"change"`
	Name   string `json:"name"`
	// Detail says in words what Path, Old and New hold.
	Detail string       `json:"detail,omitempty"`
	Path   string       `json:"path,omitempty"`
	Old    values.Value `json:"old,omitempty"`
	New    values.Value `json:"new,omitempty"`
	// Objects lists those that a label's change is on.
	Objects []string `json:"objects,omitempty"`

	// Words is Detail without the path. It is set only where Old and New do not speak for themselves.
	Words string `json:"-"`
}

// Diff is what a release changes.
type Diff struct {
	Old, New Side
	Access   []access.Right

	APIs, Webhooks, InstallModes, Objects, Labels []Change
	// Bundle holds the rest: requirements, dependencies, properties, channels, edges and related images.
	Bundle []Change
	// DisplayOnly names the changed parts that only a console or a person reads.
	DisplayOnly []string
}

// ChangesInstall reports whether a cluster gets anything else from the new release.
func (d *Diff) ChangesInstall() bool {
	return len(d.Access)+len(d.APIs)+len(d.Webhooks)+len(d.Objects)+len(d.Labels) > 0
}

func compare(was, now Side) *Diff {
	before := was.parts
	after := now.parts
	d := &Diff{
		Old:          was,
		New:          now,
		Access:       access.Compare(was.Plan, now.Plan),
		APIs:         slices.Concat(apiChanges(was, now), valueChanges(crdsInBoth(before.crds, after.crds))),
		Webhooks:     valueChanges(before.webhooks, after.webhooks),
		InstallModes: valueChanges(before.modes, after.modes),
		Objects:      valueChanges(before.objects, after.objects),
		Labels:       labelChanges(was, now),
		Bundle:       restChanges(was, now, before.rest, after.rest),
		DisplayOnly:  displayChanges(was, now, before.display, after.display),
	}
	if len(d.Access) == 0 && !wordsIn(before.entries).Equal(wordsIn(after.entries)) {
		d.Bundle = append(d.Bundle, changesOf("rules that change no access", before.entries, after.entries, nil)...)
	}
	return d
}

func sortedKeys[T any](was, now map[string]T) []string {
	return sets.List(sets.KeySet(was).Union(sets.KeySet(now)))
}

func valueChanges(was, now map[string]thing) (out []Change) {
	for _, key := range sortedKeys(was, now) {
		before, existed := was[key]
		after, exists := now[key]
		switch {
		case !existed || !exists:
			name := cmp.Or(after.name, before.name)
			out = append(out, Change{Change: verbOf(existed, exists), Name: name, Old: before.content, New: after.content})
		case before.content != nil && after.content != nil:
			out = append(out, changesOf(after.name, before.content, after.content, after.like)...)
		case before.content != nil:
			out = append(out, Change{Change: Changed, Name: after.name, Detail: "OLM now generates it", Old: before.content})
		case after.content != nil:
			out = append(out, Change{Change: Changed, Name: after.name, Detail: "the bundle now ships it", New: after.content})
		}
	}
	return out
}

func changesOf(name string, was, now values.Value, like any) (out []Change) {
	for _, c := range values.Compare(was, now, like) {
		change := Change{Change: Changed, Name: name, Path: c.Path, Old: c.Old, New: c.New}
		words := values.Spell(c.Old) + " -> " + values.Spell(c.New)
		switch {
		case c.IsReorder:
			words = "the order changes"
			change.Words = words
		case c.Old == nil:
			words = values.Spell(c.New) + " is new"
		case c.New == nil:
			words = values.Spell(c.Old) + " is gone"
		}
		change.Detail = c.Path + ": " + words
		out = append(out, change)
	}
	return out
}

// wordsIn returns every text in a value, after the key that it is under.
func wordsIn(v values.Value) sets.Set[[2]string] {
	out := sets.New[[2]string]()
	var visit func(key string, v values.Value)
	visit = func(key string, v values.Value) {
		m, _ := v.(values.Map)
		for key, inner := range m {
			visit(key, inner)
		}
		for _, item := range values.Items(v) {
			visit(key, item)
		}
		if text, ok := v.(string); ok {
			out.Insert([2]string{key, text})
		}
	}
	visit("", v)
	return out
}

// crdsInBoth leaves out the CRDs and the versions that come or go, which apiChanges has.
func crdsInBoth(was, now map[string]thing) (before, after map[string]thing) {
	before = map[string]thing{}
	after = map[string]thing{}
	for name := range sets.KeySet(was).Intersection(sets.KeySet(now)) {
		before[name] = withVersionsOf(was[name], now[name])
		after[name] = withVersionsOf(now[name], was[name])
	}
	return before, after
}

func withVersionsOf(own, other thing) thing {
	content := maps.Clone(own.content.(values.Map))
	spec := maps.Clone(content["spec"].(values.Map))
	spec["versions"] = slices.DeleteFunc(slices.Clone(values.Items(spec, "versions")), func(v values.Value) bool {
		return !slices.ContainsFunc(values.Items(other.content, "spec", "versions"), func(o values.Value) bool {
			return values.Text(o, "name") == values.Text(v, "name")
		})
	})
	content["spec"] = spec
	own.content = content
	return own
}

// apisOf returns the versions of the shipped CRDs, and the owned APIServices, which have no schema.
func apisOf(s Side) map[string]*crd.Version {
	out := map[string]*crd.Version{}
	for _, m := range s.Plan.Original.All {
		for _, v := range cmp.Or(s.Outline(m.ID), &crd.Outline{}).Versions {
			out[m.ID.Name+"/"+v.Name] = &v
		}
	}
	for _, owned := range s.Plan.CSV.APIServices {
		out[owned.Name+"."+owned.Group+"/"+owned.Version] = &crd.Version{Served: true}
	}
	return out
}

func apiChanges(was, now Side) (out []Change) {
	before := apisOf(was)
	after := apisOf(now)
	for _, name := range sortedKeys(before, after) {
		old := before[name]
		current := after[name]
		if old == nil || current == nil {
			out = append(out, Change{Change: verbOf(old != nil, current != nil), Name: name, Detail: stateOf(current)})
			continue
		}
		if old.Schema == nil || current.Schema == nil {
			continue
		}
		for _, c := range schema.Compare(old.Schema, current.Schema) {
			change := Change{Change: Changed, Name: name, Path: c.Field(), Words: c.Words(), Detail: c.String()}
			if c.Old != nil {
				change.Old = c.Old
			}
			if c.New != nil {
				change.New = c.New
			}
			out = append(out, change)
		}
	}
	return out
}

func stateOf(v *crd.Version) string {
	switch {
	case v == nil:
		return ""
	case !v.Served:
		return "not served"
	case v.Stored:
		return "served and stored"
	}
	return "served"
}

// The names of the parts of the rest.
const (
	ofCSV      = "CSV"
	ofMetadata = "metadata/"
)

func restChanges(was, now Side, before, after values.Map) []Change {
	oldCSV := values.Take(before, "csv")
	newCSV := values.Take(after, "csv")
	spellsVersion := func(s Side) bool { return strings.HasSuffix(s.Name, s.Plan.CSV.Version) }
	if spellsVersion(was) && spellsVersion(now) && was.Name != now.Name { // the report's title has both
		values.Take(oldCSV, "spec", "version")
		values.Take(newCSV, "spec", "version")
	}
	for _, csv := range []values.Value{oldCSV, newCSV} {
		fillMaps(csv, "metadata", "annotations")
		fillMaps(csv, "spec", "customresourcedefinitions")
		fillMaps(csv, "spec", "apiservicedefinitions")
	}
	return slices.Concat(changesOf(ofCSV, oldCSV, newCSV, nil), changesOf(ofMetadata, before, after, nil))
}

// fillMaps adds empty maps along a path, so that each key below it is a change of its own.
func fillMaps(v values.Value, path ...string) {
	m, _ := v.(values.Map)
	if m == nil || len(path) == 0 {
		return
	}
	if m[path[0]] == nil {
		m[path[0]] = values.Map{}
	}
	fillMaps(m[path[0]], path[1:]...)
}

func displayChanges(was, now Side, before, after map[string][]values.Value) []string {
	changed := slices.DeleteFunc(sortedKeys(before, after), func(word string) bool {
		return reflect.DeepEqual(before[word], after[word])
	})
	for _, m := range now.Plan.Original.All {
		old := was.Outline(m.ID)
		current := now.Outline(m.ID)
		if old != nil && current != nil && old.Descriptions != current.Descriptions {
			return append(changed, "descriptions in CRDs")
		}
	}
	return changed
}
