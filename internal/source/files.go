package source

import (
	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Files is a bundle as it stands, with its stand-ins and added labels: what OLM would be given.
type Files struct {
	Tree    *tree.Tree
	Set     *manifest.Set
	CSV     *csv.CSV
	Package string
}

// Files reads the bundle without undoing anything.
func (s *Source) Files() (*Files, error) {
	t, err := tree.Read(s.Name, s.FS)
	if err != nil {
		return nil, err
	}
	f := &Files{Tree: t, Package: manifest.Annotations(t.Files)[manifest.PackageKey]}
	if f.Set, err = manifest.Read(t); err != nil {
		return nil, err
	}
	f.CSV, err = csv.FromNode(t.Path(f.Set.CSV.File), f.Set.CSV.Doc.Root)
	return f, err
}
