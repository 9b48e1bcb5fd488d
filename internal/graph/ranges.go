package graph

import (
	"errors"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/blang/semver/v4"
)

// ParseRange reads a skipRange as both OLMs do.
func ParseRange(text string) (semver.Range, error) {
	inRange, err := semver.ParseRange(text)
	if err != nil {
		return nil, err
	}
	// semver accepts an empty alternative, and returns a function that then panics. It drops words of one character.
	for alternative := range strings.SplitSeq(text, "||") {
		if _, err := semver.ParseRange(alternative); err != nil || strings.TrimSpace(alternative) == "" {
			return nil, errors.New("one of its alternatives is empty")
		}
	}
	return inRange, nil
}

// span is a part of a list, without the item at to.
type span struct{ from, to int }

var versionInRange = regexp.MustCompile(`\d[^\s|]*`)

// boundsOf returns the versions at which a range can start or end.
func boundsOf(text string) (bounds []semver.Version) {
	for _, word := range versionInRange.FindAllString(text, -1) {
		if v, err := semver.Parse(word); err == nil && !strings.Contains(word, "x") {
			bounds = append(bounds, v)
			continue
		}
		// semver takes any x for a wildcard, and moves the bound to the next minor or major version.
		for _, spelled := range []string{word, strings.Replace(word, ".x", ".0", 1), strings.ReplaceAll(word, ".x", ".0")} {
			if v, err := semver.ParseTolerant(spelled); err == nil {
				nextMinor := semver.Version{Major: v.Major, Minor: v.Minor + 1, Patch: v.Patch}
				bounds = append(bounds, v, nextMinor, semver.Version{Major: v.Major + 1})
			}
		}
	}
	return bounds
}

// spansOf returns the parts of a sorted list that are in a skipRange. A range holds for all or none of the versions
// between two of its bounds, so it is tried once for each such part. A range that cannot be read holds for none.
func spansOf(skipRange string, sorted []*Release) (spans []span) {
	if skipRange == "" {
		return nil
	}
	inRange, err := ParseRange(skipRange)
	if err != nil {
		return nil
	}
	cuts := []int{0, len(sorted)}
	for _, bound := range boundsOf(skipRange) {
		cuts = append(cuts,
			sort.Search(len(sorted), func(i int) bool { return sorted[i].Version.GTE(bound) }),
			sort.Search(len(sorted), func(i int) bool { return sorted[i].Version.GT(bound) }))
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, from := range cuts[:len(cuts)-1] {
		if inRange(*sorted[from].Version) {
			spans = append(spans, span{from, cuts[i+1]})
		}
	}
	return spans
}

// Follows reports whether the entry replaces a release, skips it, or has it in its skipRange.
func (e *Entry) Follows(r *Release) bool {
	return slices.Contains(e.Named(), r.Name) || len(spansOf(e.SkipRange, withVersions([]*Release{r}))) > 0
}

// RangeError returns why the entry's skipRange cannot be read, or nil.
func (e *Entry) RangeError() error {
	if e.SkipRange == "" {
		return nil
	}
	_, err := ParseRange(e.SkipRange)
	return err
}
