// Package bundle loads an OLM bundle, plans the labels of everything that OLM will create for it, and
// rewrites it so that they arrive.
//
// Load reads the files and undoes the last expansion in memory. Plan, Expand and Revert compute; only
// a Result's Write and WriteCopy touch the disk.
package bundle

import (
	"io/fs"
	"os"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// Bundle is a bundle as its author wrote it. Its methods never change it.
type Bundle struct{ loaded *rewrite.Bundle }

// Load reads the bundle in dir, the folder that holds manifests/ and metadata/.
func Load(dir string) (*Bundle, error) {
	return load(rewrite.Origin{Name: dir, Files: os.DirFS(dir), Dir: dir})
}

// LoadFS reads the bundle at the root of fsys. The name is used in messages.
func LoadFS(name string, fsys fs.FS) (*Bundle, error) {
	return load(rewrite.Origin{Name: name, Files: fsys})
}

func load(origin rewrite.Origin) (*Bundle, error) {
	loaded, err := origin.Load()
	if err != nil {
		return nil, public(finding.BadBundle, err)
	}
	return &Bundle{loaded}, nil
}

// LastOptions returns the options that the bundle was expanded with, if it was.
func (b *Bundle) LastOptions() (Options, bool) {
	return optionsOf(b.loaded.Lock.Settings()), b.loaded.Lock != nil
}

// Plan says what Expand would deliver with these options. Unlike Expand, it needs neither labels nor a
// choice of namespace.
func (b *Bundle) Plan(opts Options, mode InstallMode) (*Plan, error) {
	p, err := plan.New(b.loaded.Snapshot, opts.settings(), mode.mode)
	if err != nil {
		return nil, public(finding.BadBundle, err)
	}
	return planOf(p), nil
}

// Expand computes the labelled bundle. The result does not depend on earlier expansions.
func (b *Bundle) Expand(opts Options) (*Result, error) {
	return resultOf(b.loaded.Expand(opts.settings()))
}

// Revert computes the bundle without what Expand added. The Result's Plan lists no objects.
func (b *Bundle) Revert() (*Result, error) { return resultOf(b.loaded.Revert()) }
