package fbc

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Entry is an olm.bundle entry, or an image that a template names. Different entries may be updated at the same time.
type Entry struct {
	Name, Package, Version, Image string
	// Pos is where the image is named.
	Pos finding.Pos

	// release tells builds of one version apart.
	release string
	// doc is the entry's own document. It is nil in a template, which takes the renewal when all its entries are done.
	doc     *document
	renewal *renewal
	// hasCopies is set if the entry holds some of the bundle's content.
	hasCopies bool
}

// entryAt reads a whole olm.bundle entry.
func entryAt(d document, at ...string) *Entry {
	e := &Entry{Pos: d.pos(below(at, "image")...)}
	e.Name = d.textAt(below(at, "name")...)
	e.Package = d.textAt(below(at, "package")...)
	e.Image = d.textAt(below(at, "image")...)
	for _, p := range propertiesOf(d.Doc, at, property.TypePackage) {
		e.Version = d.textAt(below(p, "value", "version")...)
		e.release = d.textAt(below(p, "value", "release")...)
	}
	objects := propertiesOf(d.Doc, at, property.TypeBundleObject)
	metadata := propertiesOf(d.Doc, at, property.TypeCSVMetadata)
	e.hasCopies = len(objects)+len(metadata) > 0
	return e
}

func below(at []string, path ...string) []string { return slices.Concat(at, path) }

// propertiesOf returns the path of each of an entry's properties of a type.
func propertiesOf(doc *yamledit.Doc, at []string, typ string) (paths [][]string) {
	for i, p := range yamledit.Items(yamledit.Get(doc.Root, below(at, "properties")...)) {
		if yamledit.Text(yamledit.Get(p, "type")) == typ {
			paths = append(paths, below(at, "properties", strconv.Itoa(i)))
		}
	}
	return paths
}

func (e *Entry) load(ctx context.Context, client *image.Client) (*source.Source, error) {
	if e.Image == "" {
		return nil, finding.Errorf(e.Pos, `build one with "olmlabel expand --push", and name it here`,
			"%s has no image, and from inlined objects OLM installs the RBAC without labels", cmp.Or(e.Name, "this entry"))
	}
	src, err := source.Ref{Name: image.Docker + e.Image, IsImage: true}.Load(ctx, client)
	if err == nil && e.Name != "" && src.CSV.Name != e.Name {
		return nil, finding.Errorf(e.Pos, "correct the entry's image",
			"the image of %s holds another bundle, %s", e.Name, src.CSV.Name)
	}
	return src, err
}

// identify pulls the image to learn what it is. It keeps nothing else: a template may name hundreds.
func (e *Entry) identify(ctx context.Context, client *image.Client) error {
	src, err := e.load(ctx, client)
	if err != nil {
		return err
	}
	e.Name = src.CSV.Name
	e.Package = src.Release.Package
	e.Version = src.CSV.Version

	var csv registry.ClusterServiceVersion
	err = yamledit.Decode(src.Current.CSV.Doc.Root, &csv)
	if err == nil {
		e.release, err = csv.GetRelease()
	}
	if err != nil {
		return finding.Errorf(src.Current.CSV.Pos("spec", "release"), "write spec.release as a string, or remove it", "%v", err)
	}
	return nil
}

// identity returns as much of the rendered entry as opm needs to order it and to put it in channels.
func (e *Entry) identity() declcfg.Bundle {
	return declcfg.Bundle{
		Schema:     declcfg.SchemaBundle,
		Name:       e.Name,
		Package:    e.Package,
		Image:      e.Image,
		Properties: []property.Property{property.MustBuildPackageRelease(e.Package, e.Version, e.release)},
	}
}

// update points the entry at a new image, and renews what it has copied from the bundle, whose CSV was the given one.
func (e *Entry) update(imageRef string, was *manifest.Manifest, r *rewrite.Result) error {
	renewal := &renewal{oldImage: e.Image, image: imageRef}
	if e.hasCopies {
		if err := renewal.takeContent(was, r); err != nil {
			return err
		}
	}
	if e.doc == nil {
		e.renewal = renewal
		return nil
	}
	return e.doc.edit(func(doc *yamledit.Doc) (*yamledit.Doc, error) { return renewal.apply(doc, nil) })
}
