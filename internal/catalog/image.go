package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/registry"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Image is a bundle's image, as a catalog or a template names it.
type Image struct {
	Ref string
	Pos finding.Pos
	// Package is empty until the image is identified. Release tells builds of one version apart.
	Package, Name, Version, Release string
	// Mentions holds the paths at which a template names only the image, and Entries those of its whole olm.bundle.
	Mentions, Entries [][]string
}

// Identifier says what those of a template's images are that have no package yet.
type Identifier func(context.Context, *Template) error

// Load pulls the image.
func (i *Image) Load(ctx context.Context, client *image.Client) (*source.Source, error) {
	if i.Ref == "" {
		return nil, finding.Errorf(i.Pos, `build one with "olmlabel expand --push", and name it here`,
			"%s has no image, and from inlined objects OLM installs the RBAC without labels", cmp.Or(i.Name, "this entry"))
	}
	src, err := source.Ref{Name: image.Docker + i.Ref, IsImage: true}.Load(ctx, client)
	if err == nil && i.Name != "" && src.CSV.Name != i.Name {
		return nil, finding.Errorf(i.Pos, "correct the entry's image",
			"the image of %s holds another bundle, %s", i.Name, src.CSV.Name)
	}
	return src, err
}

// Pulling identifies images as opm does.
func Pulling(client *image.Client) Identifier {
	return func(ctx context.Context, t *Template) error {
		var errs []error
		batch.Run(len(t.Images), nil, func(i int) error { return t.Images[i].pull(ctx, client) }, func(err error) {
			if !errors.Is(err, image.ErrDown) || cmp.Or(errs...) == nil {
				errs = append(errs, err)
			}
		})
		return errors.Join(errs...)
	}
}

// pull keeps only what the image is: a template may name hundreds.
func (i *Image) pull(ctx context.Context, client *image.Client) error {
	if i.Package != "" {
		return nil
	}
	src, err := i.Load(ctx, client)
	if err != nil {
		return err
	}
	i.Name = src.CSV.Name
	i.Package = src.Release.Package
	i.Version = src.CSV.Version

	var csv registry.ClusterServiceVersion
	err = yamledit.Decode(src.Current.CSV.Doc.Root, &csv)
	if err == nil {
		i.Release, err = csv.GetRelease()
	}
	if err != nil {
		return finding.Errorf(src.Current.CSV.Pos("spec", "release"), "write spec.release as a string, or remove it",
			"%v", err)
	}
	return nil
}

// rendered returns as much of the image's olm.bundle as opm needs to order it and to put it in channels. It returns
// none for an image that is not identified.
func (i *Image) rendered() *declcfg.DeclarativeConfig {
	if i.Package == "" {
		return &declcfg.DeclarativeConfig{}
	}
	return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{{
		Schema:     declcfg.SchemaBundle,
		Name:       i.Name,
		Package:    i.Package,
		Image:      i.Ref,
		Properties: []property.Property{property.MustBuildPackageRelease(i.Package, i.Version, i.Release)},
	}}}
}

// IdentifyAmong says what a template's images are without pulling them. An image is the bundle whose version is its
// tag. The channels of a basic template name their bundles, so there it does not matter which other image is which.
func (t *Template) IdentifyAmong(known []Image) error {
	known = slices.DeleteFunc(known, func(b Image) bool {
		return len(t.Packages) > 0 && !slices.Contains(t.Packages, b.Package)
	})
	unmatched := t.entryNames()
	identify := func(i *Image, as Image) {
		i.Package = as.Package
		i.Name = as.Name
		i.Version = as.Version
	}
	for _, i := range t.Images {
		byTag := slices.DeleteFunc(slices.Clone(known), func(b Image) bool { return b.Version != versionInTag(i.Ref) })
		if len(byTag) > 1 { // the tree has several packages
			byTag = slices.DeleteFunc(byTag, func(b Image) bool { return !strings.Contains(i.Ref, b.Package) })
		}
		if i.Package == "" && len(byTag) == 1 {
			identify(i, byTag[0])
		}
		unmatched.Delete(i.Name)
	}
	known = slices.DeleteFunc(known, func(b Image) bool { return !unmatched.Has(b.Name) })
	rest := slices.DeleteFunc(slices.Clone(t.Images), func(i *Image) bool { return i.Package != "" })
	if len(rest) > len(known) {
		return finding.Errorf(rest[0].Pos, "add its bundle to the tree of --bundles, or pass --pull",
			"no bundle in the tree is known to be that of the image %s", rest[0].Ref)
	}
	for n, i := range rest {
		identify(i, known[n])
	}
	return nil
}

// entryNames returns the releases that the channels of a basic template list.
func (t *Template) entryNames() sets.Set[string] {
	names := sets.New[string]()
	for _, document := range t.itemsOf("entries") {
		for _, at := range t.itemsOf(Below(document, "entries")...) {
			names.Insert(t.Text(Below(at, "name")...))
		}
	}
	return names
}
