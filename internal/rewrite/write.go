package rewrite

import (
	"errors"
	"os"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Write rewrites the bundle in the folder that it was loaded from.
func (r *Result) Write() error {
	if r.b.Dir == "" {
		return diag.Errorf(diag.Pos{File: r.b.Tree.Name}, "say where the result should go, such as with --output-dir", "this bundle is not a folder")
	}
	return fsedit.In(r.b.Dir, r.WriteOn)
}

// WriteOn is Write on a disk that is open already.
func (r *Result) WriteOn(disk fsedit.Disk) error {
	err := r.write(disk, r.b.Tree, r.b.Lock, r.Files)
	if err == nil && r.record == nil {
		_ = disk.Remove(tree.Metadata) // succeeds only if the lock file was all that it held
	}
	return err
}

// write replaces the files of old, whose lock is oldLock, in an order that a kill cannot confuse: first a
// lock that covers both states, then the files, then the final lock.
func (r *Result) write(disk fsedit.Disk, old *tree.Tree, oldLock *lock.Lock, files tree.Files) error {
	var changes, last []fsedit.Change
	for _, c := range fsedit.Diff(old.Files, files) {
		if c.Path == lock.Path {
			last = append(last, c)
		} else {
			changes = append(changes, c)
		}
	}
	if len(changes) > 0 {
		data, err := lock.Between(oldLock, r.record).Marshal()
		if err != nil {
			return err
		}
		changes = slices.Insert(changes, 0, fsedit.Change{Path: lock.Path, After: &tree.File{Data: data, Mode: 0o644}})
		last = []fsedit.Change{{Path: lock.Path, After: files[lock.Path]}}
	}
	for _, staged := range old.Staged {
		changes = append(changes, fsedit.Change{Path: staged})
	}
	return fsedit.Apply(disk, append(changes, last...))
}

// WriteCopy writes the result to a folder that is missing, empty, or holds an earlier one for the same package.
func (r *Result) WriteCopy(dir string) error {
	if r.b.Dir != "" {
		switch source, target := tree.RealPath(r.b.Dir), tree.RealPath(dir); {
		case source == target:
			return r.Write()
		case tree.Within(source, target) || tree.Within(target, source):
			return diag.Errorf(diag.Pos{File: dir}, "choose a folder beside the bundle", "the output folder and the bundle contain one another")
		}
	}
	return fsedit.In(dir, r.WriteCopyOn)
}

// WriteCopyOn is WriteCopy on a disk that is open already.
func (r *Result) WriteCopyOn(disk fsedit.Disk) error {
	files, err := r.AllFiles()
	if err != nil {
		return err
	}
	old, err := tree.ReadAll(disk.Name(), os.DirFS(disk.Name()))
	if err != nil {
		return err
	}
	oldLock, err := r.claim(old)
	if err != nil {
		return err
	}
	var errs []error
	for file := range old.Files {
		switch dir := path.Dir(file); {
		case files[file] != nil || oldLock.Lists(file) || file == lock.Path:
		case dir == tree.Manifests || dir == tree.Metadata:
			errs = append(errs, &diag.Problem{Pos: diag.Pos{File: old.Path(file)}, Fix: "delete it, or move it into the bundle",
				What: "the bundle has no such file, and olmlabel has no record of writing it"})
		default:
			delete(old.Files, file) // OLM does not read it, so it may stay
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return r.write(disk, old, oldLock, files)
}

// claim checks that an output folder is olmlabel's to write, and returns its lock if it has one.
func (r *Result) claim(old *tree.Tree) (*lock.Lock, error) {
	const fix = "choose a new or empty folder"
	pos, file := diag.Pos{File: old.Name}, old.Files[lock.Path]
	switch pkg := manifest.Annotations(old.Files)[manifest.PackageKey]; {
	case len(old.Files) == 0:
		return nil, nil
	case file == nil:
		return nil, diag.Errorf(pos, fix, "the output folder is not empty, and olmlabel did not write it")
	case pkg != "" && pkg != r.b.Release.Package:
		return nil, diag.Errorf(pos, fix, "the output folder holds a bundle of another package, %s", pkg)
	}
	return lock.Parse(old.Path(lock.Path), file.Data)
}
