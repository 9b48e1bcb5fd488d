package crdify

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// crdify copies every subtree once for each of its ancestors, and a release changes few. So it is given only the
// subtrees that can change its verdict.
//
// It compares each version with its former self, and reports what is new among the differences between served
// versions. A subtree that no version changes adds to neither, unless a version is newly served.

// pruner holds the schemas to compare in slots. The earlier release's slot for a version comes before the later one's.
type pruner struct {
	// acrossVersions is set if a subtree matters unless all slots agree on it.
	acrossVersions bool
}

// differingParts returns both CRDs as a cluster would hand them to crdify, less what cannot matter.
func differingParts(was, now *crd.Outline) (before, after *apiextv1.CustomResourceDefinition) {
	var p pruner
	var names []string
	var slots []*crd.Schema
	for _, v := range now.Versions {
		old := was.Version(v.Name)
		newlyServed := v.Served && !now.Converts && (old == nil || !old.Served)
		p.acrossVersions = p.acrossVersions || newlyServed
		if old != nil || newlyServed {
			names = append(names, v.Name)
			slots = append(slots, cmp.Or(old, &v).Schema, v.Schema)
		}
	}
	oldSchemas := map[string]*apiextv1.JSONSchemaProps{}
	newSchemas := map[string]*apiextv1.JSONSchemaProps{}
	pruned := p.prune(slots)
	for i, name := range names {
		oldSchemas[name] = pruned[2*i]
		newSchemas[name] = pruned[2*i+1]
	}
	return assemble(was, oldSchemas), assemble(now, newSchemas)
}

func (p pruner) matters(slots []*crd.Schema) bool {
	for pair := range slices.Chunk(slots, 2) {
		if pair[0] != pair[1] || (p.acrossVersions && pair[0] != slots[0]) {
			return true
		}
	}
	return false
}

// comesOrGoes reports whether all versions gain, or all lose, one and the same field. Its children do not matter then.
func comesOrGoes(slots []*crd.Schema) bool {
	for pair := range slices.Chunk(slots, 2) {
		if pair[0] != slots[0] || pair[1] != slots[1] {
			return false
		}
	}
	return slots[0] == nil || slots[1] == nil
}

// prune returns a schema for each slot. It is nil where the slot is, and everywhere if none matters.
func (p pruner) prune(slots []*crd.Schema) []*apiextv1.JSONSchemaProps {
	out := make([]*apiextv1.JSONSchemaProps, len(slots))
	if !p.matters(slots) || (comesOrGoes(slots) && slots[0] == nil) { // crdify has nothing against a new field
		return out
	}
	names := sets.New[string]()
	for i, s := range slots {
		if s != nil {
			out[i] = new(s.Own())
			out[i].Properties = map[string]apiextv1.JSONSchemaProps{}
			names.Insert(slices.Collect(maps.Keys(s.Properties))...)
		}
	}
	if comesOrGoes(slots) {
		return out
	}
	for name := range names {
		for i, child := range p.prune(children(slots, func(s *crd.Schema) *crd.Schema { return s.Properties[name] })) {
			if child != nil {
				out[i].Properties[name] = *child
			}
		}
	}
	for i, items := range p.prune(children(slots, func(s *crd.Schema) *crd.Schema { return s.Items })) {
		if items != nil {
			out[i].Items = &apiextv1.JSONSchemaPropsOrArray{Schema: items}
		}
	}
	return out
}

func children(slots []*crd.Schema, child func(*crd.Schema) *crd.Schema) []*crd.Schema {
	out := make([]*crd.Schema, len(slots))
	for i, s := range slots {
		if s != nil {
			out[i] = child(s)
		}
	}
	return out
}

func assemble(outline *crd.Outline, schemas map[string]*apiextv1.JSONSchemaProps) *apiextv1.CustomResourceDefinition {
	out := &apiextv1.CustomResourceDefinition{}
	out.Spec.Scope = outline.Scope
	if outline.Converts {
		out.Spec.Conversion = &apiextv1.CustomResourceConversion{Strategy: apiextv1.WebhookConverter}
	}
	for _, v := range outline.Versions {
		schema := cmp.Or(schemas[v.Name], &apiextv1.JSONSchemaProps{})
		out.Spec.Versions = append(out.Spec.Versions, apiextv1.CustomResourceDefinitionVersion{
			Name:    v.Name,
			Served:  v.Served,
			Storage: v.Stored,
			Schema:  &apiextv1.CustomResourceValidation{OpenAPIV3Schema: schema},
		})
		if v.Stored {
			out.Status.StoredVersions = []string{v.Name}
		}
	}
	return out
}
