package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// checkSections tells of the sections of the config file that match no installed operator.
func (a *audit) checkSections() (found finding.Problems) {
	file := a.Inputs.File
	if file == nil || !a.seesAll {
		return nil
	}
	var namespaces, packages []string
	for _, op := range a.all {
		namespaces = append(namespaces, op.Namespace)
		packages = append(packages, op.Package)
	}
	for _, key := range file.TenantKeys() {
		if !slices.ContainsFunc(namespaces, func(namespace string) bool { return config.MatchesNamespace(key, namespace) }) {
			found.Add(unmatched(file.Namespaces[key].Pos, "namespace", key, without(namespaces, file.Namespaces)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Packages)) {
		if !slices.Contains(packages, name) && !config.IsGlob(name) {
			found.Add(unmatched(file.Packages[name].Pos, "package", name, without(packages, file.Packages)))
		}
	}
	return found
}

// without returns the names that have no section, in order. A name that has one is not what another section meant.
func without[Section any](names []string, sections map[string]Section) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		_, hasSection := sections[name]
		return hasSection
	})
}

func unmatched(pos finding.Pos, noun, key string, installed []string) finding.Problem {
	what := fmt.Sprintf("the section for the %s %q matches no installed operator", noun, key)
	near := nearest(key, installed)
	if near == "" {
		return SectionUnmatched.At(pos, "none is needed, if its operators are still to come", "%s", what)
	}
	fix := fmt.Sprintf("correct the section's name; if %q is another %s, give it a section too, which may be empty",
		near, noun)
	return SectionUnmatched.At(pos, fix, "%s, but the %s %q is on the cluster", what, noun, near).As(finding.Warning)
}

// minPrefix is the length below which the start of a glob is near too many names.
const minPrefix = 5

// nearest returns the name that a key was likely meant for, or "". A glob goes by the text before its first wildcard.
func nearest(key string, names []string) string {
	if !config.IsGlob(key) {
		return finding.Nearest(key, names)
	}
	prefix := key[:strings.IndexAny(key, "*?[")]
	for _, name := range names {
		start := name[:min(len(name), len(prefix))]
		if len(prefix) >= minPrefix && finding.Nearest(prefix, []string{start}) != "" {
			return name
		}
	}
	return ""
}
