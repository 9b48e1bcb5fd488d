package catalog

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Heads returns, for each package, the bundle that a new install would get.
func (c *Catalog) Heads(packages []string, in config.Inputs) (refs []source.Ref) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(packages))) {
		settings, _ := in.Resolve(name, config.Settings{}) // an error is reported with the bundle
		refs = append(refs, c.headOf(name, settings.Target()))
	}
	return refs
}

func (c *Catalog) headOf(name string, target olm.Target) source.Ref {
	p := c.Package(name)
	if p == nil || p.NewInstall(target) == nil {
		return source.Ref{Name: c.Dir, Err: finding.Errorf(finding.Pos{File: c.Dir}, readable,
			"the default channel of %s has no single head among the catalog's bundles", name)}
	}
	head := p.NewInstall(target)
	ref := c.refOf(head)
	var entries []*graph.Entry
	for _, channel := range p.Channels {
		entries = append(entries, channel.Entries...)
	}
	shipped := slices.DeleteFunc(p.Sorted(), func(r *graph.Release) bool { return p.Bundles[r.Name] == nil })
	for _, earlier := range graph.Earlier(entries, shipped)[head.Name] {
		ref.Earlier = append(ref.Earlier, c.refOf(p.Bundles[earlier.Name]))
	}
	return ref
}

// NewInstall returns the bundle that an OLM installs if the admin names only the package, or nil if there is none.
func (p *Package) NewInstall(target olm.Target) *Bundle {
	if target.Traits().PicksHighest {
		var all graph.Channel
		for _, b := range p.Bundles {
			all.Entries = append(all.Entries, &graph.Entry{Release: b.Release})
		}
		if candidates := target.Choose(&all).Candidates; len(candidates) > 0 {
			return p.Bundles[candidates[0].Name]
		}
	} else if channel := p.Default(); channel != nil && len(channel.Heads()) == 1 {
		return p.Bundles[channel.Head().Name]
	}
	return nil
}

func (c *Catalog) refOf(b *Bundle) source.Ref {
	if b.Image != "" {
		return b.FromImage()
	}
	return b.Inlined(c.Dir)
}
