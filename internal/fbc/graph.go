package fbc

import (
	"encoding/json"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// graph is what a catalog says of its packages, besides their bundles.
type graph struct {
	defaults map[string]string
	channels map[string][]*channel
}

// channel may also go by the name of its list in a semver template.
type channel struct {
	declcfg.Channel
	archetype string
}

func newGraph() graph { return graph{map[string]string{}, map[string][]*channel{}} }

func (g graph) add(pos diag.Pos, meta *declcfg.Meta) (err error) {
	switch meta.Schema {
	case declcfg.SchemaPackage:
		var p struct{ DefaultChannel string }
		err = json.Unmarshal(meta.Blob, &p)
		g.defaults[meta.Name] = p.DefaultChannel
	case declcfg.SchemaChannel:
		c := &channel{}
		err = json.Unmarshal(meta.Blob, &c.Channel)
		g.channels[meta.Package] = append(g.channels[meta.Package], c)
	}
	if err != nil {
		return diag.Errorf(pos, readable, "cannot read the %s %s: %v", meta.Schema, meta.Name, err)
	}
	return nil
}

// extend makes an entry the head of a channel. The last one to be extended is the default, as in a semver template.
func (g graph) extend(e *Entry, name, archetype string) {
	i := slices.IndexFunc(g.channels[e.Package], func(c *channel) bool { return c.Name == name })
	if i < 0 {
		i, g.channels[e.Package] = len(g.channels[e.Package]), append(g.channels[e.Package], &channel{declcfg.Channel{Name: name}, archetype})
	}
	c, entry := g.channels[e.Package][i], declcfg.ChannelEntry{Name: e.Name}
	if len(c.Entries) > 0 {
		entry.Replaces = c.Entries[len(c.Entries)-1].Name
	}
	c.Entries, g.defaults[e.Package] = append(c.Entries, entry), name
}

// members returns the names of a channel's entries, or of those that no other replaces or skips.
func (c *channel) members(headsOnly bool) (out []string) {
	older := map[string]bool{}
	for _, e := range c.Entries {
		for _, name := range append(slices.Clip(e.Skips), e.Replaces) {
			older[name] = headsOnly
		}
	}
	for _, e := range c.Entries {
		if !older[e.Name] {
			out = append(out, e.Name)
		}
	}
	return out
}
