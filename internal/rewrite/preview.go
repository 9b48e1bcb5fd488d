package rewrite

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Inspect reads the result as if it had been written to the bundle's folder.
func (r *Result) Inspect() (*Bundle, error) {
	t := *r.b.Tree
	t.Files = r.Files
	return fromTree(&t, r.b.Dir, true)
}

// LineMap leads from a line of a result's file to the line of the stored bundle that it comes from.
type LineMap func(line int) finding.Pos

// LineMaps returns one for each file that the result changes, by its name in messages. They keep no file in memory.
// A new file comes from the CSV's install strategy.
func (r *Result) LineMaps() map[string]LineMap {
	out := map[string]LineMap{}
	strategy := r.b.InstallPos()
	for _, c := range r.Diff() {
		name := r.b.Tree.Path(c.Path)
		if c.Before == nil {
			out[name] = func(int) finding.Pos { return strategy }
			continue
		}
		hunks := hunksBetween(string(c.Before.Data), string(tree.Data(c.After)))
		out[name] = func(line int) finding.Pos { return finding.Pos{File: name, Line: lineBefore(hunks, line)} }
	}
	return out
}

// hunk replaces some lines of the old text, from its line start, by others.
type hunk struct{ start, removed, added int }

func hunksBetween(before, after string) (hunks []hunk) {
	for _, e := range udiff.Lines(before, after) {
		hunks = append(hunks, hunk{
			start:   1 + strings.Count(before[:e.Start], "\n"),
			removed: strings.Count(before[e.Start:e.End], "\n"),
			added:   strings.Count(e.New, "\n"),
		})
	}
	return hunks
}

// lineBefore gives an added line the number of the last old line that is not below it.
func lineBefore(hunks []hunk, line int) int {
	for _, h := range hunks {
		if line < h.start {
			break
		}
		if line < h.start+h.added {
			return max(min(line, h.start+h.removed-1), 1)
		}
		line -= h.added - h.removed
	}
	return line
}
