package lineage

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/olmlabel/olmlabel/internal/clash"
	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Catalog reads the packages of a catalog or a template. If packages is not empty, only those count.
func (r *Reader) Catalog(ctx context.Context, name string, packages []string) (*fbc.Catalog, []*Lineage, error) {
	c, err := fbc.Read(ctx, r.Registry, name, packages)
	if err == nil {
		err = r.indexBundles(ctx, c.Packages)
	}
	if err != nil {
		return nil, nil, err
	}
	var out []*Lineage
	for _, p := range c.Packages {
		out = append(out, r.lineageOf(ctx, name, p))
	}
	return c, out, nil
}

func (r *Reader) lineageOf(ctx context.Context, catalog string, p *fbc.Package) *Lineage {
	l := &Lineage{Package: p.Package, Source: catalog, byName: map[string]*Member{}, newInstall: p.NewInstall}
	l.faults = sync.OnceValue(p.Faults)
	l.Invalid = slices.Concat(p.Invalid, p.Ignored, p.RepeatedVersions())
	for _, release := range p.Sorted() {
		if b := p.Bundles[release.Name]; b != nil {
			m := &Member{Package: p.Name, image: b.Image, Contents: r.contentsIn(ctx, catalog, p.Name, b)}
			m.Claim = &forecast.Claim{Entry: graph.Entry{Release: release, Edges: release.Place}}
			l.Members = append(l.Members, m)
			l.byName[release.Name] = m
		}
	}
	l.Invalid = append(l.Invalid, r.unreadOf(p)...)
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if m := l.byName[e.Name]; m != nil {
				m.Claim.Entry = *e
				m.Claim.Channels = append(m.Claim.Channels, c.Name)
			}
		}
	}
	return l
}

// contentsIn takes a bundle from the cheapest source that has all of it, or else what the catalog says of it.
func (r *Reader) contentsIn(ctx context.Context, catalog, pkg string, b *fbc.Bundle) func() (*Contents, error) {
	ref, isInTree := r.index[[2]string{pkg, b.Name}]
	switch {
	case isInTree:
		return r.onDemand(ctx, ref, b.Name)
	case b.HasObjects():
		return sync.OnceValues(func() (*Contents, error) { return r.onDemand(ctx, b.Inlined(catalog), b.Name)() })
	case r.Pull && b.Image != "":
		pull, _ := r.pulled.LoadOrStore(b.Image, r.onDemand(ctx, b.FromImage(), b.Name))
		return pull.(func() (*Contents, error))
	}
	return sync.OnceValues(func() (*Contents, error) {
		sketch := b.Sketch()
		if sketch == nil {
			return nil, nil
		}
		return &Contents{sketch, &clash.Footprint{Package: pkg, Place: b.Place, CRDs: sketch.OwnedCRDs()}}, nil
	})
}

// indexBundles finds the bundles of some packages in the tree that Bundles names.
func (r *Reader) indexBundles(ctx context.Context, packages []*fbc.Package) error {
	if r.Bundles == "" {
		return nil
	}
	if r.index == nil {
		r.index = map[[2]string]source.Ref{}
		r.unindexed = source.Find([]string{r.Bundles})
	}
	if len(r.unindexed) == 1 && r.unindexed[0].Err != nil {
		return r.unindexed[0].Err
	}
	var names []string
	for _, p := range packages {
		names = append(names, p.Name)
	}
	var wanted []source.Ref
	r.unindexed = slices.DeleteFunc(r.unindexed, func(ref source.Ref) bool {
		if !MayBeOf(names, ref.Name) {
			return false
		}
		wanted = append(wanted, ref)
		return true
	})
	members, errs := r.membersOf(ctx, wanted)
	for _, m := range slices.Backward(members) {
		r.index[[2]string{m.Package, m.Name()}] = m.Ref
	}
	for i, err := range errs {
		if err != nil {
			wanted[i].Err = err
			r.unread = append(r.unread, wanted[i])
		}
	}
	return nil
}

// unreadOf names the bundles of that tree which cannot be read, if one of them may be a release that a package lacks.
func (r *Reader) unreadOf(p *fbc.Package) (out []finding.Problem) {
	lacksOne := slices.ContainsFunc(p.Sorted(), func(release *graph.Release) bool {
		_, isInTree := r.index[[2]string{p.Name, release.Name}]
		return !isInTree
	})
	for _, ref := range r.unread {
		if !lacksOne || !MayBeOf([]string{p.Name}, ref.Name) {
			continue
		}
		finding.Each(ref.Err, func(cause *finding.Problem) {
			out = append(out, finding.BundleUnread.At(cause.Pos, cause.Fix,
				"the bundle %s cannot be read, so its upgrades are not checked: %s", ref.Name, cause.What))
		})
	}
	return out
}

// MayBeOf is false for a bundle's folder that is surely of none of some packages. It reads one small file.
func MayBeOf(packages []string, bundle string) bool {
	annotations, err := os.ReadFile(filepath.Join(bundle, manifest.AnnotationsFile))
	return err != nil || slices.ContainsFunc(packages, func(name string) bool {
		return bytes.Contains(annotations, []byte(name))
	})
}
