package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	opmtemplate "github.com/operator-framework/operator-registry/alpha/template"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// templates are the sorts that opm renders.
var templates = opmtemplate.NewRegistry()

const semverSchema = "olm.semver"

// semverLists hold the images of a semver template.
var semverLists = []string{"Candidate", "Fast", "Stable"}

// Template is a catalog template. opm renders it, so only its images are read here.
type Template struct {
	Document
	// Images has each once.
	Images []*Image
	// Packages holds those that it names.
	Packages []string

	byRef map[string]*Image
}

// templatesIn returns the templates among a file's documents.
func templatesIn(disk tree.Disk, file string) (out []*Template, _ error) {
	data, err := disk.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parseTemplates(file, data)
}

func parseTemplates(file string, data []byte) (out []*Template, err error) {
	err = EachDocument(file, yamledit.Split(data), templates.GetSupportedSchemas(), func(d Document) {
		if templates.HasSchema(d.Text("schema")) {
			out = append(out, newTemplate(d))
		}
	})
	return out, err
}

func newTemplate(d Document) *Template {
	t := &Template{Document: d, byRef: map[string]*Image{}}
	for _, at := range t.itemsOf("entries") {
		switch schema := t.Text(Below(at, "schema")...); {
		case schema == declcfg.SchemaPackage:
			t.Packages = append(t.Packages, t.Text(Below(at, "name")...))
		case schema == declcfg.SchemaBundle && t.Text(Below(at, "package")...) == "":
			t.addMention(Below(at, "image"))
		case schema == declcfg.SchemaBundle:
			image := t.add(t.ImageAt(at...))
			image.Entries = append(image.Entries, at)
		}
	}
	for _, at := range t.itemsOf("substitutions") {
		t.addMention(Below(at, "name"))
	}
	for _, list := range semverLists {
		for _, at := range t.itemsOf(list, "bundles") {
			t.addMention(Below(at, "image"))
		}
	}
	return t
}

func (t *Template) addMention(path []string) {
	image := t.add(&Image{Ref: t.Text(path...), Pos: t.PosOf(path...)})
	image.Mentions = append(image.Mentions, path)
}

// add returns the first image with that reference.
func (t *Template) add(image *Image) *Image {
	if first := t.byRef[image.Ref]; first != nil && image.Ref != "" {
		return first
	}
	t.byRef[image.Ref] = image
	t.Images = append(t.Images, image)
	return image
}

func (t *Template) isSemver() bool { return t.Text("schema") == semverSchema }

// readTemplates keeps those that may be of a chosen package, and returns the packages that any of them names.
func (c *Catalog) readTemplates(s Selection) (named []string, _ error) {
	var errs []error
	for _, file := range c.templateFiles {
		found, err := templatesIn(c.disk, tree.Join(c.Dir, file))
		errs = append(errs, err)
		for _, t := range found {
			named = append(named, t.Packages...)
			// One that says whose it is need not be pulled to find out.
			if len(t.Packages) == 0 || slices.ContainsFunc(t.Packages, s.has) {
				c.Templates = append(c.Templates, t)
			}
		}
	}
	return named, errors.Join(errs...)
}

func (c *Catalog) renderTemplates(ctx context.Context, s Selection, identify Identifier) error {
	for _, t := range c.Templates {
		if err := identify(ctx, t); err != nil {
			return err
		}
		documents, err := t.render(ctx, t.Bytes())
		if err != nil {
			return err
		}
		if len(documents) == 0 {
			return finding.Errorf(t.PosOf("schema"), "check the spelling and the indentation of its keys",
				"opm renders no package from this template")
		}
		c.Packages = append(c.Packages, packagesOf(slices.DeleteFunc(documents, func(d *declared) bool {
			return !s.has(d.pkg)
		}))...)
	}
	return nil
}

// render returns the documents that opm makes of the template's text, or of an edit of that text.
func (t *Template) render(ctx context.Context, text []byte) (documents []*declared, _ error) {
	lookUp := func(_ context.Context, ref string) (*declcfg.DeclarativeConfig, error) {
		if t.byRef[ref] == nil {
			return nil, fmt.Errorf("the template has the image %s in a field that olmlabel cannot edit", ref)
		}
		return t.byRef[ref].rendered(), nil
	}
	var rendered *declcfg.DeclarativeConfig
	renderer, rest, err := templates.CreateTemplateBySchema(bytes.NewReader(text), lookUp)
	if err == nil {
		rendered, err = renderer.Render(ctx, rest)
	}
	if err != nil {
		return nil, finding.Errorf(t.PosOf("schema"), `correct it until "opm alpha render-template" accepts it`,
			"opm cannot render this template: %v", err)
	}

	for _, p := range rendered.Packages {
		documents = append(documents, &declared{pkg: p.Name, find: t.finder(p.Name), declaration: &p})
	}
	for _, b := range rendered.Bundles {
		place := cmp.Or(t.byRef[b.Image], &Image{Pos: t.PosOf("schema")}).Pos
		find := func(string) finding.Pos { return place }
		documents = append(documents, &declared{pkg: b.Package, find: find, bundle: bundleOf(b)})
	}
	if t.isSemver() { // opm makes its channels in the order of a map
		slices.SortFunc(rendered.Channels, func(a, b declcfg.Channel) int { return cmp.Compare(a.Name, b.Name) })
	}
	for _, c := range rendered.Channels {
		d := &declared{pkg: c.Package, find: t.finder(c.Name), channel: &c}
		if t.isSemver() {
			d.list, _, _ = strings.Cut(c.Name, "-")
		}
		documents = append(documents, d)
	}
	for _, d := range rendered.Deprecations {
		documents = append(documents, &declared{pkg: d.Package, find: t.finder(""), deprecation: &d})
	}
	digest := tree.DigestOf(string(text))
	for _, d := range documents {
		d.digest = digest
	}
	return documents, nil
}

// finder returns what finds the package or the channel of a name in a basic template, or an entry of that channel.
func (t *Template) finder(name string) func(entry string) finding.Pos {
	named := func(name string, list ...string) []string {
		for _, at := range t.itemsOf(list...) {
			if t.Text(Below(at, "name")...) == name {
				return at
			}
		}
		return list
	}
	return func(entry string) finding.Pos {
		at := named(name, "entries")
		if entry != "" {
			at = named(entry, Below(at, "entries")...)
		}
		return t.PosOf(at...)
	}
}
