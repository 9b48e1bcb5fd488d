package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Package is a package of a catalog, or of one rendered template.
type Package struct {
	*graph.Package
	Bundles map[string]*Bundle
	// Invalid says how the package's documents do not fit together, and what is left out of the graph.
	Invalid []finding.Problem
	// Digest is that of all its documents, if they are from a view.
	Digest tree.Digest

	documents []*declared
	// isDeclared is set if the catalog has the package's olm.package document.
	isDeclared bool
	// lists names the list of a semver template that each channel is made of.
	lists map[*graph.Channel]string
}

// declared is a document that belongs to a package's graph. One of its pointers is set.
type declared struct {
	pkg    string
	digest tree.Digest
	// find returns where the document starts, or where it has a channel's entry.
	find func(entry string) finding.Pos

	declaration *declcfg.Package
	channel     *declcfg.Channel
	bundle      *Bundle
	deprecation *declcfg.Deprecation
	// ignored holds, for each entry of a channel, the fields that opm does not know.
	ignored [][]string
	// list is set on a channel of a semver template.
	list string
}

func (d declared) place() finding.Pos { return d.find("") }

// decode returns nil for a document of another schema.
func decode(meta *declcfg.Meta) (d *declared, err error) {
	d = &declared{pkg: meta.Package}
	switch meta.Schema {
	case declcfg.SchemaPackage:
		d.pkg = meta.Name
		err = json.Unmarshal(meta.Blob, &d.declaration)
	case declcfg.SchemaChannel:
		err = json.Unmarshal(meta.Blob, &d.channel)
		d.ignored = ignoredFields(meta.Blob)
	case declcfg.SchemaDeprecation:
		err = json.Unmarshal(meta.Blob, &d.deprecation)
	case declcfg.SchemaBundle:
		var b declcfg.Bundle
		err = json.Unmarshal(meta.Blob, &b)
		d.bundle = bundleOf(b)
	default:
		return nil, nil
	}
	return d, err
}

var entryFields = []string{"name", "replaces", "skips", "skipRange"}

// ignoredFields returns the unknown fields of each of a channel's entries. Like opm, it disregards case.
func ignoredFields(blob []byte) (ignored [][]string) {
	var channel struct{ Entries []map[string]json.RawMessage }
	_ = json.Unmarshal(blob, &channel) // decode reports that
	for _, entry := range channel.Entries {
		ignored = append(ignored, slices.DeleteFunc(slices.Sorted(maps.Keys(entry)), func(key string) bool {
			return slices.ContainsFunc(entryFields, func(field string) bool { return strings.EqualFold(field, key) })
		}))
	}
	return ignored
}

// packagesOf joins documents into packages, by name.
func packagesOf(documents []*declared) (out []*Package) {
	byPackage := map[string][]*declared{}
	for _, d := range documents {
		byPackage[d.pkg] = append(byPackage[d.pkg], d)
	}
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		out = append(out, packageOf(name, byPackage[name]))
	}
	return out
}

func packageOf(name string, documents []*declared) *Package {
	p := &Package{
		Package: &graph.Package{Name: name, Place: documents[0].place, Releases: map[string]*graph.Release{}},
		Bundles: map[string]*Bundle{},
		lists:   map[*graph.Channel]string{},
	}
	for _, d := range documents {
		p.Digest = tree.DigestOf(p.Digest, d.digest)
		if d.bundle != nil {
			p.addBundle(d)
		}
	}
	deprecated := sets.New[declcfg.PackageScopedReference]()
	for _, d := range documents {
		switch {
		case d.declaration != nil:
			p.declare(d)
		case d.channel != nil:
			p.addChannel(d)
		case d.deprecation != nil:
			for _, e := range d.deprecation.Entries {
				deprecated.Insert(e.Reference)
			}
		}
	}
	graph.Deprecate(p.Channels, deprecated)
	p.validate()
	p.documents = documents
	return p
}

// invalid adds a fault. Several faults of one subject have different fields.
func (p *Package) invalid(place graph.Place, subject finding.Subject, field, fix, format string, args ...any) {
	p.Invalid = append(p.Invalid, Invalid.At(place(), fix, format, args...).About(subject).In(field))
}

func listedTwice(p *graph.Package, c *graph.Channel, e *graph.Entry) finding.Problem {
	f := Invalid.At(e.Edges(), "remove one", "the channel %s lists %s twice", c.Name, e.Name)
	return f.About(p.Subject(c, e.Release)).In("entries")
}

const removeOne = "remove one; if this folder holds several catalogs, give each as an argument"

func (p *Package) declare(d *declared) {
	if p.isDeclared {
		p.invalid(d.place, p.Subject(nil, nil), "name", removeOne, "the package %s is declared twice", p.Name)
		return
	}
	p.isDeclared = true
	p.DefaultChannel = d.declaration.DefaultChannel
	p.Place = d.place
}

func (p *Package) addBundle(d *declared) {
	b := d.bundle
	if p.Bundles[b.Name] != nil {
		p.invalid(d.place, p.Subject(nil, p.Releases[b.Name]), "name", removeOne, "the bundle %s is there twice", b.Name)
		return
	}
	b.Release = graph.NewRelease(b.Name, b.identity.Version, b.identity.Release, d.place)
	b.Digest = d.digest
	p.Bundles[b.Name] = b
	p.Releases[b.Name] = b.Release
}

func (p *Package) addChannel(d *declared) {
	c := p.ChannelOf(*d.channel, d.find)
	if slices.ContainsFunc(p.Channels, func(other *graph.Channel) bool { return other.Name == c.Name }) {
		p.invalid(d.place, p.Subject(c, nil), "name", removeOne, "the channel %s of %s is there twice", c.Name, p.Name)
		return
	}
	p.Channels = append(p.Channels, c)
	p.lists[c] = cmp.Or(d.list, c.Name)
	for i, fields := range d.ignored {
		for _, field := range fields {
			e := c.Entries[i]
			p.Invalid = append(p.Invalid, EdgesUnread.At(e.Edges(), finding.Suggest(field, entryFields),
				"the entry %s has the unknown field %q, which opm ignores", e.Name, field).About(p.Subject(c, e.Release)).In(field))
		}
	}
}

// validate has opm's rules on how documents refer to each other. opm's declcfg.ConvertToModel takes quadratic time for
// those on a long channel. A test holds the two together.
func (p *Package) validate() {
	inChannels := sets.New[*graph.Release]()
	for _, c := range p.Channels {
		listed := sets.New[*graph.Release]()
		for _, e := range c.Entries {
			if listed.Has(e.Release) {
				p.Invalid = append(p.Invalid, listedTwice(p.Package, c, e))
			} else if p.Bundles[e.Name] == nil {
				p.invalid(e.Edges, p.Subject(c, e.Release), "bundle", "add its olm.bundle, or remove the entry",
					"the channel %s lists %s, which has no bundle", c.Name, e.Name)
			}
			listed.Insert(e.Release)
			inChannels.Insert(e.Release)
		}
	}
	for _, r := range p.Sorted() {
		if !inChannels.Has(r) {
			p.invalid(r.Place, p.Subject(nil, r), "channel", "add it to a channel, or remove it",
				"the bundle %s is in no channel", r.Name)
		}
	}
	if !p.isDeclared {
		p.invalid(p.Place, p.Subject(nil, nil), "schema", "add that document",
			"the package %s has no olm.package document", p.Name)
	} else if p.Default() == nil {
		p.Invalid = append(p.Invalid, DefaultChannelMissing.At(p.Place(), "name one of its channels",
			"the default channel of %s is %q, which it does not have", p.Name, p.DefaultChannel).About(p.Subject(nil, nil)))
	}
}

// NamesOf returns those that choose a channel.
func (p *Package) NamesOf(c *graph.Channel) []string { return []string{c.Name, p.lists[c]} }

// HeadBundles returns the bundle at the head of each channel, each once.
func (p *Package) HeadBundles() (heads []*Bundle) {
	for _, c := range p.Channels {
		if head := c.Head(); head != nil && p.Bundles[head.Name] != nil && !slices.Contains(heads, p.Bundles[head.Name]) {
			heads = append(heads, p.Bundles[head.Name])
		}
	}
	return heads
}

// APIs returns those that any of the package's bundles provides.
func (p *Package) APIs() sets.Set[property.GVK] {
	all := sets.New[property.GVK]()
	for _, b := range p.Bundles {
		all.Insert(b.Relations().GVKs...)
	}
	return all
}

// Requirements spells those of the heads.
func (p *Package) Requirements() sets.Set[string] {
	all := sets.New[string]()
	for _, head := range p.HeadBundles() {
		needs := head.Relations()
		all.Insert(fmt.Sprint(needs.PackagesRequired, needs.GVKsRequired))
	}
	return all.Delete("[] []")
}
