// Package rewrite turns a plan into changes to a bundle's files, and takes those of the last run back.
package rewrite

import (
	"errors"
	"io/fs"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// Bundle is a snapshot, with the lock file of the last run on it.
type Bundle struct {
	*manifest.Snapshot
	// Dir is empty for a bundle that is not in a folder.
	Dir string
	// Lock lists what the files still hold of the last run. It is nil if there was none.
	Lock *lock.Lock
	// LockError is why Inspect did without the lock file.
	LockError error

	// stored holds the files as they were read. The snapshot has them without the conflicts of a merge.
	stored *tree.Tree
	// merge is nil if there are no conflicts.
	merge *merge
	// past holds the last run's edits of the author's manifests, by file.
	past map[string][]pastEdit
	// releases is set with Lock.
	releases releases
	// unrestored holds the files of each value that overwrite replaced, and that did not come back.
	unrestored map[original][]string
	// repeated is the error for a key that both olmlabel and the author have added.
	repeated error
}

// Origin is where a bundle is read from.
type Origin struct {
	// Name is used in messages.
	Name string
	// Files has the bundle at its root.
	Files fs.FS
	// Dir is empty for a bundle that is not in a folder.
	Dir string
}

// Load reads the bundle to change it.
func (o Origin) Load() (*Bundle, error) {
	b, err := o.read(false)
	if err != nil {
		return nil, err
	}
	return b, errors.Join(b.repeated, b.refuseEdited())
}

// Inspect reads the bundle to judge it. It trusts no stand-in, whether or not the lock file lists it, so that
// whatever was done to one cannot shape what it is compared with.
func (o Origin) Inspect() (*Bundle, error) { return o.read(true) }

func (o Origin) read(inspect bool) (*Bundle, error) {
	t, err := tree.Read(o.Name, o.Files)
	if err != nil {
		return nil, err
	}
	return fromTree(t, o.Dir, inspect)
}

func fromTree(t *tree.Tree, dir string, inspect bool) (_ *Bundle, err error) {
	b := &Bundle{Dir: dir, stored: t}
	if f := t.Files[lock.Path]; f != nil {
		var sides []*lock.Lock
		sides, b.LockError = lock.ParseSides(t.Path(lock.Path), f.Data)
		if b.LockError == nil {
			b.Lock = sides[0]
			b.merge = mergeIn(t, sides)
		}
	}
	if b.LockError != nil && !inspect {
		return nil, b.LockError
	}
	if b.merge == nil {
		return b, b.parse(t, inspect)
	}
	t, b.Lock, err = b.merge.settle(t, dir)
	if err == nil {
		err = b.parse(t, inspect)
	}
	if err != nil {
		return nil, err
	}
	b.Warnings.Add(b.merge.warnings...)
	return b, b.refuseDisputed()
}

// parse makes the snapshot, in which the last run is undone.
func (b *Bundle) parse(t *tree.Tree, inspect bool) (err error) {
	b.past = map[string][]pastEdit{}
	b.Snapshot, err = manifest.Read(t, func(current *manifest.Set) (*manifest.Set, []finding.Problem, error) {
		original := manifest.NewSet(withoutStandIns(current.All, b.Lock, inspect))
		warnings := []finding.Problem(nil)
		if b.Lock != nil {
			b.releases = releasesOf(current, b.Lock)
			original, warnings = b.undoEdits(original)
		}
		original, err := withListsBack(original)
		return original, warnings, err
	})
	return err
}
