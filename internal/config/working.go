package config

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field/label"
)

// ForWorking returns the settings for an OLM's working objects: the install level, without the values that need an
// operator. The settings must be those of no package.
func (s Settings) ForWorking(knowsNamespace bool) Settings {
	isUnknown := func(part label.Part) bool {
		return part.Variable != "" && (part.Variable != label.NamespaceVariable || !knowsNamespace)
	}
	known := func(section Values, flags map[string]string) map[string]string {
		values := map[string]string{}
		for key, text := range section {
			values[key] = text.Value
		}
		maps.Copy(values, flags)
		maps.DeleteFunc(values, func(_, template string) bool {
			return slices.ContainsFunc(label.Parts(template), isUnknown)
		})
		return values
	}
	var section Section
	if s.Section != nil {
		section = *s.Section
	}
	out := Settings{Check: s.Check}
	out.Labels = known(section.Labels, s.Labels)
	out.Annotations = known(section.Annotations, s.Annotations)
	out.SkipKinds = slices.Clone(s.SkipKinds)
	for _, kind := range section.SkipKinds {
		out.SkipKinds = append(out.SkipKinds, kind.Value)
	}
	return out
}
