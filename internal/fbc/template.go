package fbc

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	opmtemplate "github.com/operator-framework/operator-registry/alpha/template"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// templates are those that opm renders.
var templates = opmtemplate.NewRegistry()

// semverLists hold the images of a semver template.
var semverLists = []string{"candidate", "fast", "stable"}

// catalogTemplate is one such document.
type catalogTemplate struct {
	document
	// entries has one for each image.
	entries []*Entry
	byImage map[string]*Entry
	// references holds the places that name only an entry's image, and whole those that have all of the entry.
	references, whole map[*Entry][][]string
}

func (c *Catalog) readTemplates(file string, packages []string) error {
	return c.read(file, templates.GetSupportedSchemas(), func(d document) error {
		if !templates.HasSchema(d.textAt("schema")) {
			return nil
		}
		t, own := newTemplate(d)
		c.otherPackages = append(c.otherPackages, own...)
		isChosen := func(pkg string) bool { return slices.Contains(packages, pkg) }
		// One that says whose it is need not be pulled to find out.
		if len(own) == 0 || len(packages) == 0 || slices.ContainsFunc(own, isChosen) {
			c.templates = append(c.templates, t)
			c.Entries = append(c.Entries, t.entries...)
		}
		return nil
	})
}

// newTemplate finds a template's images, and the packages that it names.
func newTemplate(d document) (t *catalogTemplate, packages []string) {
	t = &catalogTemplate{
		document:   d,
		byImage:    map[string]*Entry{},
		references: map[*Entry][][]string{},
		whole:      map[*Entry][][]string{},
	}
	for _, at := range t.itemsOf("entries") {
		switch t.textAt(below(at, "schema")...) {
		case declcfg.SchemaBundle:
			t.addBundle(at)
		case declcfg.SchemaPackage:
			packages = append(packages, t.textAt(below(at, "name")...))
		}
	}
	for _, at := range t.itemsOf("substitutions") {
		t.addReference(below(at, "name"))
	}
	for _, list := range semverLists {
		for _, at := range t.itemsOf(list, "bundles") {
			t.addReference(below(at, "image"))
		}
	}
	return t, packages
}

func (t *catalogTemplate) itemsOf(list ...string) (paths [][]string) {
	for i := range yamledit.Items(yamledit.Get(t.Root, list...)) {
		paths = append(paths, below(list, strconv.Itoa(i)))
	}
	return paths
}

func (t *catalogTemplate) addBundle(at []string) {
	e := entryAt(t.document, at...)
	if e.Package == "" {
		t.addReference(below(at, "image"))
		return
	}
	e = t.add(e)
	t.whole[e] = append(t.whole[e], at)
}

func (t *catalogTemplate) addReference(path []string) {
	e := t.add(&Entry{Image: t.textAt(path...), Pos: t.pos(path...)})
	t.references[e] = append(t.references[e], path)
}

// add returns the first entry with that image.
func (t *catalogTemplate) add(e *Entry) *Entry {
	if first := t.byImage[e.Image]; first != nil && e.Image != "" {
		return first
	}
	t.byImage[e.Image] = e
	t.entries = append(t.entries, e)
	return e
}

// update writes the entries' renewals.
func (t *catalogTemplate) update() error {
	renewed := slices.DeleteFunc(slices.Clone(t.entries), func(e *Entry) bool { return e.renewal == nil })
	if len(renewed) == 0 {
		return nil
	}
	return t.edit(func(doc *yamledit.Doc) (_ *yamledit.Doc, err error) {
		var references []yamledit.Value
		for _, e := range renewed {
			for _, path := range t.references[e] {
				references = append(references, yamledit.Value{Path: path, Text: e.renewal.image})
			}
			for _, at := range t.whole[e] {
				doc, err = e.renewal.apply(doc, at)
				if err != nil {
					return nil, err
				}
			}
		}
		return doc.Set(references)
	})
}

// render returns the packages that opm makes of the template. The entries must be identified.
func (t *catalogTemplate) render(ctx context.Context) ([]*Package, error) {
	identify := func(_ context.Context, image string) (*declcfg.DeclarativeConfig, error) {
		e := t.byImage[image]
		if e == nil {
			return nil, fmt.Errorf("the template has the image %s in a field that olmlabel cannot edit", image)
		}
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{e.identity()}}, nil
	}
	var rendered *declcfg.DeclarativeConfig
	template, text, err := templates.CreateTemplateBySchema(bytes.NewReader(*t.text), identify)
	if err == nil {
		rendered, err = template.Render(ctx, text)
	}
	if err != nil {
		return nil, finding.Errorf(t.pos("schema"), `correct it until "opm alpha render-template" accepts it`,
			"opm cannot render this template: %v", err)
	}

	var documents []*declared
	for _, p := range rendered.Packages {
		documents = append(documents, &declared{pkg: p.Name, find: t.finder(p.Name), defaultChannel: &p.DefaultChannel})
	}
	for _, b := range rendered.Bundles {
		place := cmp.Or(t.byImage[b.Image], &Entry{Pos: t.pos("schema")}).Pos
		find := func(string) finding.Pos { return place }
		documents = append(documents, &declared{pkg: b.Package, find: find, bundle: bundleOf(b)})
	}
	for _, c := range rendered.Channels {
		d := &declared{pkg: c.Package, find: t.finder(c.Name), channel: &c}
		if template.Type() == "semver" {
			d.list, _, _ = strings.Cut(c.Name, "-")
		}
		documents = append(documents, d)
	}
	for _, d := range rendered.Deprecations {
		documents = append(documents, &declared{pkg: d.Package, find: t.finder(""), deprecation: &d})
	}
	return packagesOf(documents), nil
}

// finder returns what finds the package or the channel of a name in a basic template, or an entry of that channel.
func (t *catalogTemplate) finder(name string) func(entry string) finding.Pos {
	named := func(name string, list ...string) []string {
		for _, at := range t.itemsOf(list...) {
			if t.textAt(below(at, "name")...) == name {
				return at
			}
		}
		return list
	}
	return func(entry string) finding.Pos {
		at := named(name, "entries")
		if entry != "" {
			at = named(entry, below(at, "entries")...)
		}
		return t.pos(at...)
	}
}
