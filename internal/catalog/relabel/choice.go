package relabel

import (
	"cmp"
	"context"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Choice picks bundles of a catalog. An empty field filters nothing out.
type Choice struct {
	Packages, Channels []string
	// Versions is a range, as in skipRange.
	Versions  string
	HeadsOnly bool
}

func (c Choice) hasChannel(name string) bool { return slices.Contains(c.Channels, name) }

// Choose reads a catalog, and keeps only the chosen bundles in its Entries.
func Choose(ctx context.Context, client *image.Client, name string, choice Choice) (*Catalog, error) {
	inRange, err := graph.ParseRange(cmp.Or(choice.Versions, ">=0.0.0-0"))
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: "--versions"}, `write a range such as ">=1.2.0 <2.0.0"`, "%v", err)
	}
	read,
		err := catalog.Read(ctx, tree.Disk{}, name, catalog.Selection{Packages: choice.Packages}, catalog.Pulling(client))
	if err != nil {
		return nil, err
	}
	if len(choice.Packages)+len(read.Templates) == 0 {
		return nil, finding.Errorf(finding.Pos{File: "--package"},
			"name one, or list packages in the config file", "no package is chosen")
	}
	c, err := open(read, choice.Packages)
	if err != nil {
		return nil, err
	}
	inChannels, err := c.members(choice)
	if err != nil {
		return nil, err
	}
	c.Entries = slices.DeleteFunc(c.Entries, func(e *Entry) bool {
		return (inChannels != nil && !inChannels[[2]string{e.Package, e.Name}]) ||
			(choice.Versions != "" && (e.Version == "" || !inRange(e.semver())))
	})
	if len(c.Entries) == 0 {
		return nil, finding.Errorf(finding.Pos{File: name}, "widen --channel, --versions or --heads", "no bundle is chosen")
	}
	return c, nil
}

// semver returns 0.0.0 for a version that is none.
func (e *Entry) semver() semver.Version {
	v, _ := semver.Parse(e.Version)
	return v
}

// members returns the chosen channels' bundles, by package and name. It returns nil if channels do not matter.
func (c *Catalog) members(choice Choice) (map[[2]string]bool, error) {
	if len(choice.Channels) == 0 && !choice.HeadsOnly {
		return nil, nil
	}
	out := map[[2]string]bool{}
	var known []string
	for _, p := range c.Packages {
		if !slices.ContainsFunc(c.Entries, func(e *Entry) bool { return e.Package == p.Name }) {
			continue
		}
		for _, channel := range p.Channels {
			known = append(known, p.NamesOf(channel)...)
			if len(choice.Channels) > 0 && !slices.ContainsFunc(p.NamesOf(channel), choice.hasChannel) {
				continue
			}
			entries := channel.Entries
			if choice.HeadsOnly {
				entries = channel.Heads()
			}
			for _, e := range entries {
				out[[2]string{p.Name, e.Name}] = true
			}
		}
	}
	for _, name := range choice.Channels {
		if !slices.Contains(known, name) {
			return nil, finding.Errorf(finding.Pos{File: "--channel"}, finding.Suggest(name, known),
				"no chosen package has the channel %q", name)
		}
	}
	return out, nil
}
