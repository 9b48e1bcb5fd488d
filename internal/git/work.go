package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Work returns the files that a fresh clone would have if all work were committed. So it has the files that a sparse
// checkout leaves out, and lacks those that git ignores.
func (r *Repository) Work() (*Tree, error) {
	head, err := r.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	changed, err := r.status()
	if err != nil {
		return nil,
			finding.Errorf(r.flag, `repair the clone until "git status" works`, "git cannot list the changes: %v", err)
	}
	t := r.At(head)
	t.isWork = true
	for _, rel := range slices.Sorted(slices.Values(changed)) { // a folder comes before what is in it
		rel = strings.TrimSuffix(rel, "/")
		t.root = r.with(t.root, strings.Split(rel, "/"), entryOnDisk(r.onDisk(rel)))
	}
	return t, nil
}

// status returns the paths that differ from HEAD, untracked ones included.
func (r *Repository) status() (paths []string, err error) {
	out, err := r.run(append(r.withoutFilters(),
		"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")...)
	for _, record := range records(out) {
		paths = append(paths, record[len("XY "):])
	}
	return paths, err
}

// withoutFilters returns the options that switch off each filter, which would be a program of the repository's choice.
func (r *Repository) withoutFilters() (options []string) {
	keys, _ := r.run("config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`) // most have none
	for _, key := range records(keys) {
		options = append(options, "-c", key+"=", "-c", key[:strings.LastIndex(key, ".")]+".required=false")
	}
	return options
}

// entryOnDisk returns nil if nothing is there, or only a plain folder: git names that folder's files too.
func entryOnDisk(name string) *entry {
	info, err := os.Lstat(name)
	if err != nil {
		return nil
	}
	e := &entry{name: info.Name(), kind: info.Mode() & (fs.ModeDir | fs.ModeSymlink), isClone: info.IsDir()}
	if _, err := os.Lstat(filepath.Join(name, ".git")); e.isClone && err != nil {
		return nil
	}
	return e
}

// with returns a folder that has another entry at a path, or none if e is nil. It changes no folder of a commit.
func (r *Repository) with(folder *entry, path []string, e *entry) *entry {
	if folder.id != "" {
		entries, _ := r.list(folder) // the repository keeps the error
		folder = &entry{name: folder.name, kind: fs.ModeDir, entries: slices.Clone(entries)}
	}
	i, isThere := slices.BinarySearchFunc(folder.entries, &entry{name: path[0]}, byName)
	if len(path) > 1 {
		inner := &entry{name: path[0], kind: fs.ModeDir}
		if isThere && folder.entries[i].kind == fs.ModeDir {
			inner = folder.entries[i]
		} else if e == nil { // a file has taken the folder's place
			return folder
		}
		e = r.with(inner, path[1:], e)
		if len(e.entries) == 0 {
			e = nil
		}
	}
	if isThere {
		folder.entries = slices.Delete(folder.entries, i, i+1)
	}
	if e != nil {
		folder.entries = slices.Insert(folder.entries, i, e)
	}
	return folder
}
