package forecast

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	opmtemplate "github.com/operator-framework/operator-registry/alpha/template"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// template has the fields of a basic template, and those of a semver template.
type template struct {
	Schema  string
	Entries []struct {
		Schema, Name, DefaultChannel string
		// Entries are those of a channel, or of the deprecations.
		Entries []struct {
			declcfg.ChannelEntry
			Reference declcfg.PackageScopedReference
		}
	}
	semverTemplate
}

type semverTemplate struct {
	GenerateMajorChannels        *bool      `json:"generateMajorChannels,omitempty"`
	GenerateMinorChannels        *bool      `json:"generateMinorChannels,omitempty"`
	DefaultChannelTypePreference string     `json:"defaultChannelTypePreference,omitempty"`
	Candidate                    semverList `json:"candidate"`
	Fast                         semverList `json:"fast"`
	Stable                       semverList `json:"stable"`
}

type semverList struct {
	Bundles []semverBundle `json:"bundles,omitempty"`
}

type semverBundle struct {
	Image string `json:"image"`
}

const semverSchema = "olm.semver"

// addTemplates adds the channels of each template that ci.yaml names, or of all if it names none. It returns the
// templates that it used.
func (f *Forecast) addTemplates(dir string, settings ci, claims []*Claim) (used sets.Set[string]) {
	used = sets.New[string]()
	names := sets.New[string]()
	for _, mapping := range settings.FBC.Mapping {
		names.Insert(filepath.Base(mapping.Template))
	}
	seen := sets.New[string]()
	count := map[string]int{}
	for _, file := range templatesIn(dir) {
		if len(names) > 0 && !names.Has(file) {
			continue
		}
		used.Insert(file)
		for _, c := range f.channelsOf(filepath.Join(dir, file), claims) {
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

func templatesIn(dir string) (names []string) {
	files, _ := os.ReadDir(dir) // a package without the folder has its catalogs elsewhere
	for _, file := range files {
		if tree.IsYAML(file.Name()) {
			names = append(names, file.Name())
		}
	}
	return names
}

// noteUnused tells of the templates that ci.yaml does not use, and of a release that asks for no template in use.
func (f *Forecast) noteUnused(dir string, used sets.Set[string], claims []*Claim) {
	if dir == "" {
		return
	}
	const fix = "if you publish from templates, set fbc.enabled in " + CIFile + ", and list each in fbc.catalog_mapping"
	if unused := slices.DeleteFunc(templatesIn(filepath.Join(dir, Templates)), used.Has); len(unused) > 0 {
		f.Unread = append(f.Unread, finding.EdgesUnread.At(finding.Pos{File: filepath.Join(dir, Templates)}, fix,
			"these templates are left out of the graph, because %s does not use them: %s", CIFile, finding.Some(unused)).AsNote())
	}
	// An earlier release may name a template that has been retired since.
	latest := claims[len(claims)-1]
	for _, p := range latest.placements {
		if !used.Has(p.Template) {
			f.Unread = append(f.Unread, finding.EdgesUnread.At(p.pos, fix,
				"these edges are left out of the graph, because %s uses no template %q", CIFile, p.Template).
				About(f.Subject(nil, latest.Release)).AsNote())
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

func (f *Forecast) channelsOf(file string, claims []*Claim) []*graph.Channel {
	var t template
	doc, err := readYAML(file, &t)
	if err != nil || doc == nil {
		f.Unread = append(f.Unread, unread(file, err)...)
		return nil
	}
	if t.Schema == semverSchema {
		channels, err := f.semverChannels(file, t.semverTemplate, claims)
		f.Unread = append(f.Unread, unread(file, err)...)
		return channels
	}
	return f.withPlacements(filepath.Base(file), f.basicChannels(doc, t), claims)
}

// basicChannels needs no image, since a channel's entries name their CSVs.
func (f *Forecast) basicChannels(doc *yamledit.Doc, t template) (channels []*graph.Channel) {
	deprecated := sets.New[declcfg.PackageScopedReference]()
	for i, item := range t.Entries {
		at := []string{"entries", strconv.Itoa(i)}
		switch item.Schema {
		case declcfg.SchemaPackage:
			f.DefaultChannel = item.DefaultChannel
		case declcfg.SchemaDeprecation:
			for _, e := range item.Entries {
				deprecated.Insert(e.Reference)
			}
		case declcfg.SchemaChannel:
			c := &graph.Channel{Name: item.Name, Place: graph.At(doc.PosOf(at...))}
			for j, e := range item.Entries {
				place := graph.At(doc.PosOf(append(at, "entries", strconv.Itoa(j))...))
				c.Entries = append(c.Entries, f.EntryOf(e.ChannelEntry, place))
			}
			channels = append(channels, c)
		}
	}
	graph.Deprecate(channels, deprecated)
	return channels
}

// withPlacements adds the releases that will join a basic template when they are merged.
func (f *Forecast) withPlacements(template string, channels []*graph.Channel, claims []*Claim) []*graph.Channel {
	for _, claim := range claims {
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

// isPendingIn reports whether a release has yet to join a template's sorted releases. One that is absent though a
// higher one is there was withdrawn, unless it is known to be new.
func (c *Claim) isPendingIn(published []*graph.Release) bool {
	if slices.Contains(published, c.Release) {
		return false
	}
	return c.IsNew || len(published) == 0 || !c.IsBelow(published[len(published)-1])
}

func (c *Claim) placementsIn(template string) []placement {
	return slices.DeleteFunc(slices.Clone(c.placements), func(p placement) bool { return p.Template != template })
}

// semverChannels lets opm make the channels. An image counts for the bundle whose version is its tag.
func (f *Forecast) semverChannels(file string, t semverTemplate, claims []*Claim) ([]*graph.Channel, error) {
	byTag := map[string]*Claim{}
	for _, c := range claims {
		if c.Version != nil {
			byTag[c.VersionText()] = c
		}
	}
	unmatched := sets.New[string]()
	matched := 0
	for name, list := range map[string]*semverList{"candidate": &t.Candidate, "fast": &t.Fast, "stable": &t.Stable} {
		tags := sets.New[string]()
		for _, b := range list.Bundles {
			if tag := strings.TrimPrefix(b.Image[strings.LastIndex(b.Image, ":")+1:], "v"); byTag[tag] != nil {
				tags.Insert(tag)
			} else {
				unmatched.Insert(b.Image)
			}
		}
		var published []*graph.Release
		for tag := range tags {
			published = append(published, byTag[tag].Release)
		}
		slices.SortFunc(published, (*graph.Release).Compare)
		isThisList := func(channel string) bool { return strings.EqualFold(channel, name) }
		for tag, c := range byTag {
			isPlaced := slices.ContainsFunc(c.placementsIn(filepath.Base(file)), func(p placement) bool {
				return slices.ContainsFunc(p.Channels, isThisList)
			})
			if isPlaced && c.isPendingIn(published) {
				tags.Insert(tag)
			}
		}
		list.Bundles = nil
		for _, tag := range sets.List(tags) {
			list.Bundles = append(list.Bundles, semverBundle{tag})
		}
		matched += len(tags)
	}
	if len(unmatched) > 0 {
		f.Unread = append(f.Unread, finding.EdgesUnread.At(finding.Pos{File: file}, "check the rendered catalog too",
			"these images are left out of the graph, because their tags match no bundle's version: %s",
			finding.Some(sets.List(unmatched))).AsNote())
	}
	if matched == 0 {
		return nil, nil
	}
	return f.render(file, t, byTag)
}

func (f *Forecast) render(file string, t semverTemplate, byTag map[string]*Claim) (out []*graph.Channel, _ error) {
	identify := func(_ context.Context, tag string) (*declcfg.DeclarativeConfig, error) {
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{{
			Schema:     declcfg.SchemaBundle,
			Name:       byTag[tag].Name,
			Package:    f.Name,
			Image:      tag,
			Properties: []property.Property{property.MustBuildPackage(f.Name, tag)},
		}}}, nil
	}
	data, _ := json.Marshal(struct { // it was decoded from JSON
		Schema string `json:"schema"`
		semverTemplate
	}{semverSchema, t})
	renderer, text, err := opmtemplate.NewRegistry().CreateTemplateBySchema(bytes.NewReader(data), identify)
	var rendered *declcfg.DeclarativeConfig
	if err == nil {
		rendered, err = renderer.Render(context.Background(), text)
	}
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: file}, `correct it until "opm alpha render-template" accepts it`, "%v", err)
	}
	for _, p := range rendered.Packages {
		f.DefaultChannel = p.DefaultChannel
	}
	for _, c := range rendered.Channels {
		out = append(out, f.ChannelOf(c, func(string) finding.Pos { return finding.Pos{File: file} }))
	}
	slices.SortFunc(out, func(a, b *graph.Channel) int { return strings.Compare(a.Name, b.Name) })
	return out, nil
}
