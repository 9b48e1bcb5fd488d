package bundle

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
)

// Write rewrites the bundles in place. If it fails, all files are as they were.
func Write(expansions ...*Expansion) error {
	return write(expansions, func(x *Expansion) string { return x.b.dir })
}

// WriteTo writes a copy of the expanded bundle to dir. Several bundles go to folders in dir, by their
// paths below their common parent. Each folder must be missing, empty or an expanded bundle; in that
// last case its manifests/ and metadata/ are replaced whole. If it fails, all files are as they were.
func WriteTo(dir string, expansions ...*Expansion) error {
	parent := ""
	for _, x := range expansions {
		source := realPath(x.b.dir)
		parent = cmp.Or(parent, source)
		for !within(parent, source) && parent != filepath.Dir(parent) {
			parent = filepath.Dir(parent)
		}
	}
	return write(expansions, func(x *Expansion) string {
		return filepath.Join(dir, strings.TrimPrefix(realPath(x.b.dir), parent))
	})
}

func write(expansions []*Expansion, destination func(*Expansion) string) error {
	var all []fsedit.Change
	seen := map[string]bool{}
	for _, x := range expansions {
		dir := destination(x)
		if seen[realPath(dir)] {
			continue
		}
		seen[realPath(dir)] = true
		changes, err := x.changesFor(dir)
		if err != nil {
			return err
		}
		for _, c := range changes {
			c.Path = filepath.Join(dir, filepath.FromSlash(c.Path))
			all = append(all, c)
		}
	}
	return fsedit.Apply(all)
}

func (x *Expansion) changesFor(dir string) ([]fsedit.Change, error) {
	switch source, target := realPath(x.b.dir), realPath(dir); {
	case source == target:
		return x.changesInPlace()
	case within(source, target) || within(target, source):
		return nil, diag.Errorf(diag.Pos{File: dir}, "choose a folder beside the bundle", "the output folder and the bundle contain one another")
	}
	return x.changesOfCopy(dir)
}

func (x *Expansion) changesInPlace() ([]fsedit.Change, error) {
	changes := diff(x.b.files, x.files)
	for _, c := range changes {
		name := x.b.osPath(c.Path)
		if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, diag.Errorf(diag.Pos{File: name}, "use --output-dir, or replace the link with a copy",
				"this is a symbolic link, so editing it would change a file that others may use")
		}
	}
	return changes, nil
}

func (x *Expansion) changesOfCopy(dir string) ([]fsedit.Change, error) {
	after, before := map[string]*fsedit.File{}, map[string]*fsedit.File{}
	if err := readTree(x.b.dir, ".", after); err != nil {
		return nil, err
	}
	maps.DeleteFunc(after, func(file string, _ *fsedit.File) bool { return x.b.files[file] != nil })
	maps.Copy(after, x.files)

	if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if len(entries) > 0 {
		if _, err := os.Stat(filepath.Join(dir, lock.Path)); err != nil {
			return nil, diag.Errorf(diag.Pos{File: dir}, "choose a new or empty folder", "the output folder is not empty, and olmlabel did not write it")
		}
		if err := readTree(dir, ".", before); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(before, func(file string, _ *fsedit.File) bool {
		return after[file] == nil && path.Dir(file) != manifestsDir && path.Dir(file) != metadataDir
	})
	return diff(before, after), nil
}

// readTree reads all below root/rel, through links, but not a repository's own folder.
func readTree(root, rel string, into map[string]*fsedit.File) error {
	name := filepath.Join(root, filepath.FromSlash(rel))
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		into[rel], err = fsedit.Read(name)
		return err
	}
	entries, err := os.ReadDir(name)
	for _, e := range entries {
		if err == nil && e.Name() != ".git" {
			err = readTree(root, path.Join(rel, e.Name()), into)
		}
	}
	return err
}

// realPath resolves links in the part of name that exists.
func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

func within(parent, child string) bool {
	rel, err := filepath.Rel(parent, child)
	return err == nil && filepath.IsLocal(rel)
}
