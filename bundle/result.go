package bundle

import (
	"io/fs"
	"maps"

	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Result is an expanded or reverted bundle that has not been written yet.
type Result struct {
	// Plan covers every install mode that the CSV supports.
	Plan *Plan
	// Retired lists, as key=value, the labels that the last run added to the bundle's own manifests and
	// that this one takes away.
	Retired []string

	b     *Bundle
	files tree.Files
	// record is nil for a reverted bundle.
	record *lock.Lock
}

// Change is what happens to one file. Before is nil for a new file, and After for a deleted one.
type Change struct {
	// Path is relative to the bundle, with slashes.
	Path          string
	Before, After []byte
}

// Changes returns the files that differ from the loaded bundle, by name.
func (r *Result) Changes() []Change {
	var out []Change
	for _, c := range fsedit.Diff(r.b.tree.Files, r.files) {
		out = append(out, Change{c.Path, tree.Data(c.Before), tree.Data(c.After)})
	}
	return out
}

// FS returns the whole bundle, with its files outside manifests/ and metadata/.
func (r *Result) FS() (fs.FS, error) { return r.allFiles() }

func (r *Result) allFiles() (tree.Files, error) {
	files, err := r.b.tree.ReadRest()
	maps.Copy(files, r.files)
	return files, err
}
