package forecast

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
)

// Forecast is the graph of a package in a tree.
type Forecast struct {
	*graph.Package
	// Entries holds every edge into each release, also for a release that is in no channel.
	Entries []*graph.Entry
	// Ordered holds the releases whose edges are known, even if they have none.
	Ordered sets.Set[*graph.Release]
	// Unread tells of the files whose edges are missing.
	Unread []finding.Problem
}

// ci is a package's ci.yaml.
type ci struct {
	UpdateGraph string `json:"updateGraph"`
	FBC         struct {
		Enabled bool `json:"enabled"`
		Mapping []struct {
			Template string `json:"template_name"`
		} `json:"catalog_mapping"`
	} `json:"fbc"`
}

// Of returns the graph of some claims, which have different names. dir is the package's folder, or "".
func Of(name, dir string, claims []*Claim) *Forecast {
	claims = slices.SortedFunc(slices.Values(claims), func(a, b *Claim) int { return a.Compare(b.Release) })
	f := &Forecast{Package: &graph.Package{Name: name, Releases: map[string]*graph.Release{}}}
	f.Ordered = sets.New[*graph.Release]()
	for _, c := range claims {
		f.Releases[c.Name] = c.Release
		f.DefaultChannel = cmp.Or(c.DefaultChannel, f.DefaultChannel)
		f.Place = c.Place
		f.Unread = append(f.Unread, c.unread...)
	}
	settings := f.readCI(dir)
	var used sets.Set[string]
	if settings.FBC.Enabled || len(settings.FBC.Mapping) > 0 {
		used = f.addTemplates(filepath.Join(dir, Templates), settings, claims)
	}
	f.noteUnused(dir, used, claims)
	if len(f.Channels) == 0 {
		f.addChannels(settings.UpdateGraph, claims)
	}
	for _, c := range f.Channels {
		f.Entries = append(f.Entries, c.Entries...)
		for _, e := range c.Entries {
			if !c.IsForecast || isBySemver(settings.UpdateGraph) {
				f.Ordered.Insert(e.Release)
			}
		}
	}
	for _, c := range claims {
		if !f.Ordered.Has(c.Release) {
			f.Entries = append(f.Entries, &c.Entry)
		}
	}
	return f
}

var updateGraphs = []string{
	"replaces-mode", "semver-mode", "semver-skippatch-mode", "replaces", "semver", "semver-skippatch",
}

func isBySemver(updateGraph string) bool { return strings.HasPrefix(updateGraph, "semver") }

func (f *Forecast) readCI(dir string) (settings ci) {
	if dir == "" {
		return ci{}
	}
	file := filepath.Join(dir, CIFile)
	doc, err := readYAML(file, &settings)
	if err == nil && settings.UpdateGraph != "" && !slices.Contains(updateGraphs, settings.UpdateGraph) {
		err = finding.Errorf(doc.PosOf("updateGraph"), finding.Suggest(settings.UpdateGraph, updateGraphs),
			"there is no updateGraph %q", settings.UpdateGraph)
	}
	if err != nil {
		f.Unread = append(f.Unread, unread(file, err)...)
		return ci{}
	}
	return settings
}

// addChannels makes the channels that the bundles' annotations name. The claims are sorted.
func (f *Forecast) addChannels(updateGraph string, claims []*Claim) {
	byName := map[string]*Claim{}
	members := map[string][]*Claim{}
	for _, c := range claims {
		byName[c.Name] = c
		for _, channel := range sets.List(sets.New(c.Channels...)) {
			members[channel] = append(members[channel], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		channel := &graph.Channel{Name: name, IsForecast: true, Place: members[name][0].Place}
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

// MissingDefault returns a note if no bundle is in the default channel. The tree may hold only some of the releases.
func (f *Forecast) MissingDefault() []finding.Problem {
	if f.DefaultChannel == "" || f.Default() != nil {
		return nil
	}
	return []finding.Problem{finding.DefaultChannelMissing.At(f.Place(), "name one of its channels",
		"the default channel of %s is %q, and no release here is in it", f.Name, f.DefaultChannel).
		About(f.Subject(nil, nil)).AsNote()}
}
