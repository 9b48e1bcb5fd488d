// Package conflict reads the markers that git leaves in a file which it could not merge.
package conflict

import (
	"bytes"
)

// Side is one of the two versions in a conflict.
type Side int

// The sides, as git calls them.
const (
	Ours Side = iota
	Theirs
	// common marks the lines outside any conflict, and neither the markers and the base's lines.
	common
	neither
)

// Sides lists both.
var Sides = []Side{Ours, Theirs}

// File is a text with conflicts.
type File struct {
	// Starts holds the line at which each conflict starts.
	Starts []int

	lines []line
}

type line struct {
	text []byte
	side Side
	// conflict is an index into Starts.
	conflict int
}

// shortestMarker is git's default. The attribute conflict-marker-size makes markers longer.
const shortestMarker = 7

// Parse returns nil unless the text has conflicts, and all their markers. It reads each of git's styles.
func Parse(data []byte) *File {
	if !bytes.Contains(data, bytes.Repeat([]byte("<"), shortestMarker)) {
		return nil
	}
	f := &File{}
	within := common
	size := 0
	for text := range bytes.Lines(data) {
		sign, length := marker(text)
		isOwn := within != common && length == size
		side := neither
		switch {
		case sign == '<' && within == common:
			f.Starts = append(f.Starts, len(f.lines)+1)
			size = length
			within = Ours
		case sign == '|' && isOwn && within == Ours:
			within = neither
		case sign == '=' && isOwn && within != Theirs:
			within = Theirs
		case sign == '>' && isOwn && within == Theirs:
			within = common
		default:
			side = within
		}
		f.lines = append(f.lines, line{text, side, len(f.Starts) - 1})
	}
	if within != common || f.Starts == nil {
		return nil
	}
	return f
}

// marker returns the character that a marker's line repeats, and how often. It returns 0 for another line.
func marker(text []byte) (sign byte, length int) {
	word, _, _ := bytes.Cut(bytes.TrimRight(text, "\r\n"), []byte(" "))
	if len(word) < shortestMarker || bytes.Count(word, word[:1]) < len(word) {
		return 0, 0
	}
	return word[0], len(word)
}

// Take returns the text with one side of every conflict.
func (f *File) Take(side Side) []byte {
	return f.join(nil, func(l line) bool { return l.side == side })
}

// TakeInPlace is Take with an empty line for each line that it leaves out, so that the others keep their numbers.
func (f *File) TakeInPlace(side Side) []byte {
	return f.join([]byte("\n"), func(l line) bool { return l.side == side })
}

// TakeEach returns the text with a side of its own for each conflict.
func (f *File) TakeEach(sides []Side) []byte {
	return f.join(nil, func(l line) bool { return l.side == sides[l.conflict] })
}

func (f *File) join(gap []byte, takes func(line) bool) (out []byte) {
	for _, l := range f.lines {
		if l.side == common || takes(l) {
			out = append(out, l.text...)
		} else {
			out = append(out, gap...)
		}
	}
	return out
}
