package mutation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// probe is one of the objects for which a policy has the most to do: an update of an object that has all its values.
type probe struct {
	kind, name string
	// namespace and pkg are those of its operator. row is its key in the tables of a policy for one operator.
	namespace, pkg, row string
	values              map[field.Slot]rules.Values
}

// givenByProbe replaces the variables that say whose an object is, so that a probe needs no OLM's marks.
var givenByProbe = map[string]string{
	string(olm.InstallNamespace): "string(params.installNamespace)",
	string(olm.PackageName):      "string(params.packageName)",
	"keys":                       "[string(params.row)]",
	Ours:                         "true",
	found:                        `["a/b"]`,
}

func (p probe) parameter() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"installNamespace": cmp.Or(p.namespace, "any"),
		"packageName":      cmp.Or(p.pkg, "any"),
		"row":              p.row,
	}}
}

func (p probe) describe() string {
	what := "the kind " + p.kind
	if p.pkg != "" {
		what += " of the package " + p.pkg
	}
	if p.namespace != "" {
		what += " in the namespace " + p.namespace
	}
	return what
}

func (p probe) object() *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"selector": map[string]any{},
		"template": map[string]any{"metadata": map[string]any{}},
	}}}
	u.SetAPIVersion("v1")
	u.SetKind(p.kind)
	u.SetName(p.name)
	owned := map[field.Slot][]string{}
	for slot, values := range p.values {
		if slot.ItemKey != "" {
			continue
		}
		_ = unstructured.SetNestedStringMap(u.Object, values, slot.InObject()...) // the path holds only maps
		owned[slot] = slices.Collect(maps.Keys(values))
	}
	// Each of OLM's programs and Kubernetes' controllers has an entry, and the policy searches all for each key.
	const managers = 6
	entries := make([]metav1.ManagedFieldsEntry, managers)
	for i := range entries {
		entries[i] = metav1.ManagedFieldsEntry{Manager: fmt.Sprint(i), FieldsV1: metav1.NewFieldsV1("{}")}
	}
	entries[0] = metav1.ManagedFieldsEntry{
		Manager:   field.Manager,
		Operation: metav1.ManagedFieldsOperationApply,
		FieldsV1:  field.Owning(owned),
	}
	u.SetManagedFields(entries)
	return u
}

// operatorProbes returns a probe for the longest row of each table.
func operatorProbes(r *rules.Rules) (probes []probe) {
	for _, slot := range field.Slots {
		t := r.Tables[slot]
		if t == nil {
			continue
		}
		longest := probe{kind: "Deployment", name: "probe", values: map[field.Slot]rules.Values{slot: t.Default}}
		for _, key := range t.Keys() {
			if len(t.Rows[key]) > len(longest.values[slot]) {
				longest.row = key.String()
				longest.values[slot] = t.Rows[key]
			}
		}
		probes = append(probes, longest)
	}
	return probes
}

// fleetProbes returns a probe for a Deployment, and for each kind that entries of objects name.
func fleetProbes(f *rules.Fleet) (probes []probe) {
	kinds := map[string]bool{"Deployment": true}
	for _, s := range f.Scopes {
		for _, aim := range s.Aims {
			kinds[aim.Kind] = true
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		probes = append(probes, heaviestOf(f, kind))
	}
	return probes
}

// heaviestOf returns an object of a kind that is in the heaviest scope of each tier, and has the name of the longest
// entry in those scopes.
func heaviestOf(f *rules.Fleet, kind string) probe {
	p := probe{kind: kind, name: "probe", values: map[field.Slot]rules.Values{}}
	var layers []map[*field.Field]rules.Values
	var aims []rules.Aim
	for _, tier := range f.Tiers() {
		s := slices.MaxFunc(tier.Scopes, func(a, b rules.Scope) int { return weight(a, kind) - weight(b, kind) })
		if s.Namespace != "" {
			p.namespace = cmp.Or(p.namespace, config.Glob(s.Namespace).Example())
		}
		p.pkg = cmp.Or(p.pkg, s.Package)
		layers = append(layers, s.Install)
		aims = append(aims, aimsAt(s, kind)...)
	}
	if len(aims) > 0 {
		p.name = slices.MaxFunc(aims, func(a, b rules.Aim) int { return count(a.Values) - count(b.Values) }).Glob.Example()
	}
	for _, aim := range aims {
		if aim.Glob.Matcher()(p.name) {
			layers = append(layers, aim.Values)
		}
	}
	for _, slot := range field.Slots {
		p.values[slot] = rules.Values{}
		for _, layer := range layers {
			if f.Declares(slot) {
				maps.Copy(p.values[slot], layer[slot.Field])
			}
		}
	}
	return p
}

func aimsAt(s rules.Scope, kind string) []rules.Aim {
	return slices.DeleteFunc(slices.Clone(s.Aims), func(aim rules.Aim) bool { return aim.Kind != kind })
}

// weight counts the values and entries that a scope has for a kind.
func weight(s rules.Scope, kind string) int {
	total := count(s.Install)
	for _, aim := range aimsAt(s, kind) {
		total += 1 + count(aim.Values)
	}
	return total
}

func count(fields map[*field.Field]rules.Values) (total int) {
	for _, values := range fields {
		total += len(values)
	}
	return total
}
