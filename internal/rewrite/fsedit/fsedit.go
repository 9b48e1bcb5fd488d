// Package fsedit changes files below one folder so that each is whole at any moment, and never reaches
// outside that folder.
package fsedit

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/interrupt"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Change turns a file from Before to After. Nil means that it does not exist.
type Change struct {
	Path          string
	Before, After *tree.File
}

// Diff returns the changes from one set of files to another, by name.
func Diff(before, after tree.Files) []Change {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	var out []Change
	for _, name := range slices.Compact(paths) {
		a := before[name]
		b := after[name]
		if a == nil || b == nil || a.Mode != b.Mode || !bytes.Equal(a.Data, b.Data) {
			out = append(out, Change{Path: name, Before: a, After: b})
		}
	}
	return out
}

// Disk is the part of os.Root that writing needs. Tests put faults into it.
type Disk interface {
	Name() string
	Lstat(name string) (fs.FileInfo, error)
	MkdirAll(name string, perm fs.FileMode) error
	WriteFile(name string, data []byte, perm fs.FileMode) error
	Chmod(name string, mode fs.FileMode) error
	Lchown(name string, uid, gid int) error
	Rename(from, to string) error
	Remove(name string) error
}

const makeWritable = "check the folder's permissions and free space, then run the command again"

// In opens a folder, which it creates if need be, and calls use.
func In(dir string, use func(Disk) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return finding.FileError(dir, makeWritable, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return finding.FileError(dir, makeWritable, err)
	}
	return errors.Join(use(root), root.Close())
}

// Apply writes all new content beside its targets, so that a full disk changes nothing. Then it moves
// the files into place, in the order given.
func Apply(disk Disk, changes []Change) error {
	fail := func(c Change, err error) error {
		return finding.FileError(tree.Join(disk.Name(), c.Path), makeWritable, err)
	}
	if err := refuseLinks(disk, changes); err != nil {
		return err
	}
	defer interrupt.Postpone()()
	staged := make([]string, len(changes))
	defer func() {
		for _, name := range staged {
			if name != "" {
				_ = disk.Remove(name) // failing that, the next run does it
			}
		}
	}()
	folders := map[string]owner{}
	unmasked := map[fs.FileMode]bool{}
	for i, c := range changes {
		if c.After == nil {
			continue
		}
		dir := path.Dir(c.Path)
		if _, known := folders[dir]; !known {
			if err := makeDir(disk, dir); err != nil {
				return fail(c, err)
			}
			folders[dir] = ownerOf(disk, dir)
		}
		staged[i] = path.Join(dir, tree.StagedName(rand.Text()))
		if err := writeFile(disk, staged[i], c.After, unmasked); err != nil {
			return fail(c, err)
		}
		if c.Before != nil {
			ownerOf(disk, c.Path).take(disk, staged[i])
		} else if isRoot {
			folders[dir].take(disk, staged[i])
		}
	}
	for i, c := range changes {
		var err error
		if c.After == nil {
			err = disk.Remove(c.Path)
		} else {
			err = disk.Rename(staged[i], c.Path)
		}
		if err != nil {
			return fail(c, err)
		}
		staged[i] = ""
	}
	return nil
}

// writeFile gives a file its exact mode. unmasked remembers the modes that the umask has left alone, which saves a
// call.
func writeFile(disk Disk, name string, f *tree.File, unmasked map[fs.FileMode]bool) error {
	if err := disk.WriteFile(name, f.Data, f.Mode); err != nil || unmasked[f.Mode] {
		return err
	}
	info, err := disk.Lstat(name)
	unmasked[f.Mode] = err == nil && info.Mode().Perm() == f.Mode
	if unmasked[f.Mode] {
		return nil
	}
	return disk.Chmod(name, f.Mode)
}

// owner is a user and a group. The zero value stands for the program's own.
type owner struct {
	other    bool
	uid, gid int
}

// take gives the owner a file, as far as the user may.
func (o owner) take(disk Disk, name string) {
	if o.other {
		_ = disk.Lchown(name, o.uid, o.gid)
	}
}

// What root creates, as in a container, goes to the owner of its folder.
var isRoot = os.Geteuid() == 0

func makeDir(disk Disk, dir string) error {
	if _, err := disk.Lstat(dir); err == nil || dir == "." {
		return nil
	}
	if err := errors.Join(makeDir(disk, path.Dir(dir)), disk.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	if isRoot {
		ownerOf(disk, path.Dir(dir)).take(disk, dir)
	}
	return nil
}

// refuseLinks explains what os.Root would only deny, and keeps a link from being replaced by a file.
func refuseLinks(disk Disk, changes []Change) error {
	exists := map[string]bool{".": true}
	var look func(name string) error
	look = func(name string) error {
		if _, seen := exists[name]; seen {
			return nil
		}
		if err := look(path.Dir(name)); err != nil || !exists[path.Dir(name)] {
			return err
		}
		info, err := disk.Lstat(name)
		exists[name] = !errors.Is(err, fs.ErrNotExist)
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return finding.Errorf(finding.Pos{File: tree.Join(disk.Name(), name)},
				"replace the link with a copy, or write the result to a new folder",
				"this is a symbolic link, so writing through it would change files that others may use")
		}
		return nil
	}
	for _, c := range changes {
		if err := look(c.Path); err != nil {
			return err
		}
	}
	return nil
}
