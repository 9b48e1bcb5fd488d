package git

import (
	"bytes"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Merge is a merge, rebase, cherry-pick or revert that git has stopped at a conflict.
type Merge struct {
	Base, Ours, Theirs *Tree
	// Left holds the files as git has left them in the work tree, with their conflicts.
	Left *Tree
}

// StoppedMerge returns nil if there is none, or if it has no single base. git records Left since version 2.34.
// A stash that is popped in the middle of a rebase leaves its own Left, so test that the commits explain it.
func (r *Repository) StoppedMerge() *Merge {
	left := r.ids("rev-parse", "--verify", "--quiet", "AUTO_MERGE")
	ours := r.ids("rev-parse", "--verify", "--quiet", "HEAD")
	base, theirs := r.incoming()
	if len(left) != 1 || len(ours) != 1 || len(base) != 1 || len(theirs) != 1 {
		return nil
	}
	return &Merge{Base: r.At(base[0]), Ours: r.At(ours[0]), Theirs: r.At(theirs[0]), Left: r.At(left[0])}
}

// incoming returns the commits between which the change lies that git is applying to HEAD.
func (r *Repository) incoming() (from, to []string) {
	// A rebase may have stopped in any of the other three, so it comes last.
	for _, ref := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"} {
		commit := r.ids("rev-parse", "--verify", "--quiet", ref)
		switch {
		case len(commit) == 0, ref == "REBASE_HEAD" && !r.isRebasing(): // git leaves that ref behind
			continue
		case ref == "MERGE_HEAD":
			return r.ids("merge-base", "--all", "HEAD", ref), commit
		case ref == "REVERT_HEAD":
			return commit, r.ids("rev-parse", ref+"^@")
		}
		return r.ids("rev-parse", ref+"^@"), commit
	}
	return nil, nil
}

func (r *Repository) isRebasing() bool {
	folder, err := r.run("rev-parse", "--path-format=absolute", "--git-path", "rebase-merge")
	return err == nil && tree.Disk{}.IsDir(folder)
}

// ids returns the objects that a command names. A command that fails names none.
func (r *Repository) ids(args ...string) []string {
	out, err := r.run(args...)
	if err != nil {
		return nil
	}
	return strings.Fields(out)
}

// MergeTexts merges three versions of a file as git would. If they conflict it returns two texts: one with our side of
// each conflict, and one with theirs. It returns none if git cannot merge them at all.
func (r *Repository) MergeTexts(base, ours, theirs []byte) (merges [][]byte) {
	files := tree.Files{"base": {Data: base}, "ours": {Data: ours}, "theirs": {Data: theirs}}
	err := tree.OnDisk(files, func(dir string) error {
		for _, side := range []string{"--ours", "--theirs"} {
			text, err := command(r.ctx, dir, "merge-file", "--stdout", side, "ours", "base", "theirs").Output()
			if err != nil {
				return err
			}
			merges = append(merges, text)
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return slices.CompactFunc(merges, bytes.Equal)
}

// RenamesTo returns the earlier name of each file below a folder that a side of the merge has renamed. The names
// start from that folder.
func (m *Merge) RenamesTo(side *Tree, dir string) map[string]string {
	r := side.repo
	rel, _ := r.relative(dir)
	out, _ := r.run("diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", // then none is known
		"--relative="+strings.TrimPrefix(rel+"/", "./"), m.Base.root.id, side.root.id)
	renames := map[string]string{}
	for record := range slices.Chunk(records(out), 3) { // the status, the old name and the new
		renames[record[2]] = record[1]
	}
	return renames
}
