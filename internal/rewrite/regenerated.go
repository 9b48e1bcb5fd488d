package rewrite

import (
	"slices"
	"time"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// withoutRegenerated drops the edits of files that were generated anew. A label in such a file is the author's, even
// if it equals one that the last run added, and must never be removed.
func withoutRegenerated(t *tree.Tree, edits []pastEdit) (_ []pastEdit, warnings diag.Problems) {
	keeps, loses := map[*manifest.Manifest]bool{}, map[*manifest.Manifest]bool{}
	for _, e := range edits {
		keeps[e.m] = keeps[e.m] || len(e.kept) > 0
		loses[e.m] = loses[e.m] || e.lost > 0
	}
	// A file without any of our labels shows that a generator ran, and when.
	var runs []time.Time
	for m, lost := range loses {
		if lost && !keeps[m] {
			runs = append(runs, t.Files[m.File].ModTime)
		}
	}
	// A file with all of them may still be the generator's, if it was written in the same moment.
	writtenWithThem := func(m *manifest.Manifest) bool {
		at := t.Files[m.File].ModTime
		return at.Sub(t.Files[lock.Path].ModTime) > 5*time.Second &&
			slices.ContainsFunc(runs, func(run time.Time) bool { return at.Sub(run).Abs() < 2*time.Second })
	}
	edits = slices.DeleteFunc(edits, func(e pastEdit) bool {
		anew := e.lost > 0 || loses[e.m] && (len(runs) > 0 || len(loses) == 1) || writtenWithThem(e.m)
		if anew && len(e.kept) > 0 {
			warnings.Addf("label-adopted", e.m.Pos(e.path...), "if you did not write them, delete them from the file",
				"this file looks generated anew, so these labels now count as yours: %s", field.Spell(e.kept))
		}
		return anew
	})
	return edits, warnings
}
