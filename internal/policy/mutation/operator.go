package mutation

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// builder writes the policy for one operator.
type builder struct {
	*writer
	*rules.Rules
}

// Main returns the spec for the objects that can be known by themselves. With withLocalNames it also takes the
// shipped Roles, bindings and accounts by name: in the plan's namespace if it has one, and else in any.
func Main(r *rules.Rules, withLocalNames bool) (Spec, error) {
	b := &builder{newWriter(r.Plan.Target, r.Kinds), r}
	operator := r.Operator
	if !withLocalNames {
		operator.LocalNames = nil
	}
	b.recogniser.MatchOperator(b, operator)
	return b.build()
}

// Shipped returns the spec for the shipped Roles, bindings and accounts. It takes a parameter.
func Shipped(r *rules.Rules) (Spec, error) {
	b := &builder{newWriter(r.Plan.Target, r.Kinds), r}
	b.takes(b.recogniser.MatchLocalNames(b, r.Operator))
	return b.build()
}

func (b *builder) build() (Spec, error) {
	delivery{
		writer:     b.writer,
		manager:    b.Name,
		mayChange:  func(managers string) string { return managers + ".exists(m, m in " + b.ourManagers() + ")" },
		wanted:     b.wanted,
		unrecorded: b.unrecordedVersions,
		hasPods:    slices.Contains(b.Kinds, "Deployment"),
	}.deliver()
	spec := b.finish()
	return spec, requireFits(b.Plan.InstallPos(), spec, operatorProbes(b.Rules))
}

func (b *builder) ourManagers() string { return cel.Set([]string{b.Name, b.FormerName, field.Manager}) }

const unrecorded = `${shapes}.transformList(k, shape,
  has(object.metadata.managedFields) && k in variables.labels && variables.labels[k].matches(shape) &&
  ${managers}[k].all(m, m == ${verify}), k)`

// unrecordedVersions defines the version labels that a policy without a record must have added: no client wrote them.
// It returns "" if no label states a version.
func (b *builder) unrecordedVersions(slot field.Slot) string {
	if slot != (field.Slot{Field: field.Labels}) {
		return ""
	}
	shapes := map[string][]string{}
	for _, row := range b.Tables[slot].All() {
		for k, v := range row {
			shape := b.Versions.ValuePattern(k, v)
			if b.Versions.States(slot.Field, k, v) && !slices.Contains(shapes[k], shape) {
				shapes[k] = append(shapes[k], shape)
			}
		}
	}
	if len(shapes) == 0 {
		return ""
	}
	patterns := cel.Dict(shapes, func(s []string) string { return cel.Text("^(" + strings.Join(s, "|") + ")$") })
	return b.Define("unrecorded", cel.Fill(unrecorded, cel.Parts{
		"shapes":   patterns,
		"managers": b.managers(slot),
		"verify":   cel.Text(field.Manager),
	}))
}
