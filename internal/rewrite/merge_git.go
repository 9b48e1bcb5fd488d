package rewrite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/conflict"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// The files alone do not show which side has changed a line that lies in one conflict with a label, nor that one side
// has deleted a file. While git is stopped in the merge, it knows the three commits. The merge of the author's files is
// then done again, without olmlabel's edits.

// commit is a bundle in one commit of a merge.
type commit struct {
	*Bundle
	plain *Result
	// renames holds the base's name for each file that the commit has renamed. Both are names in the bundle's folder.
	renames map[string]string
}

// stoppedMerge is a merge that git has stopped in, as far as it is of one bundle.
type stoppedMerge struct {
	*git.Repository
	base, ours, theirs commit
	// left holds the files as git has left them.
	left *tree.Tree
}

// readMerge returns nil if git is in no merge, if one of its commits lacks the bundle, or if the lock file is from
// another merge.
func readMerge(repository *git.Repository, name, dir string) *stoppedMerge {
	stopped := repository.StoppedMerge()
	if stopped == nil {
		return nil
	}
	var errs []error
	read := func(files *git.Tree) commit {
		c, err := readCommit(name, files.Dir(dir))
		errs = append(errs, err)
		c.renames = stopped.RenamesTo(files, dir)
		return c
	}
	left, err := tree.Read(name, stopped.Left.Dir(dir))
	out := &stoppedMerge{repository, read(stopped.Base), read(stopped.Ours), read(stopped.Theirs), left}
	if errors.Join(append(errs, err)...) != nil || !out.explains(lock.Path, lock.Path) {
		return nil
	}
	return out
}

// explains reports whether merging the three commits gives a file as git has left it. Only then may the plain merge
// take its place.
func (s *stoppedMerge) explains(was, file string) bool {
	left := tree.Data(s.left.Files[file])
	sides := [][]byte{left}
	if conflicts := conflict.Parse(left); conflicts != nil {
		sides = [][]byte{conflicts.Take(conflict.Ours), conflicts.Take(conflict.Theirs)}
	}
	v := s.versions(was, file, func(c commit) tree.Files { return c.stored.Files })
	if v.ours == nil ||
		v.theirs == nil { // of a file that one side has changed and the other deleted, git leaves the first
		changed := slices.Concat(v.ours, v.theirs)
		return bytes.Equal(left, changed) && (was != file || !bytes.Equal(changed, v.base))
	}
	return slices.EqualFunc(sides, s.merge(v), bytes.Equal)
}

func readCommit(name string, fsys fs.FS) (c commit, err error) {
	c.Bundle, err = Origin{Name: name, Files: fsys}.Inspect()
	if err == nil {
		err = cmp.Or(c.LockError, c.repeated)
	}
	if err == nil {
		c.plain, err = c.Revert()
	}
	return c, err
}

// redoInGit returns the plain merge of each of the author's manifests that nobody has touched since git left it, and
// that merges without a conflict. The text is nil for a file that the plain merge lacks.
func (m *merge) redoInGit(stored *tree.Tree, dir string) map[string][]byte {
	texts := map[string][]byte{}
	if dir == "" {
		return texts
	}
	repository, err := git.Open(context.Background(), dir, "")
	if err != nil {
		return texts
	}
	defer func() { _ = repository.Close() }() // a commit that cannot be read whole is no bundle
	s := readMerge(repository, stored.Name, dir)
	if s == nil {
		return texts
	}
	for _, file := range slices.Sorted(maps.Keys(stored.Files)) {
		data := stored.Files[file].Data
		isUntouched := bytes.Equal(withLF(data), withLF(tree.Data(s.left.Files[file])))
		if manifest.IsStandIn(file) {
			m.edited[file] = isUntouched && (s.ours.hasEdited(file) || s.theirs.hasEdited(file))
			continue
		}
		was := s.nameInBase(file)
		isListed := func(c commit) bool { return c.Lock.Lists(file) || c.Lock.Lists(was) }
		if (!isListed(s.ours) && !isListed(s.theirs)) || !s.explains(was, file) {
			continue
		}
		m.plain[file] = s.merge(s.versions(was, file, func(c commit) tree.Files { return c.plain.Files }))
		if !isUntouched || len(m.plain[file]) != 1 {
			continue
		}
		if stored.Files[was] == nil { // its records must not find the renamed file
			texts[was] = nil
		}
		texts[file] = withLineEndsOf(data, m.plain[file][0])
		m.warnings.Add(slices.Concat(s.ours.commentsLost(file), s.theirs.commentsLost(file))...)
	}
	return texts
}

// nameInBase follows a rename, as git has done with the file's labels.
func (s *stoppedMerge) nameInBase(file string) string {
	stored := s.left.Real(file)
	was := cmp.Or(s.ours.renames[stored], s.theirs.renames[stored], stored)
	return path.Join(path.Dir(file), path.Base(was))
}

// versions holds a file's text in each commit, or nil.
type versions struct {
	base, ours, theirs []byte
	isRenamed          bool
}

// versions takes the file's name in the base too.
func (s *stoppedMerge) versions(was, file string, filesOf func(commit) tree.Files) versions {
	in := func(c commit) []byte { return tree.Data(cmp.Or(filesOf(c)[file], filesOf(c)[was])) }
	return versions{in(s.base), in(s.ours), in(s.theirs), was != file}
}

// merge returns what git makes of a file, as MergeTexts does. A nil text stands for no file.
func (s *stoppedMerge) merge(v versions) [][]byte {
	switch {
	case v.ours == nil && v.theirs == nil:
		return nil
	case v.isRenamed && (v.ours == nil || v.theirs == nil): // one has renamed what the other has deleted
		return [][]byte{slices.Concat(v.ours, v.theirs)}
	case bytes.Equal(v.base, v.theirs), bytes.Equal(v.ours, v.theirs):
		return [][]byte{v.ours}
	case bytes.Equal(v.base, v.ours):
		return [][]byte{v.theirs}
	case v.ours == nil || v.theirs == nil:
		return nil
	}
	return s.MergeTexts(v.base, v.ours, v.theirs)
}

func (c commit) hasEdited(standIn string) bool {
	return c.Lock.Lists(standIn) && !c.Unedited()[standIn]
}

func (c commit) commentsLost(file string) []finding.Problem {
	return slices.DeleteFunc(slices.Clone(c.plain.Plan.Warnings), func(w finding.Problem) bool {
		return w.Check != CommentRemoved || w.Pos.File != c.Tree.Path(file)
	})
}
