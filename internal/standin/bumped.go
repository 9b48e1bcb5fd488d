package standin

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// A release script replaces the version in every file, the lock file included. Nothing then says what the old version
// was, but a stand-in's fingerprint tells whether a guess is right.

// WasBumped reports whether a stand-in has one of the fingerprints once version is replaced by an earlier one.
// The hints are texts that may hold that one.
func WasBumped(doc *yamledit.Doc, prints []string, version string, hints []string) bool {
	now := string(canonical(fieldsIn(doc)))
	spellings := []string{version, strings.ReplaceAll(version, "+", "_")}
	if version == "" || !strings.Contains(now, spellings[0]) && !strings.Contains(now, spellings[1]) {
		return false
	}
	for old := range earlier(version, hints) {
		was := strings.NewReplacer(spellings[1], strings.ReplaceAll(old, "+", "_"), spellings[0], old).Replace(now)
		if slices.Contains(prints, sum([]byte(was))) {
			return true
		}
	}
	return false
}

var versionAtEnd = regexp.MustCompile(`\d+\.\d+\.\d+.*$`)

// earlier yields the versions in the hints, and then those that a release can come after.
func earlier(version string, hints []string) iter.Seq[string] {
	const most = 40
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // what is missing stays 0
	return func(yield func(string) bool) {
		for _, hint := range hints {
			if old := versionAtEnd.FindString(hint); old != "" && !yield(old) {
				return
			}
		}
		for x := major; x >= max(major-1, 0); x-- {
			lastMinor := map[bool]int{true: minor, false: most}[x == major]
			for y := lastMinor; y >= max(lastMinor-most, 0); y-- {
				lastPatch := map[bool]int{true: patch, false: most}[x == major && y == minor]
				for z := lastPatch; z >= max(lastPatch-most, 0); z-- {
					if !yield(fmt.Sprintf("%d.%d.%d", x, y, z)) {
						return
					}
				}
			}
		}
	}
}
