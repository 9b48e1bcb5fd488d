package standin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field/label"
)

// Lock formats 1 and 2 have no versionless print. Once a script has bumped such a lock along with all other files,
// the old version is recorded nowhere. It can only be searched for, and the exact print tells when it is found.

// searchDepth is how many minor and patch releases back the search goes.
const searchDepth = 40

// MatchesOldPrint reports whether the content has an exact print once version is replaced by an earlier one.
// The known ones are tried first.
func (c Content) MatchesOldPrint(p Print, release label.Spellings, known []string) bool {
	if p.Versionless != "" || release.Version == "" || !release.In(string(c)) {
		return false
	}
	for _, old := range slices.Concat(known, earlier(release.Version)) {
		inLabel := label.Release{Version: old}.Spellings().InLabel
		was := strings.NewReplacer(release.InLabel, inLabel, release.Version, old).Replace(string(c))
		if sum(was) == p.Exact {
			return true
		}
	}
	return false
}

// earlier returns the versions that a release can come after.
func earlier(version string) (out []string) {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // what is missing stays 0
	add := func(major, minor, lastPatch int) {
		for patch := lastPatch; patch >= max(lastPatch-searchDepth, 0); patch-- {
			out = append(out, fmt.Sprintf("%d.%d.%d", major, minor, patch))
		}
	}
	add(major, minor, patch)
	for y := minor - 1; y >= max(minor-searchDepth, 0); y-- {
		add(major, y, searchDepth)
	}
	for y := searchDepth; y >= 0 && major > 0; y-- {
		add(major-1, y, searchDepth)
	}
	return out
}
