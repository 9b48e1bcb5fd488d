package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Who owns a value is decided by content alone. "Running again" in docs/build-step.md has the rule.

// isStillOurs reports whether a value is the one that was added, or that with the CSV's new version in place of another.
func isStillOurs(added, now, version string) bool {
	if added == now {
		return true
	}
	for _, spelled := range []string{version, strings.ReplaceAll(version, "+", "_")} {
		around := strings.Split(regexp.QuoteMeta(now), regexp.QuoteMeta(spelled))
		if version != "" && len(around) > 1 && regexp.MustCompile(`^`+strings.Join(around, `\d+\.\d+\.\d+[\w.+-]*`)+`$`).MatchString(added) {
			return true
		}
	}
	return false
}

// withoutRegenerated drops the edits of maps that were written anew. A value in such a map is the author's, even
// if it equals one that the last run added, and must never be removed.
func withoutRegenerated(edits []pastEdit) (_ []pastEdit, warnings diag.Problems) {
	keeps, loses := map[*manifest.Manifest]bool{}, map[*manifest.Manifest]bool{}
	for _, e := range edits {
		keeps[e.m] = keeps[e.m] || len(e.kept) > 0
		loses[e.m] = loses[e.m] || e.lost > 0
	}
	// A file without any of our values shows that a generator ran. With one file, nothing could show that.
	generatorRan := len(loses) == 1 || slices.ContainsFunc(edits, func(e pastEdit) bool { return loses[e.m] && !keeps[e.m] })
	edits = slices.DeleteFunc(edits, func(e pastEdit) bool {
		anew := e.lost > 0 || loses[e.m] && generatorRan
		if anew && len(e.kept) > 0 {
			warnings.Addf("label-adopted", e.m.Pos(e.path...), "if you did not write them, delete them from the file",
				"this file looks generated anew, so these labels now count as yours: %s", field.Spell(e.kept))
		}
		return anew
	})
	return edits, warnings
}
