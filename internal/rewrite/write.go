package rewrite

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// Write rewrites the bundle in the folder that it was loaded from.
func (r *Result) Write() error {
	if r.b.Dir == "" {
		return finding.Problemf(finding.Pos{File: r.b.Tree.Name}, "say where the result should go, such as with --output-dir",
			"this bundle is not a folder").ForLibrary(finding.Words{Fix: "use WriteCopy"})
	}
	if r.Plan.Settings.StaysPlain() {
		return r.b.notInPlace()
	}
	return fsedit.In(r.b.Dir, r.WriteOn)
}

func (b *Bundle) notInPlace() error {
	revert := ""
	if b.Lock != nil {
		revert = `. The folder is still expanded: "olmlabel revert" makes it plain`
	}
	return finding.Problemf(finding.Pos{File: b.Tree.Name},
		"say where the labelled bundle should go, with --push or --output-dir"+revert,
		`the config file has "inPlace: false", so this folder stays plain`).ForLibrary(finding.Words{Fix: "use WriteCopy"})
}

// WriteOn is Write on a disk that is open already.
func (r *Result) WriteOn(disk fsedit.Disk) error {
	last := r.b.Lock
	if r.b.merge != nil { // a file may still hold any side's values, though the snapshot has it plain
		last = lock.Join(r.b.merge.sides)
	}
	err := r.write(disk, r.b.stored, last, r.Files)
	info, statErr := disk.Lstat(tree.Metadata)
	if err == nil && statErr == nil && info.IsDir() && r.record == nil && r.b.Tree.Files[lock.Path] != nil {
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
		between := &tree.File{Data: data, Mode: 0o644}
		if err := manifest.WithinLimits(old, tree.Files{lock.Path: between}); err != nil {
			return tooMuchToAdd(err)
		}
		changes = slices.Insert(changes, 0, fsedit.Change{Path: lock.Path, After: between})
		last = []fsedit.Change{{Path: lock.Path, After: files[lock.Path]}}
	}
	changes = slices.Concat(changes, removals(old.Staged), last)
	for i := range changes {
		changes[i].Path = old.Real(changes[i].Path)
	}
	return fsedit.Apply(disk, changes)
}

func removals(files []string) (out []fsedit.Change) {
	for _, file := range files {
		out = append(out, fsedit.Change{Path: file})
	}
	return out
}
