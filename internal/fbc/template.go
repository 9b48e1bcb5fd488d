package fbc

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// The templates that opm renders. All name a bundle by its image alone.
const (
	basicSchema       = "olm.template.basic"
	substitutesSchema = "olm.template.substitutes"
	semverSchema      = "olm.semver"
)

var templateSchemas = []string{basicSchema, substitutesSchema, semverSchema}

// archetypes are the lists of a semver template.
var archetypes = []string{"candidate", "fast", "stable"}

// catalogTemplate is one such document.
type catalogTemplate struct {
	document
	// entries has one for each image, and paths all the places that name it.
	entries []*Entry
	paths   map[*Entry][][]string
	byImage map[string]*Entry
}

func (c *Catalog) readTemplates(file string, packages []string) error {
	return c.read(file, templateSchemas, func(d document) error {
		t := &catalogTemplate{document: d, paths: map[*Entry][][]string{}, byImage: map[string]*Entry{}}
		if !slices.Contains(templateSchemas, t.textAt("schema")) {
			return nil
		}
		var own []string
		for i, n := range yamledit.Items(yamledit.Get(d.Root, "entries")) {
			var meta declcfg.Meta
			at := []string{"entries", strconv.Itoa(i)}
			if err := yamledit.Decode(n, &meta); err != nil {
				return diag.Errorf(d.pos(at...), readable, "opm cannot read this entry: %v", err)
			}
			switch meta.Schema {
			case declcfg.SchemaBundle:
				t.add(append(at, "image")...)
			case declcfg.SchemaPackage:
				own = append(own, meta.Name)
			}
			if err := c.graph.add(d.pos(at...), &meta); err != nil {
				return err
			}
		}
		t.addAll("name", "substitutions")
		for _, archetype := range archetypes {
			t.addAll("image", archetype, "bundles")
		}
		// One that says whose it is need not be pulled to find out.
		if len(own) == 0 || len(packages) == 0 || slices.ContainsFunc(own, func(pkg string) bool { return slices.Contains(packages, pkg) }) {
			c.templates, c.Entries = append(c.templates, t), append(c.Entries, t.entries...)
		}
		return nil
	})
}

func (t *catalogTemplate) textAt(path ...string) string {
	return yamledit.Text(yamledit.Get(t.Root, path...))
}

func (t *catalogTemplate) addAll(key string, list ...string) {
	for i := range yamledit.Items(yamledit.Get(t.Root, list...)) {
		t.add(slices.Concat(list, []string{strconv.Itoa(i), key})...)
	}
}

func (t *catalogTemplate) add(path ...string) {
	image := t.textAt(path...)
	if t.byImage[image] == nil {
		t.byImage[image] = &Entry{Image: image, Pos: t.pos(path...)}
		t.entries = append(t.entries, t.byImage[image])
	}
	t.paths[t.byImage[image]] = append(t.paths[t.byImage[image]], path)
}

// update writes the entries' new images.
func (t *catalogTemplate) update() error {
	var values []yamledit.Value
	for _, e := range t.entries {
		for _, path := range t.paths[e] {
			if e.newImage != "" {
				values = append(values, yamledit.Value{Path: path, Text: e.newImage})
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	doc, err := t.Set(values)
	if err != nil {
		return shift(err, t.linesBefore)
	}
	*t.text = doc.Bytes()
	return nil
}

// addChannels adds those that opm generates of a semver template, as far as their members and heads go.
// The entries must be identified.
func (t *catalogTemplate) addChannels(g graph) {
	major, minor := t.textAt("generateMajorChannels") == "true", t.textAt("generateMinorChannels") != "false"
	for _, archetype := range archetypes {
		members := slices.DeleteFunc(slices.Clone(t.entries), func(e *Entry) bool {
			return !slices.ContainsFunc(t.paths[e], func(path []string) bool { return path[0] == archetype })
		})
		slices.SortStableFunc(members, func(a, b *Entry) int { return a.semver().Compare(b.semver()) })
		for _, e := range members {
			v := e.semver()
			if minor {
				g.extend(e, fmt.Sprintf("%s-v%d.%d", archetype, v.Major, v.Minor), archetype)
			}
			if major {
				g.extend(e, fmt.Sprintf("%s-v%d", archetype, v.Major), archetype)
			}
		}
	}
}
