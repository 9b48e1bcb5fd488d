package git

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Tree holds the files of a commit, or those of the work tree, under the paths that they have on disk. It implements
// tree.View, and reads only what it is asked for. A path outside the clone leads to the disk.
type Tree struct {
	repo *Repository
	root *entry
	// isWork is set if the disk has the files, as far as they are checked out.
	isWork bool
}

// At returns the files of a commit.
func (r *Repository) At(commit string) *Tree {
	return &Tree{repo: r, root: &entry{kind: fs.ModeDir, id: commit}}
}

// place is where a path leads: to an entry, or else to a path on disk. It has neither if nothing is there.
type place struct {
	*entry
	rel    string
	onDisk string
	// clone is the other clone that holds the path on disk, if any.
	clone *place
}

// mostLinks is Linux's limit.
const mostLinks = 40

// find follows a path, and every link on it.
func (t *Tree) find(name string) (place, error) {
	rel, isInside := t.repo.relative(name)
	for range mostLinks {
		if !isInside {
			return place{onDisk: name}, nil
		}
		at, rest, err := t.descend(rel)
		switch {
		case err != nil || at.entry == nil:
			return place{}, err
		case at.isClone:
			return place{onDisk: t.repo.onDisk(rel), clone: &at}, nil
		case at.kind != fs.ModeSymlink:
			return at, nil
		}
		target, err := t.readLink(at)
		if err != nil {
			return place{}, err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(t.repo.onDisk(path.Dir(at.rel)), target)
		}
		name = filepath.Join(target, rest)
		rel, isInside = t.repo.relative(name)
	}
	return place{}, fs.ErrInvalid
}

// descend stops at the first link or clone on a path, and returns the rest of the path.
func (t *Tree) descend(rel string) (at place, rest string, err error) {
	at = place{entry: t.root, rel: "."}
	for rest = strings.TrimSuffix(strings.TrimPrefix(rel+"/", "./"), "/"); rest != ""; {
		if at.kind == fs.ModeSymlink || at.isClone {
			break
		}
		if at.kind != fs.ModeDir {
			return place{}, "", nil
		}
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		entries, err := t.repo.list(at.entry)
		i, isThere := slices.BinarySearchFunc(entries, &entry{name: step}, byName)
		if !isThere {
			return place{}, "", err
		}
		at = place{entry: entries[i], rel: path.Join(at.rel, step)}
	}
	return at, rest, nil
}

func (t *Tree) readLink(at place) (string, error) {
	if at.id == "" {
		return os.Readlink(t.repo.onDisk(at.rel))
	}
	target, err := t.repo.blob(at.rel, at.entry)
	return string(target), err
}

// ID implements tree.View. It is made of git's own ids, so it reads no file but links.
func (t *Tree) ID(name string) string { return t.id(name, mostLinks) }

func (t *Tree) id(name string, linksLeft int) string {
	at, _ := t.find(name) // the repository keeps the error
	switch {
	case at.clone != nil:
		t.requireCheckedOut(*at.clone)
		return "clone"
	case at.onDisk != "" || linksLeft == 0:
		return "outside"
	case at.entry == nil:
		return "absent"
	}
	id := at.id
	if id == "" {
		id = "uncommitted " + at.rel
	}
	for _, link := range t.linksBelow(at) {
		id += " " + t.id(t.repo.onDisk(link), linksLeft/2)
	}
	return id
}

// linksBelow returns the links and the other clones, whose files a folder's id says nothing of.
func (t *Tree) linksBelow(at place) (links []string) {
	if at.kind != fs.ModeDir || at.isClone {
		return nil
	}
	entries, _ := t.repo.list(at.entry) // the repository keeps the error
	for _, e := range entries {
		if e.kind == fs.ModeSymlink || e.isClone {
			links = append(links, at.rel+"/"+e.name)
		} else if e.kind == fs.ModeDir {
			links = append(links, t.linksBelow(place{entry: e, rel: at.rel + "/" + e.name})...)
		}
	}
	return links
}

// requireCheckedOut records an error unless another clone's files on disk are those that this tree names.
func (t *Tree) requireCheckedOut(clone place) {
	r := t.repo
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.checked[clone.entry] {
		return
	}
	r.checked[clone.entry] = true
	other := &Repository{ctx: r.ctx, Root: r.onDisk(clone.rel)}
	head, _ := other.run("rev-parse", "HEAD") // without a commit it differs
	if changes, err := other.status(); head != clone.id || len(changes) > 0 || err != nil {
		_ = r.fail(finding.Errorf(finding.Pos{File: clone.rel}, // Close returns it
			"check that clone by itself, and give only the other folders here",
			"this folder is another git clone or a submodule, and has changed. git cannot say which of its files did"))
	}
}

// Changed returns the files at or below a path that two trees do not have in common, as paths that start with it.
func (t *Tree) Changed(other *Tree, name string) (files []string) {
	own, _ := t.find(name) // the repository keeps the error
	theirs, _ := other.find(name)
	var compare func(name string, own, theirs *entry)
	compare = func(name string, own, theirs *entry) {
		if own == theirs || (own != nil && theirs != nil && own.id != "" && own.id == theirs.id) {
			return
		}
		pairs := map[string][2]*entry{}
		for side, folder := range []*entry{own, theirs} {
			if folder != nil && (folder.kind != fs.ModeDir || folder.isClone) {
				files = append(files, name)
			} else if folder != nil {
				entries, _ := t.repo.list(folder)
				for _, e := range entries {
					pair := pairs[e.name]
					pair[side] = e
					pairs[e.name] = pair
				}
			}
		}
		for child, pair := range pairs {
			compare(filepath.Join(name, child), pair[0], pair[1])
		}
	}
	compare(name, own.entry, theirs.entry)
	slices.Sort(files)
	return slices.Compact(files)
}

// File is a committed file.
type File struct {
	Path string
	// ID is the same for files with the same contents.
	ID string
}

// FilesBelow returns those of a commit's files below a folder that a function wants, by the names of the file and of
// its own folder. It reads none, and passes over hidden folders.
func (t *Tree) FilesBelow(dir string, wants func(folder, name string) bool) (files []File) {
	at, _ := t.find(dir) // the repository keeps the error
	if at.entry == nil || at.kind != fs.ModeDir {
		return nil
	}
	t.repo.preload(at.entry)
	var visit func(dir string, folder *entry)
	visit = func(dir string, folder *entry) {
		entries, _ := t.repo.list(folder)
		for _, e := range entries {
			if e.kind == fs.ModeDir && !e.isClone && !strings.HasPrefix(e.name, ".") {
				visit(dir+string(filepath.Separator)+e.name, e)
			} else if e.kind != fs.ModeDir && wants(folder.name, e.name) {
				files = append(files, File{filepath.Join(dir, e.name), e.id})
			}
		}
	}
	visit(dir, at.entry)
	return files
}
