package git

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// Dir implements tree.View.
func (t *Tree) Dir(name string) fs.FS { return dir{t, name} }

// dir is a Tree as an fs.FS.
type dir struct {
	*Tree
	name string
}

func (d dir) find(op, name string) (place, error) {
	at, err := d.Tree.find(filepath.Join(d.name, filepath.FromSlash(name)))
	if at.entry == nil && at.onDisk == "" {
		return at, &fs.PathError{Op: op, Path: name, Err: cmp.Or(err, fs.ErrNotExist)}
	}
	return at, nil
}

// Stat implements fs.StatFS.
func (d dir) Stat(name string) (fs.FileInfo, error) {
	at, err := d.find("stat", name)
	switch {
	case err != nil:
		return nil, err
	case at.onDisk != "":
		return os.Stat(at.onDisk)
	}
	return info{d.Tree, at}, nil
}

// ReadDir implements fs.ReadDirFS.
func (d dir) ReadDir(name string) (out []fs.DirEntry, _ error) {
	at, err := d.find("readdir", name)
	switch {
	case err != nil:
		return nil, err
	case at.onDisk != "":
		return os.ReadDir(at.onDisk)
	case at.kind != fs.ModeDir:
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: errors.New("not a directory")}
	}
	entries, err := d.repo.list(at.entry)
	for _, e := range entries {
		out = append(out, fs.FileInfoToDirEntry(info{d.Tree, place{entry: e, rel: path.Join(at.rel, e.name)}}))
	}
	return out, err
}

// Open implements fs.FS. A folder can only be listed by ReadDir.
func (d dir) Open(name string) (fs.File, error) {
	at, err := d.find("open", name)
	switch {
	case err != nil:
		return nil, err
	case at.onDisk != "":
		return os.Open(at.onDisk)
	case at.kind == fs.ModeDir:
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("is a directory")}
	}
	if d.isWork {
		if f, err := os.Open(d.repo.onDisk(at.rel)); !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
	}
	data, err := d.repo.blob(at.rel, at.entry)
	return file{io.NopCloser(bytes.NewReader(data)), info{d.Tree, at}}, err
}

type file struct {
	io.ReadCloser
	info info
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }

// info is an entry as an fs.FileInfo.
type info struct {
	tree *Tree
	at   place
}

func (i info) Name() string      { return i.at.name }
func (i info) Mode() fs.FileMode { return i.at.kind | 0o644 }
func (i info) IsDir() bool       { return i.at.kind == fs.ModeDir }
func (info) ModTime() time.Time  { return time.Time{} }
func (info) Sys() any            { return nil }

func (i info) Size() int64 {
	if i.IsDir() {
		return 0
	}
	if i.tree.isWork {
		if onDisk, err := os.Stat(i.tree.repo.onDisk(i.at.rel)); err == nil {
			return onDisk.Size()
		}
	}
	size, _ := i.tree.repo.size(i.at.rel, i.at.entry) // reading the file fails too
	return size
}
