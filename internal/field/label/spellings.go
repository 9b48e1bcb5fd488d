package label

import (
	"slices"
	"strings"
)

// Spellings are the texts of a release that a version bump replaces.
type Spellings struct {
	// Name is the CSV's.
	Name    string
	Version string
	// InLabel is the version as a label has it, with _ for +.
	InLabel string
}

// Spellings returns the release's name and version, in each way that a file can spell them.
func (r Release) Spellings() Spellings {
	return Spellings{Name: r.Name, Version: r.Version, InLabel: r.ForNames().Version}
}

// All returns the spellings that are not empty, each once, and the longest first, since one may hold another.
func (s Spellings) All() []string {
	all := slices.Compact([]string{s.Name, s.Version, s.InLabel})
	all = slices.DeleteFunc(all, func(text string) bool { return text == "" })
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}

// In reports whether a text holds any of the spellings.
func (s Spellings) In(text string) bool {
	return slices.ContainsFunc(s.All(), func(spelling string) bool { return strings.Contains(text, spelling) })
}

// Named returns the spellings of the operator's release that has another name. It has no version unless
// both names are built alike around theirs.
func (s Spellings) Named(name string) Spellings {
	prefix, suffix, holdsVersion := strings.Cut(s.Name, s.Version)
	version, hasPrefix := strings.CutPrefix(name, prefix)
	version, hasSuffix := strings.CutSuffix(version, suffix)
	if s.Version == "" || !holdsVersion || !hasPrefix || !hasSuffix {
		return Spellings{Name: name}
	}
	return Release{Name: name, Version: version}.Spellings()
}

// Becomes reports whether a bump from this release to the next turns one text into the other.
func (s Spellings) Becomes(next Spellings, text, bumped string) bool {
	// A version without a + does not show whether it was spelled for a label.
	forLabel := next
	forLabel.Version = next.InLabel
	return s.Bump(next, text) == bumped || s.Bump(forLabel, text) == bumped
}

// Bump returns a text with the next release in place of this one.
func (s Spellings) Bump(next Spellings, text string) string {
	var pairs []string
	for _, pair := range [][2]string{{s.Name, next.Name}, {s.Version, next.Version}, {s.InLabel, next.InLabel}} {
		if pair[0] != "" && pair[1] != "" {
			pairs = append(pairs, pair[:]...)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// WithVersion returns the spellings of the operator's release that has another version, in either spelling.
func (s Spellings) WithVersion(version string) Spellings {
	version = strings.ReplaceAll(version, "_", "+")
	return Release{Name: strings.Replace(s.Name, s.Version, version, 1), Version: version}.Spellings()
}
