package scaffold

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// usualValue returns the value that most of the bundle's objects with a key have, or "" if there is no such majority.
// A value that only one object has says nothing about the others, unless it is the version.
func usualValue(p *plan.Plan, key string) string {
	counts := map[string]int{}
	total := 0
	for _, o := range p.Objects {
		if value := o.Labels().Values[key]; value != "" {
			counts[value]++
			total++
		}
	}
	for value, count := range counts {
		if 2*count > total && (count > 1 || key == versionKey) {
			return value
		}
	}
	return ""
}

// nameLike returns the template for a name that the bundle uses. Older scaffolds name each object after its kind.
func nameLike(p *plan.Plan, usual string) string {
	isKind := manifest.KindOf(usual) != ""
	statesVersion := p.Release.Spellings().In(usual)
	if usual == "" || usual == p.Release.Package || isKind || statesVersion {
		return "{{.Package}}"
	}
	return usual
}

// versionLike returns a template that spells the version as the bundle does, such as with a v in front.
func versionLike(p *plan.Plan, usual string) string {
	version := p.Release.Spellings().InLabel
	if version != "" && strings.EqualFold(usual, "v"+version) {
		return usual[:1] + "{{.Version}}"
	}
	return "{{.Version}}"
}
