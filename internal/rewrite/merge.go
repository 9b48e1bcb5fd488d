package rewrite

import (
	"errors"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/conflict"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// A merge of two expanded branches leaves conflicts in the lock file, in stand-ins and in added labels. Reading settles
// them in memory. The bundle is then like one whose last run was cut short, and any run finishes it.

// merge is what a bundle with conflicts had before they were settled.
type merge struct {
	// conflicts holds those of each file that has any.
	conflicts map[string]*conflict.File
	// sides holds the lock of each side, or the one that both share.
	sides []*lock.Lock
	// plain holds what git makes of each of the author's files without olmlabel's edits, if git is still in the merge.
	plain map[string][][]byte
	// edited holds the stand-ins that someone has edited on one of the branches.
	edited   map[string]bool
	warnings finding.Problems
}

// mergeIn returns nil unless a file that olmlabel has written to has a conflict.
func mergeIn(t *tree.Tree, sides []*lock.Lock) *merge {
	m := &merge{
		conflicts: map[string]*conflict.File{},
		sides:     sides,
		plain:     map[string][][]byte{},
		edited:    map[string]bool{},
	}
	for file, f := range t.Files {
		conflicts := conflict.Parse(f.Data)
		lists := func(side *lock.Lock) bool { return side.Lists(file) }
		if conflicts != nil && (file == lock.Path || slices.ContainsFunc(sides, lists)) {
			m.conflicts[file] = conflicts
		}
	}
	if len(m.conflicts) == 0 {
		return nil
	}
	return m
}

// Conflicts returns where each file that olmlabel settles has its first conflict.
func (b *Bundle) Conflicts() (out []finding.Pos) {
	if b.merge == nil {
		return nil
	}
	for _, file := range slices.Sorted(maps.Keys(b.merge.conflicts)) {
		out = append(out, finding.Pos{File: b.Tree.Path(file), Line: b.merge.conflicts[file].Starts[0]})
	}
	return out
}

// settle returns the files without conflicts, and the lock that covers them. dir is empty if they are in no folder.
func (m *merge) settle(stored *tree.Tree, dir string) (*tree.Tree, *lock.Lock, error) {
	t := *stored
	t.Files = maps.Clone(stored.Files)
	joined := lock.Join(m.sides)
	texts := m.redoInGit(stored, dir)
	joined.Edits = slices.DeleteFunc(joined.Edits, func(e lock.Edit) bool { _, isPlain := texts[e.File]; return isPlain })

	var authors []string
	for _, file := range slices.Sorted(maps.Keys(m.conflicts)) {
		_, isPlain := texts[file]
		switch {
		case manifest.IsStandIn(file):
			texts[file] = m.anyVersionOf(file)
		case !isPlain:
			texts[file] = m.conflicts[file].Take(conflict.Ours)
		}
		if !isPlain && file != lock.Path && !manifest.IsStandIn(file) {
			authors = append(authors, file)
		}
	}
	for file, data := range texts {
		delete(t.Files, file)
		if data != nil {
			t.Files[file] = &tree.File{Data: data, Mode: stored.Files[file].Mode}
		}
	}
	var errs []error
	for _, file := range authors {
		text, err := m.chooseSides(&t, joined, file)
		t.Files[file].Data = text
		errs = append(errs, err)
	}
	return &t, joined, errors.Join(errs...)
}

// refuseDisputed returns an error for each key of which the two sides have overwritten different values of the
// author's.
func (b *Bundle) refuseDisputed() (err error) {
	for _, file := range slices.Sorted(maps.Keys(b.past)) {
		edits := b.past[file]
		for i, e := range edits {
			for _, other := range edits[:i] {
				err = errors.Join(err, disputed(other, e))
			}
		}
	}
	return err
}

func disputed(one, other pastEdit) (err error) {
	if !slices.Equal(one.path, other.path) {
		return nil
	}
	ours := yamledit.Undo(one.Undo).Originals()
	theirs := yamledit.Undo(other.Undo).Originals()
	for _, key := range slices.Sorted(maps.Keys(ours)) {
		isCovered := slices.ContainsFunc(slices.Concat(one.kept, other.kept), func(v field.Value) bool {
			return v.Key == key
		})
		if value, has := theirs[key]; has && value != ours[key] && isCovered {
			err = errors.Join(err, finding.Errorf(one.m.Pos(append(slices.Clip(one.path), key)...),
				"write the value that you want here, and run the command again",
				"overwrite replaced your value of %s, which is %q on one side of the merge and %q on the other",
				key, ours[key], value))
		}
	}
	return err
}

// refuseRepeated catches a key that one branch's run added, and the other branch's author too. git merges that without
// a conflict, and removing olmlabel's entry by its key would remove the author's.
func refuseRepeated(edits []pastEdit) error {
	for _, e := range edits {
		if e.m == nil {
			continue
		}
		for depth := max(len(e.path)-e.Created, 0); depth <= len(e.path); depth++ {
			for _, key := range yamledit.Repeated(yamledit.Get(e.m.Doc.Root, e.path[:depth]...)) {
				if e.wrote(depth, key.Value) {
					return finding.Errorf(e.m.Doc.Pos(key), "delete the one that olmlabel wrote, and run the command again",
						"%s is given twice, once by olmlabel, as after a merge", key.Value)
				}
			}
		}
	}
	return nil
}

// wrote reports whether a key, in the map that lies some steps down the edit's path, is new with the edit.
func (e pastEdit) wrote(depth int, key string) bool {
	if depth < len(e.path) {
		return key == e.path[depth]
	}
	_, isAdded := e.Added[key]
	_, wasThere := e.Replaced[key]
	return isAdded && !wasThere
}
