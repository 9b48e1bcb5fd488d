package catalog

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// The files that say how a package is published.
const (
	CIFile        = "ci.yaml"
	Templates     = "catalog-templates"
	ReleaseConfig = "release-config.yaml"
)

// Claim is what one bundle says of its place in the graph.
type Claim struct {
	// Entry has the CSV's edges.
	graph.Entry
	Channels       []string
	DefaultChannel string
	// IsNew is set if the bundle is known not to be published yet.
	IsNew bool

	// placements come from release-config.yaml.
	placements []placement
	unread     []finding.Problem
}

// placement puts a release into some channels of a template.
type placement struct {
	Template  string   `json:"template_name"`
	Channels  []string `json:"channels"`
	Replaces  string   `json:"replaces"`
	Skips     []string `json:"skips"`
	SkipRange string   `json:"skipRange"`

	pos finding.Pos
}

// ClaimOf reads a bundle's claim. dir is its folder, or "" if it has none.
func ClaimOf(b *manifest.Snapshot, disk tree.Disk, dir string) *Claim {
	csv := b.Original.CSV
	c := &Claim{DefaultChannel: b.Annotations["operators.operatorframework.io.bundle.channel.default.v1"]}
	c.Release = graph.NewRelease(b.CSV.Name, b.CSV.Version, csv.Text("spec", "release"), graph.At(b.NamePos()))
	c.Replaces = csv.Text("spec", "replaces")
	for _, n := range yamledit.Items(yamledit.Get(csv.Doc.Root, "spec", "skips")) {
		c.Skips = append(c.Skips, yamledit.Text(n))
	}
	c.SkipRange = csv.Text("metadata", "annotations", "olm.skipRange")
	switch _, err := graph.ParseRange(c.SkipRange); {
	case c.SkipRange != "" && err != nil:
		c.Edges = graph.At(csv.Pos("metadata", "annotations", "olm.skipRange"))
	case c.Replaces != "":
		c.Edges = graph.At(csv.Pos("spec", "replaces"))
	default:
		c.Edges = c.Place
	}
	for name := range strings.SplitSeq(b.Annotations[manifest.ChannelsKey], ",") {
		if name := strings.TrimSpace(name); name != "" {
			c.Channels = append(c.Channels, name)
		}
	}
	if dir != "" {
		c.readReleaseConfig(disk, filepath.Join(dir, ReleaseConfig))
	}
	return c
}

func (c *Claim) readReleaseConfig(disk tree.Disk, file string) {
	var config struct {
		Templates []placement `json:"catalog_templates"`
	}
	doc, err := readYAML(disk, file, &config)
	c.unread = unread(file, err)
	for i, p := range config.Templates {
		if err == nil {
			p.pos = doc.PosOf("catalog_templates", strconv.Itoa(i))
			c.placements = append(c.placements, p)
		}
	}
}

// readYAML decodes a file. It returns neither a document nor an error if there is no such file.
func readYAML[T any](disk tree.Disk, file string, into *T) (*yamledit.Doc, error) {
	if !disk.Exists(file) {
		return nil, nil
	}
	data, err := disk.ReadFile(file)
	if err != nil {
		return nil, err
	}
	// These files often have a comment above their "---".
	for _, part := range yamledit.Split(data) {
		doc, err := yamledit.Parse(file, part)
		if err != nil {
			return nil, err
		}
		if !yamledit.IsNull(doc.Root) {
			return doc, yamledit.Decode(doc.Root, into)
		}
	}
	return nil, nil
}

// unread turns an error into the finding that a file's edges are missing from the graph.
func unread(file string, err error) []finding.Problem {
	if err == nil {
		return nil
	}
	p, ok := errors.AsType[*finding.Problem](err)
	if !ok {
		p = finding.Problemf(finding.Pos{File: file}, "give that field a value of the right type", "%v", err)
	}
	return []finding.Problem{EdgesUnread.At(p.Pos, p.Fix,
		"this file's edges are left out, and only the CSVs' own are used: %s",
		p.What).In(filepath.Base(file))}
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

// isPlacedIn reports whether the release asks for a list of a semver template.
func (c *Claim) isPlacedIn(template, list string) bool {
	return slices.ContainsFunc(c.placementsIn(template), func(p placement) bool {
		return slices.ContainsFunc(p.Channels, func(channel string) bool { return strings.EqualFold(channel, list) })
	})
}
