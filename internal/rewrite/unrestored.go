package rewrite

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// The lock file has the only copy of a value that overwrite replaced. The next run drops that copy, so it must name
// each value that undoing the last run did not bring back, whatever the cause.

// original is a value that overwrite replaced.
type original struct {
	key, value string
	// isCovered is set if olmlabel's value still stands in its place.
	isCovered bool
}

// findUnrestored compares the replaced values with the documents that undoing the edits has left.
func (b *Bundle) findUnrestored(edits []pastEdit, undone map[*manifest.Manifest]*yamledit.Doc) map[original][]string {
	files := map[original][]string{}
	for _, e := range edits {
		var have map[string]string
		if e.m != nil {
			have = yamledit.Strings(yamledit.Get(undone[e.m].Root, e.path...))
		}
		for key, value := range yamledit.Undo(e.Undo).Originals() {
			now, isThere := have[key]
			isBack := isThere && (now == value || b.releases.bumpOf(value, now) != nil)
			lost := original{key, value, isThere && now == e.Added[key]}
			if !isBack && !slices.Contains(files[lost], e.File) {
				files[lost] = append(files[lost], e.File)
			}
		}
	}
	return files
}

// Unrestored names the values that overwrite replaced, and that this result neither restores nor keeps on record.
// Show them before the result is written.
func (r *Result) Unrestored() (out []finding.Problem) {
	for _, lost := range slices.SortedFunc(maps.Keys(r.b.unrestored), compareOriginals) {
		files := r.b.unrestored[lost]
		pos := finding.Pos{File: r.b.Tree.Path(files[0])}
		if lost.isCovered {
			out = append(out, ValueNotRestored.At(pos, "if you want that value back, write it there yourself",
				"overwrite replaced %s: %q in %s. The file has changed since, so olmlabel's value stays and now counts as yours",
				lost.key, lost.value, finding.Some(files)))
			continue
		}
		out = append(out, ValueNotRestored.At(pos, "none is needed, unless you want that value back",
			"overwrite replaced %s: %q in %s. You have since changed or removed that key, so the old value is forgotten",
			lost.key, lost.value, finding.Some(files)).AsNote())
	}
	return out
}

func compareOriginals(a, b original) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.value, b.value),
		cmp.Compare(strconv.FormatBool(a.isCovered), strconv.FormatBool(b.isCovered)))
}
