// Package crdify asks the library with which OLM v1 decides whether a CRD may be upgraded.
package crdify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	crdifyconfig "sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"
	"sigs.k8s.io/crdify/pkg/validators/version"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

// preflight has the settings of operator-controller's rukpak/preflights/crdupgradesafety.
var preflight = sync.OnceValue(func() *runner.Runner {
	r, err := runner.New(&crdifyconfig.Config{
		Conversion:           crdifyconfig.ConversionPolicyIgnore,
		UnhandledEnforcement: crdifyconfig.EnforcementPolicyError,
		Validations: []crdifyconfig.ValidationConfig{
			{Name: "description", Enforcement: crdifyconfig.EnforcementPolicyNone},
			{
				Name:          "enum",
				Enforcement:   crdifyconfig.EnforcementPolicyError,
				Configuration: map[string]any{"additionPolicy": property.AdditionPolicyAllow},
			},
		},
	}, steadyRegistry{runner.DefaultRegistry()})
	if err != nil {
		panic(err) // the settings are constant, and every test uses them
	}
	return r
})

// steadyRegistry makes crdify's verdict the same in every run. crdify knows an old fault by its text, and lists new
// required fields there in the order of a map. OLM v1 retries until the two texts happen to be equal.
type steadyRegistry struct{ validations.Registry }

// Validation implements validations.Registry.
func (r steadyRegistry) Validation(name string, config map[string]any) (validations.Validation, error) {
	v, err := r.Registry.Validation(name, config)
	if required, ok := v.(*property.Required); ok {
		return sortedRequired{required}, err
	}
	return v, err
}

type sortedRequired struct{ *property.Required }

// Compare implements validations.Comparator.
func (r sortedRequired) Compare(was, now *apiextv1.JSONSchemaProps) validations.ComparisonResult {
	added := sets.List(sets.New(now.Required...).Delete(was.Required...))
	result := r.Required.Compare(was, now)
	for i := range result.Errors {
		result.Errors[i] = fmt.Sprintf("%v: %q", property.ErrNewRequiredFields, added)
	}
	return result
}

// Refused spells each change of a schema that crdify refuses. The scope and the versions are judged apart.
func Refused(was, now *crd.Outline) (lines []schema.Line) {
	before, after := differingParts(was, now)
	results := preflight().Run(before, after)

	names := pathsOf(before, after)
	var removed []string
	for _, result := range results.CRDValidation {
		if result.Name == "scope" || result.Name == "storedVersionRemoval" {
			continue
		}
		for _, text := range result.Errors { // crdify has only this text for a removed field
			_, path, _ := strings.Cut(text, " : ")
			removed = append(removed, path)
		}
	}
	for _, path := range topmost(removed) {
		version, property, _ := strings.Cut(path, ".")
		lines = append(lines, schema.Change{Path: names.spell(property), Old: []byte("{}")}.In(version))
	}
	for _, results := range results.SameVersionValidation {
		was := flatten(before, results.Version)
		lines = append(lines, names.inOneVersion(results, was, flatten(after, results.Version))...)
	}
	for _, results := range results.ServedVersionValidation {
		lines = append(lines, names.betweenVersions(results)...)
	}
	slices.SortFunc(lines, func(a, b schema.Line) int { return cmp.Compare(a.Text, b.Text) })
	return slices.Compact(lines)
}

// topmost leaves out the fields within others.
func topmost(paths []string) (out []string) {
	all := sets.New(paths...)
	for _, path := range paths {
		if parent := strings.LastIndex(path, "."); parent < 0 || !all.Has(path[:parent]) {
			out = append(out, path)
		}
	}
	return out
}

type fields = map[string]*apiextv1.JSONSchemaProps

// flatten is crdify's FlattenCRDVersion, without its deep copy of every node.
func flatten(crd *apiextv1.CustomResourceDefinition, version string) fields {
	out := fields{}
	root := field.NewPath("^")
	validations.SchemaHas(validations.GetCRDVersionByName(crd, version).Schema.OpenAPIV3Schema, root, root, nil,
		func(s *apiextv1.JSONSchemaProps, _, path *field.Path, _ []*apiextv1.JSONSchemaProps) bool {
			out[path.String()] = new(*s) // crdify reuses s
			return false
		})
	return out
}

// paths holds how package schema spells each of crdify's paths, in which a list's items look like a field "items".
type paths map[string]string

func pathsOf(crds ...*apiextv1.CustomResourceDefinition) paths {
	names := paths{}
	for _, crd := range crds {
		for _, v := range crd.Spec.Versions {
			names.add("^", "", v.Schema.OpenAPIV3Schema)
		}
	}
	return names
}

func (names paths) add(theirs, ours string, s *apiextv1.JSONSchemaProps) {
	if s == nil {
		return
	}
	names[theirs] = strings.TrimPrefix(ours, ".")
	for name, child := range s.Properties {
		names.add(theirs+"."+name, ours+"."+name, &child)
	}
	if s.Items != nil {
		names.add(theirs+".items", ours+"[]", s.Items.Schema)
	}
	names.add(theirs+".not", ours+".not", s.Not)
	for keyword, list := range map[string][]apiextv1.JSONSchemaProps{"allOf": s.AllOf, "anyOf": s.AnyOf,
		"oneOf": s.OneOf} {
		for i := range list {
			step := fmt.Sprintf(".%s[%d]", keyword, i)
			names.add(theirs+step, ours+step, &list[i])
		}
	}
	if s.AdditionalProperties != nil {
		names.add(theirs+".additionalProperties", ours+"{}", s.AdditionalProperties.Schema)
	}
}

func (names paths) spell(property string) string {
	if ours, known := names[property]; known {
		return ours
	}
	return strings.TrimPrefix(property, "^.")
}

func (names paths) inOneVersion(results version.VersionedPropertyComparisonResult, was, now fields) (
	lines []schema.Line,
) {
	for _, p := range results.PropertyComparisons {
		if now[p.Property] == nil { // it is listed as removed
			continue
		}
		// Most of crdify's rules are named after a keyword. The rule "unhandled" has all other keywords.
		fails := map[string]bool{}
		anyFails := false
		for _, result := range p.ComparisonResults {
			fails[result.Name] = len(result.Errors) > 0
			anyFails = anyFails || len(result.Errors) > 0
		}
		changes := schema.Keywords(names.spell(p.Property), *was[p.Property], *now[p.Property])
		refused := slices.DeleteFunc(slices.Clone(changes), func(c schema.Change) bool {
			failed, hasRule := fails[c.Keyword]
			return !failed && (hasRule || !fails["unhandled"])
		})
		if anyFails && len(refused) == 0 {
			refused = changes
		}
		for _, c := range refused {
			lines = append(lines, refusalLine(results.Version, c))
		}
	}
	return lines
}

func refusalLine(version string, c schema.Change) schema.Line {
	line := c.In(version)
	if c.Keyword == "additionalProperties" { // crdify refuses even another description there
		line.Text = finding.OneLine(version + " " + c.Field() + ": the schema of the map's values changes")
	}
	return line
}

func (names paths) betweenVersions(results version.VersionedPropertyComparisonResult) (lines []schema.Line) {
	var differing []string
	for _, p := range results.PropertyComparisons {
		if slices.ContainsFunc(p.ComparisonResults, func(r validations.ComparisonResult) bool { return len(r.Errors) > 0 }) {
			differing = append(differing, cmp.Or(names.spell(p.Property), "(root)"))
		}
	}
	for _, name := range topmost(differing) {
		field := results.Version + " " + name
		text := field + ": differs between served versions, and no webhook converts them"
		lines = append(lines, schema.Line{Field: field, Text: text})
	}
	return lines
}
