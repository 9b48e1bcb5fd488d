package rewrite

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/conflict"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// chooseSides returns one of the author's files without its conflicts. It returns an error for each conflict whose
// sides differ in more than olmlabel's edits, unless git shows that only one side has changed the author's text.
func (m *merge) chooseSides(t *tree.Tree, joined *lock.Lock, file string) ([]byte, error) {
	conflicts := m.conflicts[file]
	plainOf := func(text []byte) []byte { return plainWith(t, joined, file, text) }
	sides := slices.Repeat([]conflict.Side{conflict.Ours}, len(conflicts.Starts))
	ours := plainOf(conflicts.TakeEach(sides))
	if ours != nil && bytes.Equal(ours, plainOf(conflicts.Take(conflict.Theirs))) {
		return conflicts.TakeEach(sides), nil
	}
	var errs []error
	for i, line := range conflicts.Starts {
		trial := slices.Repeat([]conflict.Side{conflict.Ours}, len(sides))
		trial[i] = conflict.Theirs
		theirs := plainOf(conflicts.TakeEach(trial))
		switch {
		case ours != nil && bytes.Equal(ours, theirs), prevails(ours, theirs, m.plain[file]):
			sides[i] = conflict.Ours
		case prevails(theirs, ours, m.plain[file]):
			sides[i] = conflict.Theirs
		default:
			errs = append(errs, finding.Errorf(finding.Pos{File: t.Path(file), Line: line},
				`resolve this conflict, with either side of olmlabel's labels. Then "olmlabel expand" settles the rest`,
				"a merge conflict in your own text starts here"))
		}
	}
	return conflicts.TakeEach(sides), errors.Join(errs...)
}

// prevails reports whether each plain merge agrees with one text, on every line that another text has more or less
// often.
func prevails(one, other []byte, merges [][]byte) bool {
	if one == nil || other == nil || len(merges) == 0 {
		return false
	}
	wanted := lineCounts(one)
	rejected := lineCounts(other)
	disputed := sets.KeySet(wanted).Union(sets.KeySet(rejected))
	maps.DeleteFunc(disputed, func(line string, _ sets.Empty) bool { return wanted[line] == rejected[line] })
	for _, text := range merges {
		counts := lineCounts(text)
		for line := range disputed {
			if counts[line] != wanted[line] {
				return false
			}
		}
	}
	return len(disputed) > 0
}

func lineCounts(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(withLF(text)) {
		counts[string(line)]++
	}
	return counts
}

// plainWith returns what a text of one file is without olmlabel's edits, or nil if the bundle cannot be read with it.
func plainWith(t *tree.Tree, joined *lock.Lock, file string, text []byte) []byte {
	trial := *t
	trial.Files = maps.Clone(t.Files)
	trial.Files[file] = &tree.File{Data: text}
	b := &Bundle{Lock: new(*joined), merge: &merge{}}
	if b.parse(&trial, true) != nil {
		return nil
	}
	for _, m := range b.Original.All {
		if m.File != file {
			continue
		}
		if doc, err := m.Doc.Restore(); err == nil {
			return doc.Bytes()
		}
	}
	return nil
}
