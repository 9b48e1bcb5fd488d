package graph

import (
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// EntryOf converts a catalog's channel entry to an Entry of the package.
func (p *Package) EntryOf(e declcfg.ChannelEntry, edges Place) *Entry {
	return &Entry{
		Release:   p.Release(e.Name, edges),
		Replaces:  e.Replaces,
		Skips:     e.Skips,
		SkipRange: e.SkipRange,
		Edges:     edges,
	}
}

// ChannelOf converts a catalog's channel to a Channel of the package. find returns where the channel has an entry, or
// where the channel starts if the name is "".
func (p *Package) ChannelOf(declared declcfg.Channel, find func(entry string) finding.Pos) *Channel {
	c := &Channel{Name: declared.Name, Place: func() finding.Pos { return find("") }}
	for _, e := range declared.Entries {
		c.Entries = append(c.Entries, p.EntryOf(e, func() finding.Pos { return find(e.Name) }))
	}
	return c
}

// Deprecate marks what a catalog's olm.deprecations refer to. A deprecated package has only deprecated channels.
func Deprecate(channels []*Channel, references sets.Set[declcfg.PackageScopedReference]) {
	has := func(schema, name string) bool {
		return references.Has(declcfg.PackageScopedReference{Schema: schema, Name: name})
	}
	for _, c := range channels {
		c.Deprecated = has(declcfg.SchemaPackage, "") || has(declcfg.SchemaChannel, c.Name)
		for _, e := range c.Entries {
			e.Deprecated = e.Deprecated || has(declcfg.SchemaBundle, e.Name)
		}
	}
}
