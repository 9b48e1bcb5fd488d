package upgrade

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	goyaml "go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Verb says what happens to something.
type Verb string

// The verbs.
const (
	Added   Verb = "added"
	Removed Verb = "removed"
	Changed Verb = "changed"
)

// Change is one line of a Diff.
type Change struct {
	Change Verb   `json:"change"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
}

// Side is a release with its plan.
type Side struct {
	*Release
	Plan *plan.Plan
}

// Diff is what a release changes on a cluster.
type Diff struct {
	Old, New Side
	// Breaks is set if the upgrade can fail, even if the user accepts that.
	Breaks bool
	// Problems has the worst first.
	Problems                                      []diag.Problem
	Access                                        []Right
	APIs, Webhooks, InstallModes, Objects, Labels []Change
}

// Compare returns all of that but the problems, which depend on the user's checks.
func Compare(was, now Side) *Diff {
	before := accessOf(was.Plan.Snapshot)
	after := accessOf(now.Plan.Snapshot)
	return &Diff{
		Old:          was,
		New:          now,
		Access:       slices.Concat(after.beyond(before, Added), before.beyond(after, Removed)),
		APIs:         changes(apisOf(was), apisOf(now), describeAPI),
		Webhooks:     changes(webhooksOf(was), webhooksOf(now), describeKeys),
		InstallModes: changes(modesOf(was), modesOf(now), func(_, _ bool) string { return "" }),
		Objects:      changes(objectsOf(was), objectsOf(now), describeObject),
		Labels:       labelChanges(was, now),
	}
}

// changes compares things by name. describe returns "" for two that are the same.
func changes[T any](was, now map[string]T, describe func(was, now T) string) (out []Change) {
	for _, name := range sets.List(sets.KeySet(was).Union(sets.KeySet(now))) {
		before, existed := was[name]
		after, exists := now[name]
		switch {
		case !existed:
			out = append(out, Change{Change: Added, Name: name})
		case !exists:
			out = append(out, Change{Change: Removed, Name: name})
		default:
			if detail := describe(before, after); detail != "" {
				out = append(out, Change{Changed, name, detail})
			}
		}
	}
	return out
}

func modesOf(s Side) map[string]bool {
	out := map[string]bool{}
	for _, mode := range s.modes {
		out[string(mode)] = true
	}
	return out
}

// api is a version of a CRD, or else an owned APIService.
type api struct {
	crd.Version
	scope string
}

func apisOf(s Side) map[string]api {
	out := map[string]api{}
	for id, shipped := range s.shipped {
		for _, v := range cmp.Or(shipped.crd, &crd.Outline{}).Versions {
			out[id.Name+"/"+v.Name] = api{v, string(shipped.crd.Scope)}
		}
	}
	for _, owned := range s.Plan.CSV.APIServices {
		out[owned.Name+"."+owned.Group+"/"+owned.Version] = api{}
	}
	return out
}

func describeAPI(was, now api) string {
	var parts []string
	flag := func(was, now bool, name string) {
		if now && !was {
			parts = append(parts, "now "+name)
		} else if was && !now {
			parts = append(parts, "no longer "+name)
		}
	}
	flag(was.Served, now.Served, "served")
	flag(was.Stored, now.Stored, "stored")
	if was.scope != now.scope {
		parts = append(parts, "scope "+was.scope+" -> "+now.scope)
	}
	if fields := changedFields("", was.Schema, now.Schema); len(fields) > 0 {
		parts = append(parts, "fields "+diag.Some(fields))
	}
	return strings.Join(parts, "; ")
}

// changedFields returns the topmost ones, each after +, - or ~, and with the keywords that changed.
func changedFields(path string, was, now *crd.Schema) (out []string) {
	name := fieldName(path)
	switch {
	case was == now:
		return nil
	case was == nil:
		return []string{"+" + name}
	case now == nil:
		return []string{"-" + name}
	case !reflect.DeepEqual(was.Own(), now.Own()):
		out = []string{"~" + name + " (" + strings.Join(differingKeys(was.Own(), now.Own()), ", ") + ")"}
	}
	for _, key := range sets.List(sets.KeySet(was.Properties).Union(sets.KeySet(now.Properties))) {
		out = append(out, changedFields(path+"."+key, was.Properties[key], now.Properties[key])...)
	}
	return append(out, changedFields(path+"[]", was.Items, now.Items)...)
}

func webhooksOf(s Side) map[string]*goyaml.Node {
	out := map[string]*goyaml.Node{}
	nodes := yamledit.Items(yamledit.Get(s.Plan.Original.CSV.Doc.Root, "spec", "webhookdefinitions"))
	for i, w := range kube.Webhooks(s.Plan.Snapshot) {
		name := w.GenerateName
		if w.Type == v1alpha1.ConversionWebhook {
			name = cmp.Or(name, strings.Join(w.ConversionCRDs, ", "))
		}
		out[string(w.Type)+" "+name] = nodes[i]
	}
	return out
}

func describeKeys(was, now *goyaml.Node) string { return strings.Join(changedKeys(was, now), ", ") }

// changedKeys returns those in which two maps differ.
func changedKeys(was, now *goyaml.Node) []string {
	keys := sets.New[string]()
	for _, e := range slices.Concat(yamledit.Entries(was), yamledit.Entries(now)) {
		keys.Insert(e.Key.Value)
	}
	return slices.DeleteFunc(sets.List(keys), func(key string) bool {
		return reflect.DeepEqual(yamledit.Tree(yamledit.Get(was, key)), yamledit.Tree(yamledit.Get(now, key)))
	})
}
