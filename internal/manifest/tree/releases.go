package tree

import (
	"io/fs"
	"path"
	"slices"
)

// Some repositories keep each release in manifests/VERSION/, beside one metadata/. Their Dockerfile copies one of them.

// IsReleaseFolder reports whether dir holds one of several releases below manifests/, in the repository at fsys.
func IsReleaseFolder(fsys fs.FS, dir string) bool {
	releases, _ := foldersWithCSV(fsys)
	return IsDir(fsys, Metadata) && slices.Contains(releases, dir)
}

// WithOneRelease returns the repository as if manifests/ held only that folder.
func WithOneRelease(fsys fs.FS, dir string) fs.FS { return oneRelease{fsys, dir} }

type oneRelease struct {
	fs.FS
	dir string
}

// ReadDir implements fs.ReadDirFS.
func (r oneRelease) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.FS, name)
	isOther := func(e fs.DirEntry) bool { return name == Manifests && path.Join(name, e.Name()) != r.dir }
	return slices.DeleteFunc(entries, isOther), err
}

// Stat implements fs.StatFS. Without it, looking at a pipe would open the pipe.
func (r oneRelease) Stat(name string) (fs.FileInfo, error) { return fs.Stat(r.FS, name) }
