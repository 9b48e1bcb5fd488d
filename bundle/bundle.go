// Package bundle loads an OLM bundle, plans the labels of everything that OLM will create for it, and
// rewrites it so that they arrive.
//
// Load reads the files and undoes the last expansion in memory. Plan, Expand and Revert compute; only
// a Result's Write and WriteCopy touch the disk.
package bundle

import (
	"io/fs"
	"os"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Bundle is a bundle as its author wrote it. Its methods never change it.
type Bundle struct {
	// dir is empty for a bundle that is not in a folder.
	dir  string
	tree *tree.Tree
	// lock lists what the files still hold of the last run. It is nil if there was none.
	lock *lock.Lock

	// manifests are the author's, without what the last run added. csvFile is one of them.
	manifests []*manifest.Manifest
	csvFile   *manifest.Manifest
	csv       *csv.CSV
	release   label.Release
	// oldStandIns holds the files that the last run made.
	oldStandIns map[string]bool
	// undone holds the labels that it added to the author's, as key=value.
	undone   map[string]bool
	warnings []diag.Problem
}

// Load reads the bundle in dir, the folder that holds manifests/ and metadata/.
func Load(dir string) (*Bundle, error) {
	b, err := LoadFS(dir, os.DirFS(dir))
	if err == nil {
		b.dir = dir
	}
	return b, err
}

// LoadFS reads the bundle at the root of fsys. The name is used in messages.
func LoadFS(name string, fsys fs.FS) (*Bundle, error) {
	t, err := tree.Read(name, fsys)
	if err != nil {
		return nil, err
	}
	b := &Bundle{tree: t, oldStandIns: map[string]bool{}, undone: map[string]bool{}}
	if f := t.Files[lock.Path]; f != nil {
		if b.lock, err = lock.Parse(t.Path(lock.Path), f.Data); err != nil {
			return nil, err
		}
	}
	set, err := manifest.Read(t)
	if err != nil {
		return nil, err
	}
	b.manifests, b.csvFile, b.warnings = set.All, set.CSV, set.Warnings
	if err := b.undo(); err != nil {
		return nil, err
	}
	if b.csv, err = csv.FromNode(t.Path(b.csvFile.File), b.csvFile.Doc.Root); err != nil {
		return nil, b.relocate(err)
	}
	for _, w := range b.csv.Warnings {
		b.warnings = append(b.warnings, diag.Problem{Name: w.Name, Pos: b.csvPos(b.lineOnDisk(b.csvFile, w.Line)), What: w.Text, Fix: w.Fix})
	}
	b.release = label.Release{Package: manifest.Annotations(t.Files)[manifest.PackageKey], Name: b.csv.Name, Version: b.csv.Version}
	return b, nil
}

func (b *Bundle) csvPos(line int) diag.Pos { return diag.Pos{File: b.csv.File, Line: line} }

// pos returns where a path of a manifest is in the file that the user sees.
func (b *Bundle) pos(m *manifest.Manifest, path ...string) diag.Pos {
	pos := m.Pos(path...)
	pos.Line = b.lineOnDisk(m, pos.Line)
	return pos
}
