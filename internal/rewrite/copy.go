package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// WriteCopy writes the result to a folder below root.
// That folder must be missing or empty, or hold nothing that would be lost.
func (r *Result) WriteCopy(root, below string) error {
	dir := filepath.Join(root, below)
	if r.b.Dir != "" {
		source := tree.RealPath(r.b.Dir)
		target := tree.RealPath(dir)
		if source == target {
			return r.Write()
		}
		if r.reads(source, target) || tree.Within(target, source) {
			return finding.Errorf(finding.Pos{File: dir}, "choose a folder beside the bundle",
				"the output folder and the bundle contain one another")
		}
	}
	return fsedit.In(dir, func(disk fsedit.Disk) error { return r.writeCopy(disk, receiptFor(root, below)) })
}

// reads reports whether a copy of the bundle in source would take in target.
func (r *Result) reads(source, target string) bool {
	if !r.b.Tree.SharesFolder() {
		return tree.Within(source, target)
	}
	return slices.ContainsFunc([]string{tree.Manifests, tree.Metadata, manifest.ScorecardIn(r.b.Annotations)},
		func(part string) bool {
			return part != "" && tree.Within(filepath.Join(source, part), target)
		})
}

// WriteCopyOn is WriteCopy on a disk that is open already.
func (r *Result) WriteCopyOn(disk fsedit.Disk) error {
	return r.writeCopy(disk, receiptFor(disk.Name(), ""))
}

func (r *Result) writeCopy(disk fsedit.Disk, receipt receipt) error {
	files, err := r.AllFiles()
	if err != nil {
		return err
	}
	old, err := tree.ReadAll(disk.Name(), os.DirFS(disk.Name()))
	if err != nil {
		return err
	}
	oldLock, err := r.claim(old, files, receipt)
	if err != nil {
		return err
	}
	r.replaced = oldLock
	if len(old.Files) == 0 {
		// With no earlier state to cover, the final lock can go first.
		receipt.keep(files)
		changes := fsedit.Diff(nil, files)
		if i := slices.IndexFunc(changes, func(c fsedit.Change) bool { return c.Path == lock.Path }); i > 0 {
			changes[0], changes[i] = changes[i], changes[0]
		}
		return fsedit.Apply(disk, append(changes, removals(old.Staged)...))
	}
	receipt.keep(old.Files, files) // a kill may leave some of each
	err = r.write(disk, old, oldLock, files)
	if err == nil {
		receipt.keep(files)
	}
	return err
}

// claim checks that nothing in an output folder would be lost, and returns its lock if it has one.
func (r *Result) claim(old *tree.Tree, files tree.Files, receipt receipt) (oldLock *lock.Lock, err error) {
	const fix = "choose a new or empty folder"
	pos := finding.Pos{File: old.Name}
	written := receipt.read()
	pkg := manifest.Annotations(old.Files)[manifest.PackageKey]
	lockFile := old.Files[lock.Path]
	switch {
	case len(old.Files) == 0:
		return nil, nil
	case lockFile == nil && len(written) == 0:
		return nil, finding.Errorf(pos, fix, "the output folder is not empty, and olmlabel did not write it")
	case pkg != "" && pkg != r.b.Release.Package:
		return nil, finding.Errorf(pos, fix, "the output folder holds a bundle of another package, %s", pkg)
	case lockFile != nil:
		oldLock, err = lock.Parse(old.Path(lock.Path), lockFile.Data)
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(old.Files, func(file string, _ *tree.File) bool { // OLM does not read it, so it may stay
		return files[file] == nil && path.Dir(file) != tree.Manifests && path.Dir(file) != tree.Metadata
	})
	var edited error // the first says enough
	redundant := sync.OnceValue(func() map[string]bool { return r.redundant(old) })
	for _, c := range fsedit.Diff(old.Files, files) {
		if c.Before == nil || c.Path == lock.Path || bytes.Equal(c.Before.Data, tree.Data(c.After)) {
			continue // nothing is replaced
		}
		if written.has(c.Path, c.Before) || (!written.lists(c.Path) && redundant()[c.Path]) {
			continue // it holds nothing of the user's
		}
		switch pos := (finding.Pos{File: old.Path(c.Path)}); {
		case c.After == nil && !written.lists(c.Path):
			err = errors.Join(err,
				finding.Errorf(pos, "delete it, or move it into the bundle",
					"the bundle has no such file, and olmlabel has no record of writing it"))
		default:
			edited = cmp.Or(edited, finding.Errorf(pos, fix+", or delete this one if it holds nothing of yours",
				"this would be overwritten, but it is not as olmlabel last wrote it here: it was edited, or is kept by hand"))
		}
	}
	return oldLock, errors.Join(edited, err)
}

// redundant returns the files of an expanded bundle that hold nothing but the source's own, and what olmlabel added.
func (r *Result) redundant(old *tree.Tree) map[string]bool {
	out := map[string]bool{}
	b, err := Origin{Name: old.Name, Files: old.Files}.Load()
	if err != nil {
		return nil
	}
	theirs, theirErr := b.Revert()
	ours, ourErr := r.b.Revert()
	if theirErr != nil || ourErr != nil {
		return nil
	}
	for file := range b.Tree.Files {
		reverted := theirs.Files[file]
		holdsNoMore := reverted == nil || bytes.Equal(reverted.Data, tree.Data(ours.Files[file]))
		out[file] = holdsNoMore && !theirs.losesComments[file]
	}
	return out
}
