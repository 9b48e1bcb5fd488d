// Package rewrite turns a plan into changes to a bundle's files, and takes those of the last run back.
package rewrite

import (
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

	// past holds the last run's edits of the author's manifests, by file.
	past map[string][]pastEdit
	// releases is set with Lock.
	releases releases
	// unrestored holds the files of each value that overwrite replaced, and that did not come back.
	unrestored map[original][]string
}

// Load reads the bundle at the root of fsys, to change it. The name is used in messages.
func Load(name string, fsys fs.FS) (*Bundle, error) { return read(name, fsys, false) }

// Inspect reads a bundle to judge it. It trusts no stand-in, whether or not the lock file lists it, so that
// whatever was done to one cannot shape what it is compared with.
func Inspect(name string, fsys fs.FS) (*Bundle, error) { return read(name, fsys, true) }

func read(name string, fsys fs.FS, inspect bool) (*Bundle, error) {
	t, err := tree.Read(name, fsys)
	if err != nil {
		return nil, err
	}
	b := &Bundle{past: map[string][]pastEdit{}}
	if f := t.Files[lock.Path]; f != nil {
		b.Lock, b.LockError = lock.Parse(t.Path(lock.Path), f.Data)
	}
	if b.LockError != nil && !inspect {
		return nil, b.LockError
	}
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
	if err == nil && !inspect {
		err = b.refuseEdited()
	}
	return b, err
}
