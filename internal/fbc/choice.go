package fbc

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Choice picks bundles of a catalog. What is empty in it picks all.
type Choice struct {
	Packages, Channels []string
	// Versions is a range, as in skipRange.
	Versions  string
	HeadsOnly bool
}

func (c Choice) hasChannel(name string) bool { return slices.Contains(c.Channels, name) }

// Choose reads a catalog, and leaves in its Entries those that were picked.
func Choose(ctx context.Context, client *image.Client, name string, choice Choice) (*Catalog, error) {
	inRange, err := semver.ParseRange(cmp.Or(choice.Versions, ">=0.0.0-0"))
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: "--versions"}, `write a range such as ">=1.2.0 <2.0.0"`, "%v", err)
	}
	c, err := Open(ctx, name, choice.Packages)
	if err != nil {
		return nil, err
	}
	if len(choice.Packages)+len(c.templates) == 0 {
		return nil, diag.Errorf(diag.Pos{File: "--package"},
			"name one, or list packages in the config file", "no package is chosen")
	}
	if err := c.identify(ctx, client, choice.Packages); err != nil {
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
		return nil, diag.Errorf(diag.Pos{File: name}, "widen --channel, --versions or --heads", "no bundle is chosen")
	}
	return c, nil
}

// semver returns 0.0.0 for a version that is none.
func (e *Entry) semver() semver.Version {
	v, _ := semver.Parse(e.Version)
	return v
}

// identify pulls the images of templates, to learn what they are, and drops those of other packages.
func (c *Catalog) identify(ctx context.Context, client *image.Client, packages []string) error {
	unknown := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e.Package != "" })
	var errs []error
	batch.Run(len(unknown), nil, func(i int) error { return unknown[i].identify(ctx, client) }, func(err error) {
		if !errors.Is(err, image.ErrDown) || cmp.Or(errs...) == nil {
			errs = append(errs, err)
		}
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	known := slices.AppendSeq(c.otherPackages, maps.Keys(c.graph.defaults))
	for _, t := range c.templates {
		errs = append(errs, t.addChannels(ctx, c.graph))
	}
	for _, e := range c.Entries {
		known = append(known, e.Package)
	}
	for _, pkg := range packages {
		if !slices.ContainsFunc(c.Entries, func(e *Entry) bool { return e.Package == pkg }) {
			errs = append(errs, c.noSuchPackage(pkg, known))
		}
	}
	c.Entries = slices.DeleteFunc(c.Entries, func(e *Entry) bool {
		return len(packages) > 0 && !slices.Contains(packages, e.Package)
	})
	return errors.Join(errs...)
}

// members returns the chosen channels' bundles, by package and name. It returns nil if channels do not matter.
func (c *Catalog) members(choice Choice) (map[[2]string]bool, error) {
	if len(choice.Channels) == 0 && !choice.HeadsOnly {
		return nil, nil
	}
	out := map[[2]string]bool{}
	var known []string
	for pkg, channels := range c.graph.channels {
		if !slices.ContainsFunc(c.Entries, func(e *Entry) bool { return e.Package == pkg }) {
			continue
		}
		for _, ch := range channels {
			known = append(known, ch.names()...)
			if len(choice.Channels) == 0 || slices.ContainsFunc(ch.names(), choice.hasChannel) {
				for _, name := range ch.members(choice.HeadsOnly) {
					out[[2]string{pkg, name}] = true
				}
			}
		}
	}
	for _, name := range choice.Channels {
		if !slices.Contains(known, name) {
			return nil, diag.Errorf(diag.Pos{File: "--channel"}, diag.Suggest(name, known),
				"no chosen package has the channel %q", name)
		}
	}
	return out, nil
}
