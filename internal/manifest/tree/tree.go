// Package tree holds a bundle's files in memory, within limits.
package tree

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/interrupt"
)

// The folders that OLM reads.
const (
	Manifests = "manifests"
	Metadata  = "metadata"
)

// Lock is the file in which olmlabel records its last run.
const Lock = Metadata + "/olmlabel.lock.yaml"

// File is a file's content and mode.
type File = fstest.MapFile

// Data returns a file's content, or nil if there is no file.
func Data(f *File) []byte {
	if f == nil {
		return nil
	}
	return f.Data
}

// Files maps slash-separated paths to files. It is an fs.FS.
type Files = fstest.MapFS

// Tree is a bundle's files.
type Tree struct {
	// Name is the bundle's folder or image, as the user gave it.
	Name  string
	Files Files
	// Skipped lists the folders and hidden files that Read passed over.
	Skipped []string
	// Others lists the files that lie among the manifests in such a layout, and are not taken for manifests.
	Others []string
	// Doubtful holds why some of those cannot be parsed, though they may be meant as manifests.
	Doubtful []error
	// Staged lists what a killed run left behind.
	Staged []string

	// manifests is the folder that has them, if that is not manifests/.
	manifests string
	fsys      fs.FS
	budget    Budget
}

// StagedName returns the name of a file that is not yet in place. The token is from rand.Text.
func StagedName(token string) string { return ".olmlabel-" + token + ".tmp" }

var stagedName = regexp.MustCompile(`^\.olmlabel-[A-Z2-7]{26,}\.tmp$`)

// IsStaged reports whether a file's name came from StagedName.
func IsStaged(base string) bool { return stagedName.MatchString(base) }

// Path returns a file's name for messages.
func (t *Tree) Path(rel string) string { return Join(t.Name, t.Real(rel)) }

// Join returns the name of a file of a bundle, for messages.
func Join(bundle, rel string) string {
	if strings.Contains(bundle, "://") {
		return bundle + "/" + rel
	}
	return filepath.Join(bundle, filepath.FromSlash(rel))
}

// Read reads the files that OLM reads: the plain files of manifests/ and metadata/.
func Read(name string, fsys fs.FS) (*Tree, error) {
	t := &Tree{Name: name, Files: Files{}, fsys: fsys}
	dir := ManifestsIn(fsys)
	if dir == "" && !IsDir(fsys, Manifests) {
		const fix = "give the folder that holds manifests/ and metadata/"
		if _, err := fs.Stat(fsys, "."); err != nil {
			return nil, finding.FileError(name, fix, err)
		}
		return nil, finding.Errorf(finding.Pos{File: name}, fix, "not a bundle: it has no manifests folder")
	}
	var err error
	if dir == "" || dir == Manifests {
		err = t.readDir(Manifests, false)
	} else {
		t.manifests = dir
		err = t.readElsewhere()
	}
	if _, statErr := fs.Stat(fsys, Metadata); err == nil && !errors.Is(statErr, fs.ErrNotExist) {
		err = t.readDir(Metadata, false)
	}
	return t, err
}

// ReadAll reads every file, through links, but not a repository's own folder.
func ReadAll(name string, fsys fs.FS) (*Tree, error) {
	t := &Tree{Name: name, Files: Files{}, fsys: fsys}
	return t, t.readDir(".", true)
}

// ReadRest reads the files outside manifests/ and metadata/. If the bundle shares its folder with a repository, it
// reads only the scorecard tests.
func (t *Tree) ReadRest(scorecard string) (Files, error) {
	rest := &Tree{Name: t.Name, Files: Files{}, fsys: t.fsys, budget: t.budget}
	for rel := range t.Files {
		rest.Files[rel] = nil
	}
	var err error
	switch {
	case !t.SharesFolder():
		err = rest.readDir(".", true)
	case scorecard != "":
		rest, err = rest.WithFolder(scorecard)
	}
	for rel := range t.Files {
		delete(rest.Files, rel)
	}
	return rest.Files, err
}

// WithFolder returns a copy that also has all files below a folder, if there is one.
func (t Tree) WithFolder(dir string) (*Tree, error) {
	if _, err := fs.Stat(t.fsys, dir); errors.Is(err, fs.ErrNotExist) {
		return &t, nil
	}
	t.Files = maps.Clone(t.Files)
	t.Skipped = nil
	t.Staged = nil
	return &t, t.readDir(dir, true)
}

const makeReadable = "make it a file or folder that can be read, or remove it"

func (t *Tree) readDir(dir string, deep bool) error {
	entries, err := fs.ReadDir(t.fsys, dir)
	if err != nil {
		return finding.FileError(t.Path(dir), makeReadable, err)
	}
	for _, e := range entries {
		rel := path.Join(dir, e.Name())
		if _, known := t.Files[rel]; known {
			continue
		}
		switch {
		case IsStaged(e.Name()):
			t.Staged = append(t.Staged, rel)
		case e.Name() == ".git", !deep && strings.HasPrefix(e.Name(), "."):
			t.Skipped = append(t.Skipped, rel)
		default:
			if err := t.read(rel, deep); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Tree) read(rel string, deep bool) error {
	info, err := fs.Stat(t.fsys, t.Real(rel))
	switch {
	case err != nil:
		return finding.FileError(t.Path(rel), makeReadable, err)
	case info.IsDir() && !deep:
		t.Skipped = append(t.Skipped, rel)
		return nil
	case !info.IsDir() && !info.Mode().IsRegular():
		return finding.Errorf(finding.Pos{File: t.Path(rel)}, makeReadable, "not a regular file")
	}
	if err := t.budget.Spend(t.Path(rel), info.Size()); err != nil {
		return err
	}
	if info.IsDir() {
		return t.readDir(rel, deep)
	}
	data, err := fs.ReadFile(t.fsys, t.Real(rel))
	if err != nil {
		return finding.FileError(t.Path(rel), makeReadable, err)
	}
	t.Files[rel] = &File{Data: data, Mode: info.Mode().Perm()}
	return nil
}

// OnDisk calls use with a temporary copy of fsys, for the libraries that take only a folder.
func OnDisk(fsys fs.FS, use func(dir string) error) error {
	defer interrupt.Postpone()()
	dir, err := os.MkdirTemp("", "olmlabel-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }() // nothing depends on it
		err = os.CopyFS(dir, fsys)
	}
	if err != nil {
		return finding.FileError(os.TempDir(), "point TMPDIR at a folder that can be written and has room", err)
	}
	return use(dir)
}
