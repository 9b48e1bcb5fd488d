package bundle

import (
	"io/fs"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// Result is an expanded or reverted bundle that has not been written yet.
type Result struct {
	// Plan covers every install mode that the CSV supports, or on OLMv1 the one of the Options.
	Plan *Plan
	// Retired lists, as key=value, the labels that the last run added to the bundle's own manifests and
	// that this one takes away.
	Retired []string

	result *rewrite.Result
}

func resultOf(r *rewrite.Result, err error) (*Result, error) {
	if err != nil {
		return nil, public(finding.BadBundle, err)
	}
	r.Plan.Warnings.Add(r.Unrestored()...)
	out := &Result{Plan: planOf(r.Plan), result: r}
	for _, v := range r.Retired {
		if v.Field == field.Labels {
			out.Retired = append(out.Retired, v.String())
		}
	}
	return out, nil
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
	for _, c := range r.result.Changes() {
		out = append(out, Change{c.Path, tree.Data(c.Before), tree.Data(c.After)})
	}
	return out
}

// FS returns the whole bundle, with its files outside manifests/ and metadata/.
func (r *Result) FS() (fs.FS, error) {
	files, err := r.result.AllFiles()
	return files, public(finding.BadBundle, err)
}

// Write rewrites the bundle in the folder that it was loaded from. If the process is killed, no file is half written,
// and the next run can undo the partial result.
func (r *Result) Write() error { return public(finding.CannotWrite, r.result.Write()) }

// WriteCopy writes the expanded bundle to another folder, which must be missing, empty, or hold an earlier copy that
// nobody has edited. To recognise its own copies, it keeps a record in a hidden folder beside dir. It is as safe
// against a kill as Write.
func (r *Result) WriteCopy(dir string) error {
	return public(finding.CannotWrite, r.result.WriteCopy(dir, ""))
}
