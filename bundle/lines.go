package bundle

import (
	"bytes"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Manifests are read without the last run's lines. Messages must name the lines that the user sees.

func (b *Bundle) relocate(err error) error {
	diag.Each(err, func(p *diag.Problem) {
		for _, m := range b.manifests {
			if p.Pos.File == b.tree.Path(m.File) {
				p.Pos.Line = b.lineOnDisk(m, p.Pos.Line)
			}
		}
	})
	return err
}

// lineOnDisk relies on undo having only removed lines, or changed what follows a key.
func (b *Bundle) lineOnDisk(m *manifest.Manifest, line int) int {
	if b.lock == nil {
		return line
	}
	key := func(l []byte) []byte {
		k, _, _ := bytes.Cut(l, []byte(":"))
		return bytes.TrimSpace(k)
	}
	want := bytes.SplitN(m.Doc.Bytes(), []byte("\n"), line+1)
	at, onDisk := 0, 0
	for l := range bytes.Lines(b.tree.Files[m.File].Data) {
		if onDisk++; at < len(want) && bytes.Equal(key(l), key(want[at])) {
			if at++; at == line {
				return onDisk
			}
		}
	}
	return line
}
