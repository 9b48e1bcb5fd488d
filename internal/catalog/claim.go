package catalog

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	strictjson "sigs.k8s.io/json"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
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
	// OpenShift holds the versions whose catalogs get the bundle.
	OpenShift openshift.Range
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
	c := &Claim{DefaultChannel: asOPMReads(b, "operators.operatorframework.io.bundle.channel.default.v1")}
	c.OpenShift, _ = openshift.ParseRange(b.Annotations[openshift.Key])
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
	for name := range strings.SplitSeq(asOPMReads(b, manifest.ChannelsKey), ",") {
		if name := strings.TrimSpace(name); name != "" {
			c.Channels = append(c.Channels, name)
		}
	}
	if dir != "" {
		c.readReleaseConfig(disk, filepath.Join(dir, ReleaseConfig))
	}
	return c
}

// asOPMReads returns an annotation. opm decodes a number, so a channel that is written as 1.10 is 1.1.
func asOPMReads(b *manifest.Snapshot, key string) string {
	if doc := b.AnnotationsDoc(); doc != nil && b.Annotations[key] != "" {
		if number, isNumber := yamledit.Tree(yamledit.Get(doc.Root, "annotations", key)).(float64); isNumber {
			return strconv.FormatFloat(number, 'g', -1, 32)
		}
	}
	return b.Annotations[key]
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
			c.unread = append(c.unread, inOtherCase(doc, []string{"catalog_templates", strconv.Itoa(i)},
				"template_name", "channels", "replaces", "skips", "skipRange")...)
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
			data, _ := json.Marshal(yamledit.Tree(doc.Root)) // the tree holds only what JSON can
			// The pipeline's keys have case.
			return doc, strictjson.UnmarshalCaseSensitivePreserveInts(data, into)
		}
	}
	return nil, nil
}

// inOtherCase returns a finding for each key of a map that is one of some but for its case.
func inOtherCase(doc *yamledit.Doc, at []string, keys ...string) (found []finding.Problem) {
	for _, e := range yamledit.Entries(yamledit.Get(doc.Root, at...)) {
		for _, key := range keys {
			if e.Key.Value != key && strings.EqualFold(e.Key.Value, key) {
				found = append(found, EdgesUnread.At(doc.Pos(e.Key), "write "+key,
					"the pipeline ignores the key %s, since its keys have case", e.Key.Value).In(key))
			}
		}
	}
	return found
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
		return slices.Contains(p.Channels, list)
	})
}
