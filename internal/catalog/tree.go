package catalog

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Tree is the graph that a package's bundles will be published with. It follows the conventions of the public operator
// repositories: the CSV's edges, ci.yaml, release-config.yaml and catalog templates.
type Tree struct {
	*graph.Package
	// Entries holds every edge into each release, also for a release that is in no channel.
	Entries []*graph.Entry
	// Ordered names the releases whose edges are known, even if they have none.
	Ordered sets.Set[string]
	// IsPublic is set if the package has a ci.yaml, as those of the public repositories do.
	IsPublic bool
	// Invalid says what is wrong with those files, and which of their edges are missing.
	Invalid []finding.Problem

	disk tree.Disk
	dir  string
	// claims are sorted.
	claims []*Claim
}

// ci is a package's ci.yaml.
type ci struct {
	UpdateGraph string `json:"updateGraph"`
	FBC         struct {
		Enabled bool      `json:"enabled"`
		Mapping []mapping `json:"catalog_mapping"`
	} `json:"fbc"`
}

// mapping says which catalogs are rendered from a template.
type mapping struct {
	Template string   `json:"template_name"`
	Type     string   `json:"type"`
	Catalogs []string `json:"catalog_names"`
}

// TreeOf returns the graph of some claims, which have different names. dir is the package's folder, or "".
func TreeOf(name string, disk tree.Disk, dir string, claims []*Claim) *Tree {
	f := &Tree{Package: &graph.Package{Name: name, Releases: map[string]*graph.Release{}}, disk: disk, dir: dir}
	f.Ordered = sets.New[string]()
	for _, given := range slices.SortedFunc(slices.Values(claims), func(a, b *Claim) int { return a.Compare(b.Release) }) {
		c := new(*given)
		c.Release = new(*given.Release) // a template may deprecate it in this graph alone
		f.claims = append(f.claims, c)
		f.Releases[c.Name] = c.Release
		f.DefaultChannel = cmp.Or(c.DefaultChannel, f.DefaultChannel)
		f.Place = c.Place
		for _, problem := range c.unread {
			f.Invalid = append(f.Invalid, problem.About(f.Subject(nil, c.Release)))
		}
	}
	settings := f.readCI()
	var used sets.Set[string]
	if settings.FBC.Enabled || len(settings.FBC.Mapping) > 0 {
		used = f.addTemplates(settings)
	}
	if dir != "" {
		f.noteUnused(used)
	}
	if len(f.Channels) == 0 {
		f.addChannels(settings.UpdateGraph, f.claims)
		for _, c := range f.Channels {
			c.IsFinal = used == nil && strings.HasPrefix(settings.UpdateGraph, "replaces")
		}
	}
	for _, c := range f.Channels {
		f.Entries = append(f.Entries, c.Entries...)
		for _, e := range c.Entries {
			if !c.IsFromCSVs || isBySemver(settings.UpdateGraph) {
				f.Ordered.Insert(e.Name)
			}
		}
	}
	for _, c := range f.claims {
		if !f.Ordered.Has(c.Name) {
			f.Entries = append(f.Entries, &c.Entry)
		}
	}
	f.noteMissingDefault()
	return f
}

// unread is about a file of the package's folder.
func (f *Tree) unread(name string, err error) []finding.Problem {
	found := unread(filepath.Join(f.dir, name), err)
	for i := range found {
		found[i] = found[i].About(f.Subject(nil, nil))
	}
	return found
}

var updateGraphs = []string{
	"replaces-mode", "semver-mode", "semver-skippatch-mode", "replaces", "semver", "semver-skippatch",
}

func isBySemver(updateGraph string) bool { return strings.HasPrefix(updateGraph, "semver") }

func (f *Tree) readCI() (settings ci) {
	if f.dir == "" {
		return ci{}
	}
	doc, err := readYAML(f.disk, filepath.Join(f.dir, CIFile), &settings)
	if err == nil && settings.UpdateGraph != "" && !slices.Contains(updateGraphs, settings.UpdateGraph) {
		err = finding.Errorf(doc.PosOf("updateGraph"), finding.Suggest(settings.UpdateGraph, updateGraphs),
			"there is no updateGraph %q", settings.UpdateGraph)
	}
	if err != nil {
		f.Invalid = append(f.Invalid, f.unread(CIFile, err)...)
		return ci{}
	}
	f.IsPublic = doc != nil
	if f.IsPublic {
		f.Invalid = slices.Concat(f.Invalid, inOtherCase(doc, nil, "updateGraph", "fbc"), mappedTwice(doc, settings))
	}
	return settings
}

func mappedTwice(doc *yamledit.Doc, settings ci) (found []finding.Problem) {
	templateOf := map[string]string{}
	for i, m := range settings.FBC.Mapping {
		for _, name := range m.Catalogs {
			if first, isMapped := templateOf[name]; isMapped {
				found = append(found, PipelineRefuses.At(doc.PosOf("fbc", "catalog_mapping", strconv.Itoa(i)),
					"give each catalog one template", "the catalog %s is mapped to %s and to %s", name, first, m.Template).In(name))
			}
			templateOf[name] = m.Template
		}
	}
	return found
}

// addChannels makes the channels that the bundles' annotations name. The claims are sorted.
func (f *Tree) addChannels(updateGraph string, claims []*Claim) {
	byName := map[string]*Claim{}
	members := map[string][]*Claim{}
	for _, c := range claims {
		byName[c.Name] = c
		for _, channel := range sets.List(sets.New(c.Channels...)) {
			members[channel] = append(members[channel], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		channel := &graph.Channel{Name: name, IsFromCSVs: true, Place: members[name][0].Place}
		if isBySemver(updateGraph) {
			channel.Entries = bySemver(members[name], strings.Contains(updateGraph, "skippatch"))
		} else {
			channel.Entries = byReplaces(members[name], byName)
		}
		f.Channels = append(f.Channels, channel)
	}
}

// byReplaces also takes what the members replace into the channel, as opm does.
func byReplaces(members []*Claim, all map[string]*Claim) (entries []*graph.Entry) {
	seen := sets.New[*Claim]()
	for _, member := range members {
		for c := member; c != nil && !seen.Has(c); c = all[c.Replaces] {
			seen.Insert(c)
			entries = append(entries, &c.Entry)
		}
	}
	return entries
}

// bySemver lets each release replace the next lower one. With skipsPatches, it skips the lower patches of its minor
// too.
func bySemver(members []*Claim, skipsPatches bool) (entries []*graph.Entry) {
	for i, c := range members {
		e := c.Entry
		e.Replaces = ""
		if i > 0 {
			e.Replaces = members[i-1].Name
		}
		for j := i - 2; skipsPatches && j >= 0 && isSameMinor(members[j].Release, c.Release); j-- {
			e.Skips = append(slices.Clip(e.Skips), members[j].Name)
		}
		entries = append(entries, &e)
	}
	return entries
}

func isSameMinor(a, b *graph.Release) bool {
	return a.IsBelow(b) && a.Version.Major == b.Version.Major && a.Version.Minor == b.Version.Minor
}

// noteMissingDefault only notes, since the tree may hold only some of the releases.
func (f *Tree) noteMissingDefault() {
	if f.DefaultChannel != "" && f.Default() == nil {
		f.Invalid = append(f.Invalid, DefaultChannelMissing.At(f.Place(), "name one of its channels",
			"the default channel of %s is %q, and no release here is in it", f.Name, f.DefaultChannel).
			About(f.Subject(nil, nil)).AsNote())
	}
}
