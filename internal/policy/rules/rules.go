// Package rules says which labels go with what a policy can see of an object, in no engine's language.
package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/rbac"
)

// Rules are those for one operator.
type Rules struct {
	// Name is the policy's.
	Name     string
	Bundle   *manifest.Snapshot
	Versions olm.Versions
	// Labels holds those for each key. An object gets the labels of its most specific one.
	Labels map[Key]map[string]string
	// UniqueNames, LocalNames and APIs recognise the objects that name no CSV, as in olm.Identity.
	UniqueNames, LocalNames []Key
	APIs                    []string
	// CopiedKeys lists the keys that a ClusterRole or its binding has from the start if OLM made it of a Role or
	// RoleBinding. CopyMayLackKeys is set if such a copy may have none of them.
	CopiedKeys      []string
	CopyMayLackKeys bool
	// Warnings tell of labels that a policy cannot deliver.
	Warnings diag.Problems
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
	// RulesHash is OLM's label on an entry's role, whose name may depend on the namespace. An empty one stands
	// for rules that have changed since.
	RulesHash
	// Subject is the account that an entry's binding binds.
	Subject
	// Kind has no value. It is for anything else of the operator's.
	Kind
)

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// From returns the rules that carry out a plan.
func From(p *plan.Plan) (*Rules, error) {
	if err := cmp.Or(p.RequireLabels(), refuse(p)); err != nil {
		return nil, err
	}
	r := &Rules{Bundle: p.Snapshot, Versions: olm.VersionsOf(p.Release), Labels: map[Key]map[string]string{}}
	name := strings.ToLower(cmp.Or(p.Release.Package, r.Versions.Prefix, p.CSV.Name))
	r.Name = "olmlabel-" + strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-")
	r.addKinds(p)
	for _, o := range p.Objects {
		r.add(p, o)
	}
	for _, api := range p.CSV.CRDs {
		r.APIs = append(r.APIs, api.Name)
	}
	for _, api := range p.CSV.APIServices {
		r.APIs = append(r.APIs, api.Version+"."+api.Group)
	}
	r.warn(p)
	return r, nil
}

func (r *Rules) addKinds(p *plan.Plan) {
	for kind := range manifest.Kinds {
		key := Key{Kind: kind, By: Kind}
		if r.Labels[key] = p.Declared.Install[field.Labels].Values(); slices.Contains(p.Declared.SkipKinds, kind) {
			r.Labels[key] = nil
		}
	}
	for _, o := range p.Objects {
		for _, k := range o.Labels().Conflicts {
			delete(r.Labels[Key{Kind: o.Kind, By: Kind}], k)
		}
	}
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

func (r *Rules) add(p *plan.Plan, o *plan.Object) {
	usual, known := r.Labels[Key{Kind: o.Kind, By: Kind}]
	switch labels := o.Labels().Wanted(); {
	case !known || o.CopyOf != nil:
	case o.Purpose == olm.Grant:
		r.addGrant(p, o, labels)
	case !maps.Equal(labels, usual):
		r.Labels[nameKey(o)] = labels
	}
	switch o.Identity {
	case olm.ByUniqueName:
		r.UniqueNames = append(r.UniqueNames, nameKey(o))
	case olm.ByLocalName:
		r.LocalNames = append(r.LocalNames, nameKey(o))
	}
}

func (r *Rules) addGrant(p *plan.Plan, o *plan.Object, labels map[string]string) {
	if r.agree(entryKey(o), labels); o.IsRole() {
		r.agree(Key{Kind: o.Kind, By: RulesHash}, labels)
	}
	if nameIsKnown(p, o) {
		r.Labels[nameKey(o)] = labels
	}
	// OLM may lift it even if the plan expects no copy: see "Roles that add no right" in docs/limits.md.
	if o.Entries[0].List == olm.Permissions && slices.Contains(p.Modes, v1alpha1.InstallModeTypeAllNamespaces) {
		r.Labels[Key{"Cluster" + o.Kind, Name, o.Name}] = labels
		keys := slices.Collect(maps.Keys(labels))
		lasts := func(k string) bool { return !r.Versions.States(k, labels[k]) }
		r.CopiedKeys, r.CopyMayLackKeys = append(r.CopiedKeys, keys...), r.CopyMayLackKeys || !slices.ContainsFunc(keys, lasts)
	}
}

// agree narrows a key's labels to what they have in common with these.
func (r *Rules) agree(key Key, labels map[string]string) {
	if _, seen := r.Labels[key]; !seen {
		r.Labels[key] = maps.Clone(labels)
	}
	maps.DeleteFunc(r.Labels[key], func(k, v string) bool { other, ok := labels[k]; return !ok || other != v })
}
