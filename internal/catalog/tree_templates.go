package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// addTemplates adds the channels of each template that ci.yaml names, or of all if it names none. It returns the
// templates that it used.
func (f *Tree) addTemplates(settings ci) (used sets.Set[string]) {
	used = sets.New[string]()
	types := map[string]string{}
	for _, m := range settings.FBC.Mapping {
		types[filepath.Base(m.Template)] = m.Type
	}
	files := slices.Sorted(maps.Keys(types))
	if len(files) == 0 {
		files = f.templateFiles()
	}
	seen := sets.New[string]()
	count := map[string]int{}
	for _, file := range files {
		used.Insert(file)
		channels, err := f.channelsOf(file, types[file])
		f.Invalid = append(f.Invalid, f.unread(filepath.Join(Templates, file), err)...)
		for _, c := range channels {
			if signature := signatureOf(c); !seen.Has(signature) {
				seen.Insert(signature)
				c.Source = file
				count[c.Name]++
				f.Channels = append(f.Channels, c)
			}
		}
	}
	for _, c := range f.Channels {
		if count[c.Name] == 1 {
			c.Source = ""
		}
	}
	return used
}

func (f *Tree) templateFiles() (names []string) {
	files, _ := f.disk.ReadDir(filepath.Join(f.dir, Templates)) // a package without the folder has its catalogs elsewhere
	for _, file := range files {
		if tree.IsYAML(file.Name()) {
			names = append(names, file.Name())
		}
	}
	return names
}

// noteUnused tells of the templates that ci.yaml does not use, and of a release that asks for no template in use.
func (f *Tree) noteUnused(used sets.Set[string]) {
	const fix = "if you publish from templates, set fbc.enabled in " + CIFile + ", and list each in fbc.catalog_mapping"
	if unused := slices.DeleteFunc(f.templateFiles(), used.Has); len(unused) > 0 {
		note := EdgesUnread.At(finding.Pos{File: filepath.Join(f.dir, Templates)}, fix,
			"these templates are left out of the graph, because %s does not use them: %s", CIFile, finding.Some(unused))
		f.Invalid = append(f.Invalid, note.About(f.Subject(nil, nil)).OfEach(unused).AsNote())
	}
	// An earlier release may name a template that has been retired since.
	latest := f.claims[len(f.claims)-1]
	for _, p := range latest.placements {
		if !used.Has(p.Template) {
			f.Invalid = append(f.Invalid, EdgesUnread.At(p.pos, fix,
				"these edges are left out of the graph, because %s uses no template %q", CIFile, p.Template).
				About(f.Subject(nil, latest.Release)).OfEach([]string{p.Template}).AsNote())
		}
	}
}

// signatureOf is the same for channels with the same edges. Templates for several catalogs repeat most of theirs.
func signatureOf(c *graph.Channel) string {
	lines := []string{c.Name}
	for _, e := range c.Entries {
		lines = append(lines, fmt.Sprintf("%q %q %q %q", e.Name, e.Replaces, e.Skips, e.SkipRange))
	}
	slices.Sort(lines[1:])
	return strings.Join(lines, "\n")
}

// startOf returns what the pipeline starts from if a mapped template does not exist yet.
func startOf(mappedType string) []byte {
	if mappedType == semverSchema {
		return []byte("schema: olm.semver\ngenerateMajorChannels: true\ngenerateMinorChannels: true\n")
	}
	return []byte("schema: olm.template.basic\nentries: []\n")
}

func (f *Tree) templatesOrStart(file, mappedType string) ([]*Template, error) {
	if f.disk.Exists(file) {
		return templatesIn(f.disk, file)
	}
	return parseTemplates(file, startOf(mappedType))
}

func (f *Tree) checkImages(t *Template) {
	for _, image := range t.Images {
		if image.Ref == "" {
			f.Invalid = append(f.Invalid, Invalid.At(image.Pos, "name the bundle's image, or remove the entry",
				"a bundle of this template has an empty image, so opm makes no valid catalog of it").
				In(filepath.Base(t.File)+" "+image.Name))
		}
	}
}

func (f *Tree) checkEntries(channels []*graph.Channel) {
	for _, c := range channels {
		listed := sets.New[string]()
		for _, e := range c.Entries {
			if listed.Has(e.Name) {
				f.Invalid = append(f.Invalid, listedTwice(f.Package, c, e))
			}
			listed.Insert(e.Name)
		}
	}
}

// checkLists looks at the releases that ask for a semver template.
func (f *Tree) checkLists(template string) {
	for _, c := range f.claims {
		for _, p := range c.placementsIn(template) {
			for _, list := range sets.List(sets.New(p.Channels...).Delete(semverLists...)) {
				f.Invalid = append(f.Invalid, PipelineRefuses.At(p.pos, "write Candidate, Fast or Stable",
					"the semver template %s has no list %q", template, list).About(f.Subject(nil, c.Release)).In(list))
			}
		}
	}
}

// channelsOf renders a template as it will be once the tree's releases have joined it. It pulls no image: the channels
// of a basic template name their CSVs, and an image of a semver template counts for the bundle whose version is its
// tag.
func (f *Tree) channelsOf(name, mappedType string) (channels []*graph.Channel, _ error) {
	file := filepath.Join(f.dir, Templates, name)
	found, err := f.templatesOrStart(file, mappedType)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, finding.Errorf(finding.Pos{File: file}, "give it the key schema, with olm.template.basic or olm.semver",
			"the file is no catalog template")
	}
	t := found[0]
	f.checkImages(t)
	text := t.Bytes()
	if t.isSemver() {
		f.checkLists(name)
		text = f.withPendingImages(t, name)
	}
	if text == nil {
		return nil, nil
	}
	documents, err := t.render(context.Background(), text)
	if err != nil {
		return nil, err
	}
	deprecated := sets.New[declcfg.PackageScopedReference]()
	for _, d := range documents {
		switch {
		case d.declaration != nil:
			f.DefaultChannel = d.declaration.DefaultChannel
		case d.channel != nil:
			channels = append(channels, f.ChannelOf(*d.channel, d.find))
		case d.deprecation != nil:
			for _, e := range d.deprecation.Entries {
				deprecated.Insert(e.Reference)
			}
		}
	}
	graph.Deprecate(channels, deprecated)
	f.checkEntries(channels)
	if t.isSemver() {
		return channels, nil
	}
	return f.withPendingEntries(name, channels), nil
}

// withPendingEntries adds the releases that will join a basic template when they are merged.
func (f *Tree) withPendingEntries(template string, channels []*graph.Channel) []*graph.Channel {
	for _, claim := range f.claims {
		for _, p := range claim.placementsIn(template) {
			for _, name := range p.Channels {
				i := slices.IndexFunc(channels, func(c *graph.Channel) bool { return c.Name == name })
				if i < 0 {
					i = len(channels)
					channels = append(channels, &graph.Channel{Name: name, Place: graph.At(p.pos)})
				}
				if claim.isPendingIn(channels[i].Releases()) {
					e := declcfg.ChannelEntry{Name: claim.Name, Replaces: p.Replaces, Skips: p.Skips, SkipRange: p.SkipRange}
					channels[i].Entries = append(channels[i].Entries, f.EntryOf(e, graph.At(p.pos)))
				}
			}
		}
	}
	return channels
}

// withPendingImages returns a semver template whose lists hold the tree's releases: those that it has, and those that
// will join it. It returns nil if there is none.
func (f *Tree) withPendingImages(t *Template, name string) []byte {
	byVersion := map[string]*Claim{}
	for _, c := range f.claims {
		byVersion[c.VersionText()] = c
	}
	delete(byVersion, "")

	edited := map[string]any{}
	for _, e := range yamledit.Entries(t.Root) {
		if !slices.ContainsFunc(semverLists, func(list string) bool { return strings.EqualFold(list, e.Key.Value) }) {
			edited[e.Key.Value] = yamledit.Tree(e.Value)
		}
	}
	unmatched := sets.New[string]()
	isEmpty := true
	for _, list := range semverLists {
		var listed []*graph.Release
		for _, at := range t.itemsOf(list, "bundles") {
			ref := t.Text(Below(at, "image")...)
			if c := byVersion[versionInTag(ref)]; c != nil {
				listed = append(listed, c.Release)
			} else {
				unmatched.Insert(ref)
			}
		}
		slices.SortFunc(listed, (*graph.Release).Compare)
		var images []map[string]string
		for _, c := range f.claims {
			joins := c.isPlacedIn(name, list) && c.isPendingIn(listed)
			if byVersion[c.VersionText()] == c && (joins || slices.Contains(listed, c.Release)) {
				t.add(&Image{Ref: c.Name, Package: f.Name, Name: c.Name, Version: c.VersionText()})
				images = append(images, map[string]string{"image": c.Name})
				isEmpty = false
			}
		}
		edited[list] = map[string]any{"bundles": images}
	}
	if len(unmatched) > 0 {
		note := EdgesUnread.At(finding.Pos{File: t.File}, "check the rendered catalog too",
			"these images are left out of the graph, because their tags match no bundle's version: %s",
			finding.Some(sets.List(unmatched)))
		f.Invalid = append(f.Invalid, note.About(f.Subject(nil, nil)).OfEach(sets.List(unmatched)).AsNote())
	}
	if isEmpty {
		return nil
	}
	text, _ := json.Marshal(edited) // it holds only what JSON can
	return text
}

func versionInTag(ref string) string {
	return strings.TrimPrefix(ref[strings.LastIndex(ref, ":")+1:], "v")
}
