package fbc

import (
	"cmp"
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

type channel struct {
	declcfg.Channel
	// list is the one in a semver template that the channel is made of.
	list string
}

// names returns those that choose the channel.
func (c *channel) names() []string { return []string{c.Name, cmp.Or(c.list, c.Name)} }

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
