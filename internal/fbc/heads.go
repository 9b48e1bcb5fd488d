package fbc

import (
	"bytes"
	"context"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Heads returns, for each package, the bundle that a new install would get from a catalog.
func Heads(ctx context.Context, client *image.Client, name string, packages []string) (refs []source.Ref, err error) {
	c, err := Choose(ctx, client, name, Choice{Packages: packages})
	if err != nil {
		return nil, err
	}
	for _, pkg := range slices.Compact(slices.Sorted(slices.Values(packages))) {
		refs = append(refs, c.head(pkg))
	}
	return refs, nil
}

func (c *Catalog) head(pkg string) source.Ref {
	var names []string
	for _, channel := range c.graph.channels[pkg] {
		if channel.Name == c.graph.defaults[pkg] {
			names = channel.members(true)
		}
	}
	i := slices.IndexFunc(c.Entries, func(e *Entry) bool { return e.Package == pkg && slices.Equal(names, []string{e.Name}) })
	switch {
	case i < 0:
		return source.Ref{Name: c.dir, Err: diag.Errorf(diag.Pos{File: c.dir}, readable, "the default channel of %s has no single head among the catalog's bundles", pkg)}
	case c.Entries[i].Image == "":
		files, err := c.Entries[i].inlined()
		return source.Ref{Name: tree.Join(c.dir, c.Entries[i].Name), Files: files, Err: err}
	}
	return source.Ref{Name: image.Docker + c.Entries[i].Image, IsImage: true}
}

// inlined returns the bundle that an entry holds in its properties.
func (e *Entry) inlined() (tree.Files, error) {
	config, err := declcfg.LoadReader(bytes.NewReader(*e.text))
	if err != nil || len(config.Bundles) != 1 || len(config.Bundles[0].Objects) == 0 {
		return nil, diag.Errorf(e.Pos, "name its bundle image", "%s has neither an image nor objects that can be read", e.Name)
	}
	var objects [][]byte
	for _, o := range config.Bundles[0].Objects {
		objects = append(objects, []byte(o))
	}
	return manifest.BundleOf(e.Package, objects), nil
}

// IsCatalog reports whether a folder is one.
func IsCatalog(ctx context.Context, dir string) bool {
	_, err := Open(ctx, dir, nil)
	return err == nil
}
