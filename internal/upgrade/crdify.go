package upgrade

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdifyconfig "sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
	"sigs.k8s.io/crdify/pkg/validations/property"
	"sigs.k8s.io/crdify/pkg/validators/version"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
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
	}, runner.DefaultRegistry())
	if err != nil {
		panic(err) // the settings are constant, and every test uses them
	}
	return r
})

// crdReport is what crdify has against an upgrade.
type crdReport struct {
	scopeChanged, storedVersionDropped bool
	// tightened and unsafe have a line for each field. The first can make a stored object invalid.
	tightened, unsafe []string
}

func compareCRDs(was, now *crd.Outline) crdReport {
	if was == now {
		return crdReport{}
	}
	before, after := differingParts(was, now)
	results := preflight().Run(before, after)

	var report crdReport
	var removed []string
	for _, result := range results.CRDValidation {
		for _, text := range result.Errors {
			switch result.Name {
			case "scope":
				report.scopeChanged = true
			case "storedVersionRemoval":
				report.storedVersionDropped = true
			default: // crdify has only this text for a removed field
				_, path, _ := strings.Cut(text, " : ")
				removed = append(removed, strings.Replace(path, ".^.", " ", 1))
			}
		}
	}
	for _, path := range topmost(removed) {
		report.unsafe = append(report.unsafe, path+": removed")
	}
	for _, results := range results.SameVersionValidation {
		report.addVersion(results, flatten(before, results.Version), flatten(after, results.Version))
	}
	for _, results := range results.ServedVersionValidation {
		report.addServed(results)
	}
	slices.Sort(report.tightened)
	slices.Sort(report.unsafe)
	return report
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

func flatten(crd *apiextv1.CustomResourceDefinition, version string) fields {
	return validations.FlattenCRDVersion(*validations.GetCRDVersionByName(crd, version))
}

func fieldName(property string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(property, "^"), "."), "(root)")
}

func (r *crdReport) addVersion(results version.VersionedPropertyComparisonResult, was, now fields) {
	for _, p := range results.PropertyComparisons {
		if now[p.Property] == nil { // it is listed as removed
			continue
		}
		for _, result := range p.ComparisonResults {
			if len(result.Errors) == 0 {
				continue
			}
			what := strings.ReplaceAll(strings.Join(result.Errors, "; "), " : ", ": ")
			if result.Name == "unhandled" { // its text is a Go diff
				what = "changed " + strings.Join(differingKeywords(was[p.Property], now[p.Property]), ", ")
			}
			if short := fmt.Sprintf("%.200s", what); short != what {
				what = short + "..."
			}
			line := diag.OneLine(fmt.Sprintf("%s %s: %s", results.Version, fieldName(p.Property), what))
			if tightens(result.Name, was[p.Property], now[p.Property]) {
				r.tightened = append(r.tightened, line)
			} else {
				r.unsafe = append(r.unsafe, line)
			}
		}
	}
}

func (r *crdReport) addServed(results version.VersionedPropertyComparisonResult) {
	var differing []string
	for _, p := range results.PropertyComparisons {
		if slices.ContainsFunc(p.ComparisonResults, func(r validations.ComparisonResult) bool { return len(r.Errors) > 0 }) {
			differing = append(differing, fieldName(p.Property))
		}
	}
	for _, name := range topmost(differing) {
		r.unsafe = append(r.unsafe,
			fmt.Sprintf("%s %s: differs between served versions, and no webhook converts them", results.Version, name))
	}
}

// tightens reports whether what a rule of crdify's has found can make a valid object invalid.
func tightens(rule string, was, now *apiextv1.JSONSchemaProps) bool {
	switch rule {
	case "type":
		widened := was.Type == "integer" && now.Type == "number"
		return now.Type != "" && !widened
	case "pattern":
		return now.Pattern != ""
	case "enum":
		return len(now.Enum) > 0
	case "nullable":
		return !now.Nullable
	case "oneOf":
		return len(now.OneOf) > 0
	case "unhandled":
		return now.Format != was.Format && now.Format != "" && now.Type == "string"
	}
	return rule != "default"
}

// differingKeywords names those in which two nodes differ, their children aside.
func differingKeywords(a, b *apiextv1.JSONSchemaProps) []string {
	return differingKeys(
		validations.DropChildrenPropertiesFromJSONSchema(a), validations.DropChildrenPropertiesFromJSONSchema(b))
}

// differingKeys names the fields in which two structs differ, as JSON spells them.
func differingKeys[T any](a, b T) []string {
	fieldsOf := func(value T) (out map[string]json.RawMessage) {
		data, _ := json.Marshal(value) // it was decoded from JSON
		_ = json.Unmarshal(data, &out)
		return out
	}
	was := fieldsOf(a)
	now := fieldsOf(b)
	keys := sets.List(sets.KeySet(was).Union(sets.KeySet(now)))
	return slices.DeleteFunc(keys, func(key string) bool { return bytes.Equal(was[key], now[key]) })
}
