package crdify

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func randomSchema(r *rand.Rand, depth int) apiextv1.JSONSchemaProps {
	if depth == 0 {
		return apiextv1.JSONSchemaProps{Type: "string", Description: fmt.Sprint(r.IntN(9))}
	}
	items := randomSchema(r, depth-1)
	return apiextv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextv1.JSONSchemaProps{
		"a": randomSchema(r, depth-1),
		"b": {Type: "array", Items: &apiextv1.JSONSchemaPropsOrArray{Schema: &items}},
	}}
}

// mutate changes one node, at a random depth.
func mutate(r *rand.Rand, s *apiextv1.JSONSchemaProps) {
	switch child, has := s.Properties["a"]; r.IntN(9) {
	case 0:
		delete(s.Properties, "a")
	case 1:
		s.Required = []string{"a"}
	case 2:
		s.Format = "date"
	case 3:
		s.Description = "other"
	case 4, 5:
		if items := s.Properties["b"].Items; items != nil {
			mutate(r, items.Schema)
		}
	default:
		if has {
			mutate(r, &child)
			s.Properties["a"] = child
		}
	}
}

func randomCRD(r *rand.Rand, from *apiextv1.CustomResourceDefinition) *apiextv1.CustomResourceDefinition {
	out := from.DeepCopy()
	if r.IntN(2) == 0 {
		added := out.Spec.Versions[0].DeepCopy()
		added.Name = fmt.Sprint("v", len(out.Spec.Versions)+1)
		added.Storage = false
		out.Spec.Versions = append(out.Spec.Versions, *added)
	}
	for i := range out.Spec.Versions {
		out.Spec.Versions[i].Served = r.IntN(5) > 0
		if r.IntN(2) == 0 {
			mutate(r, out.Spec.Versions[i].Schema.OpenAPIV3Schema)
		}
	}
	out.Spec.Conversion = nil
	if r.IntN(4) == 0 {
		out.Spec.Conversion = &apiextv1.CustomResourceConversion{Strategy: apiextv1.WebhookConverter}
	}
	return out
}

// failures names each version, field and rule that crdify rejects. Like the report, it leaves out the children of a
// removed field.
func failures(was, now *apiextv1.CustomResourceDefinition) (out []string) {
	results := preflight().Run(was, now)
	for _, result := range results.CRDValidation {
		out = append(out, result.Errors...)
	}
	for _, v := range slices.Concat(results.SameVersionValidation, results.ServedVersionValidation) {
		for _, p := range v.PropertyComparisons {
			for _, result := range p.ComparisonResults {
				if len(result.Errors) > 0 {
					out = append(out, v.Version+" "+p.Property+" "+result.Name)
				}
			}
		}
	}
	for _, line := range slices.Clone(out) {
		if removed, isRemoval := strings.CutPrefix(line, "removed field : "); isRemoval {
			version, path, _ := strings.Cut(removed, ".")
			out = slices.DeleteFunc(out, func(other string) bool {
				return strings.HasPrefix(other, line+".") || strings.HasPrefix(other, version+" "+path+".")
			})
		}
	}
	return slices.Sorted(slices.Values(out))
}

func TestPruningChangesNoVerdict(t *testing.T) {
	cache := &crd.Cache{Outlines: true}
	outline := func(c *apiextv1.CustomResourceDefinition) *crd.Outline {
		data, err := json.Marshal(c)
		testutil.Check(t, err)
		decoded, err := cache.Decode(&manifest.Manifest{APIVersion: "apiextensions.k8s.io/v1", Doc: &yamledit.Doc{}}, data)
		testutil.Check(t, err)
		return decoded.Outline
	}
	refused := 0
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		base := &apiextv1.CustomResourceDefinition{}
		base.Spec.Versions = []apiextv1.CustomResourceDefinitionVersion{
			{Name: "v1", Storage: true, Schema: &apiextv1.CustomResourceValidation{OpenAPIV3Schema: new(randomSchema(r, 2))}},
		}
		was := randomCRD(r, base)
		now := randomCRD(r, was)
		want := failures(was, now)
		testutil.Same(t, fmt.Sprint("seed ", seed), want, failures(differingParts(outline(was), outline(now))))
		refused += min(len(want), 1)
	}
	if refused < 40 || refused > 160 {
		t.Errorf("crdify refuses %d of 200, so one side is hardly tested", refused)
	}
}
