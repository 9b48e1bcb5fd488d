package mutation

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// The tables of the policy for all operators hold templates as text, so that they are constant. The policy fills in
// only the values of the object at hand.

var facts = map[string]olm.Fact{
	".Package":              olm.PackageName,
	".Name":                 olm.CSVName,
	".Version":              olm.Version,
	label.NamespaceVariable: olm.InstallNamespace,
}

func placeholder(variable string) string { return "{{" + variable + "}}" }

// spellTemplates returns a map in which each variable has one spelling, or "" if there are no values.
func spellTemplates(values rules.Values) string {
	if len(values) == 0 {
		return ""
	}
	return cel.Dict(values, func(template string) string {
		var text strings.Builder
		for _, part := range label.Parts(template) {
			if part.Variable == "" {
				text.WriteString(part.Text)
			} else {
				text.WriteString(placeholder(part.Variable))
			}
		}
		return cel.Text(text.String())
	})
}

// variablesOf returns the variables that a field's templates use. foreign lists the texts that only seem to use one,
// being some other program's templates.
func (b *fleetBuilder) variablesOf(f *field.Field) (variables, foreign []string) {
	used := map[string]bool{}
	for _, values := range b.AllValues(f) {
		for _, template := range values {
			for _, part := range label.Parts(template) {
				if part.Variable != "" {
					used[part.Variable] = true
				} else if strings.Contains(part.Text, "{{.") {
					foreign = append(foreign, part.Text)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(used)), foreign
}

// validLabels drops the values for which the API server would refuse the object.
const validLabels = `
  .transformMap(k, v, v.replace("+", "_"))
  .transformMap(k, v, v.matches("^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"), v)`

// fillTemplates returns the values of a map of templates. A value whose variable is not known is left out.
func (b *fleetBuilder) fillTemplates(slot field.Slot, templates string) string {
	variables, foreign := b.variablesOf(slot.Field)
	if len(variables) == 0 {
		return templates
	}
	var known []string
	filled := "string(v)"
	for _, variable := range variables {
		parts := cel.Parts{"placeholder": cel.Text(placeholder(variable)), "fact": b.fact(facts[variable])}
		known = append(known, cel.Fill(`(!v.contains(${placeholder}) || ${fact} != "")`, parts))
		filled += cel.Fill(".replace(${placeholder}, ${fact})", parts)
	}
	isKnown := strings.Join(known, " &&\n  ")
	if len(foreign) > 0 {
		isForeign := "v in " + b.Define(slot.Name+"Verbatim", cel.Set(foreign))
		isKnown = isForeign + " || " + isKnown
		filled = isForeign + " ? string(v) : " + filled
	}
	values := cel.Fill("${declared}.transformMap(k, v,\n  ${isKnown},\n  ${filled})", cel.Parts{
		"declared": b.Define("declared"+title(slot), templates),
		"isKnown":  isKnown,
		"filled":   filled,
	})
	if slot.Field == field.Labels {
		values += validLabels
	}
	return values
}
