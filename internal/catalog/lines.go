package catalog

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// lines finds the documents of one file. opm's reader counts no lines, so the file is read again when a finding
// needs one.
type lines struct {
	disk  tree.Disk
	file  string
	parts func() []part
}

// part is one document.
type part struct {
	firstLine int
	// entries returns the line of each entry of a channel.
	entries func() map[string]int
}

func linesOf(disk tree.Disk, file string) *lines {
	return &lines{disk, file, sync.OnceValue(func() []part { return readParts(disk, file) })}
}

func readParts(disk tree.Disk, file string) (parts []part) {
	data := readUpTo(disk, file, maxFile)
	linesBefore := 0
	for _, text := range yamledit.Split(data) {
		offset := linesBefore
		linesBefore += bytes.Count(text, []byte("\n"))
		content, hasMarker := bytes.CutPrefix(text, []byte("---"))
		if len(bytes.TrimSpace(content)) == 0 {
			continue
		}
		p := part{offset + 1, sync.OnceValue(func() map[string]int { return entryLines(text, offset) })}
		if hasMarker {
			p.firstLine++
		}
		parts = append(parts, p)
	}
	return parts
}

func entryLines(text []byte, offset int) map[string]int {
	out := map[string]int{}
	if doc, err := yamledit.Parse("", text); err == nil {
		for _, n := range yamledit.Items(yamledit.Get(doc.Root, "entries")) {
			out[yamledit.Text(yamledit.Get(n, "name"))] = offset + doc.Pos(n).Line
		}
	}
	return out
}

// finder returns what finds the nth document, or one of its entries.
func (l *lines) finder(n int) func(entry string) finding.Pos {
	return func(entry string) finding.Pos {
		pos := finding.Pos{File: l.file}
		if parts := l.parts(); n < len(parts) {
			pos.Line = parts[n].firstLine
			if entry != "" {
				pos.Line = cmp.Or(parts[n].entries()[entry], pos.Line)
			}
		}
		return pos
	}
}
