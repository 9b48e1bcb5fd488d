package fbc

import (
	"bytes"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Heads returns, for each package, the bundle that a new install would get from a catalog.
func Heads(
	ctx context.Context, client *image.Client, name string, packages []string, in config.Inputs,
) ([]source.Ref, error) {
	c, err := Choose(ctx, client, name, Choice{Packages: packages})
	if err != nil {
		return nil, err
	}
	var refs []source.Ref
	for _, pkg := range slices.Compact(slices.Sorted(slices.Values(packages))) {
		pick := c.defaultHead
		// An error is reported with the bundle.
		if settings, _ := in.Resolve(pkg, config.Settings{}); settings.Target().Traits().PicksHighest {
			pick = c.highest
		}
		if e, err := pick(pkg); err != nil {
			refs = append(refs, source.Ref{Name: c.dir, Err: err})
		} else {
			ref := c.refOf(e)
			ref.Earlier = c.earlier(e)
			refs = append(refs, ref)
		}
	}
	return refs, nil
}

func (c *Catalog) defaultHead(pkg string) (*Entry, error) {
	var heads []string
	for _, channel := range c.graph.channels[pkg] {
		if channel.Name == c.graph.defaults[pkg] {
			heads = channel.members(true)
		}
	}
	for _, e := range c.Entries {
		if e.Package == pkg && slices.Equal(heads, []string{e.Name}) {
			return e, nil
		}
	}
	return nil, diag.Errorf(diag.Pos{File: c.dir}, readable,
		"the default channel of %s has no single head among the catalog's bundles", pkg)
}

// highest returns the entry with the highest version and release, in whichever channel.
func (c *Catalog) highest(pkg string) (*Entry, error) {
	var best *Entry
	var bestVersion *declcfg.VersionRelease
	for _, e := range c.Entries {
		if e.Package != pkg {
			continue
		}
		identity := e.identity()
		version, err := identity.VersionRelease()
		if err != nil {
			return nil, diag.Errorf(e.Pos, readable, "%v", err)
		}
		if best == nil || version.Compare(bestVersion) > 0 {
			best = e
			bestVersion = version
		}
	}
	return best, nil
}

// earlier returns the bundles that an entry replaces or skips in any channel, and both ends of each skipRange.
func (c *Catalog) earlier(e *Entry) (refs []source.Ref) {
	others := slices.DeleteFunc(slices.Clone(c.Entries), func(other *Entry) bool {
		return other.Package != e.Package || other == e
	})
	slices.SortStableFunc(others, func(a, b *Entry) int { return a.semver().Compare(b.semver()) })

	names := sets.New[string]()
	for _, channel := range c.graph.channels[e.Package] {
		for _, edge := range channel.Entries {
			if edge.Name == e.Name {
				names.Insert(edge.Replaces).Insert(edge.Skips...).Insert(endsOfRange(edge.SkipRange, others)...)
			}
		}
	}
	for _, other := range others {
		if names.Has(other.Name) {
			refs = append(refs, c.refOf(other))
		}
	}
	return refs
}

func endsOfRange(skipRange string, ordered []*Entry) []string {
	inRange, err := semver.ParseRange(skipRange)
	if skipRange == "" || err != nil {
		return nil
	}
	within := slices.DeleteFunc(slices.Clone(ordered), func(e *Entry) bool { return !inRange(e.semver()) })
	if len(within) == 0 {
		return nil
	}
	return []string{within[0].Name, within[len(within)-1].Name}
}

func (c *Catalog) refOf(e *Entry) source.Ref {
	if e.Image != "" {
		return source.Ref{Name: image.Docker + e.Image, IsImage: true}
	}
	files, err := e.inlined()
	return source.Ref{Name: tree.Join(c.dir, e.Name), Files: files, Err: err}
}

// inlined returns the bundle that an entry holds in its properties.
func (e *Entry) inlined() (tree.Files, error) {
	if e.doc == nil {
		return nil, diag.Errorf(e.Pos, "name its bundle image", "%s has no image", e.Name)
	}
	config, err := declcfg.LoadReader(bytes.NewReader(*e.doc.text))
	if err != nil || len(config.Bundles) != 1 || len(config.Bundles[0].Objects) == 0 {
		return nil, diag.Errorf(e.Pos, "name its bundle image",
			"%s has neither an image nor objects that can be read", e.Name)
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
