// Package graph holds a package's releases, its channels and their edges, whatever source they came from. Given an
// OLM's rule for the next release, it follows the way from each release.
package graph

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Place returns a position. It is a function because finding a line in a catalog is costly, and seldom needed.
type Place func() finding.Pos

// At returns the Place of a known position.
func At(pos finding.Pos) Place { return func() finding.Pos { return pos } }

// Package is an operator with all its releases.
type Package struct {
	Name, DefaultChannel string
	Place                Place
	Releases             map[string]*Release
	Channels             []*Channel
}

// Release is one bundle.
type Release struct {
	Name string
	// Version is nil if it is not known, or not valid.
	Version *semver.Version
	// Build tells the builds of one version apart.
	Build      declcfg.Release
	Deprecated bool
	Place      Place
}

// NewRelease reads a version and a release number. Without that number, the version's build metadata stands for it.
func NewRelease(name, version, release string, place Place) *Release {
	r := &Release{Name: name, Place: place}
	v, err := semver.Parse(version)
	if err != nil {
		v, err = semver.ParseTolerant(version)
	}
	if err == nil {
		r.Version = &v
		r.Build, _ = declcfg.NewRelease(cmp.Or(release, strings.Join(v.Build, "."))) // what is no number does not count
	}
	return r
}

// Compare orders releases by version, build and name. Those without a version come first.
func (r *Release) Compare(other *Release) int {
	if r.Version == nil || other.Version == nil {
		return cmp.Or(cmp.Compare(r.VersionText(), other.VersionText()), cmp.Compare(r.Name, other.Name))
	}
	return cmp.Or(r.Version.Compare(*other.Version), r.Build.Compare(other.Build), cmp.Compare(r.Name, other.Name))
}

// IsBelow reports whether both releases have a version, and r has the lower one.
func (r *Release) IsBelow(other *Release) bool {
	return r.Version != nil && other.Version != nil && r.Version.LT(*other.Version)
}

// Is reports whether a text is the release's name or version.
func (r *Release) Is(text string) bool {
	return text == r.Name || (r.Version != nil && strings.TrimPrefix(text, "v") == r.VersionText())
}

// VersionText returns the version, or "" if there is none.
func (r *Release) VersionText() string {
	if r.Version == nil {
		return ""
	}
	return r.Version.String()
}

// Sorted returns the package's releases, lowest first.
func (p *Package) Sorted() []*Release {
	return slices.SortedFunc(maps.Values(p.Releases), (*Release).Compare)
}

// Default returns the default channel, or nil.
func (p *Package) Default() *Channel {
	for _, c := range p.Channels {
		if c.Name == p.DefaultChannel {
			return c
		}
	}
	return nil
}

// Release returns the named release. If the package lacks it, a release without a version is added.
func (p *Package) Release(name string, place Place) *Release {
	if p.Releases[name] == nil {
		p.Releases[name] = &Release{Name: name, Place: place}
	}
	return p.Releases[name]
}

// Channel is a list of releases, each with the edges that lead to it.
type Channel struct {
	Name string
	// Source names the template that the channel is from, if the package has several channels of this name.
	Source     string
	Place      Place
	Entries    []*Entry
	Deprecated bool
	// IsFromCSVs is set if the edges are those of the bundles. A catalog may publish them with other edges.
	IsFromCSVs bool
	// IsFinal is set if ci.yaml says that those edges are the published ones.
	IsFinal bool
}

// Title names the channel for people.
func (c *Channel) Title() string {
	if c.Source == "" {
		return c.Name
	}
	return c.Name + " of " + c.Source
}

// Entry is a release in a channel.
type Entry struct {
	*Release
	Replaces  string
	Skips     []string
	SkipRange string
	// Edges is where they are declared.
	Edges Place
}

// Named returns the releases that the entry replaces or skips.
func (e *Entry) Named() []string {
	if e.Replaces == "" {
		return e.Skips
	}
	return append([]string{e.Replaces}, e.Skips...)
}

// Releases returns the releases of the channel's entries, lowest first.
func (c *Channel) Releases() (out []*Release) {
	for _, e := range c.Entries {
		out = append(out, e.Release)
	}
	slices.SortFunc(out, (*Release).Compare)
	return slices.Compact(out)
}

// Heads returns the entries that no entry replaces or skips, lowest first. A valid channel has one.
func (c *Channel) Heads() []*Entry {
	named := sets.New[string]()
	for _, e := range c.Entries {
		named.Insert(e.Named()...)
	}
	heads := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return named.Has(e.Name) })
	slices.SortFunc(heads, func(a, b *Entry) int { return a.Compare(b.Release) })
	return heads
}

// Head returns the highest of the heads, or nil if there is none.
func (c *Channel) Head() *Entry {
	heads := c.Heads()
	if len(heads) == 0 {
		return nil
	}
	return heads[len(heads)-1]
}

// Chain returns the head and what it replaces, directly or not. isCycle is set if that list leads back into itself.
func (c *Channel) Chain() (chain []*Entry, isCycle bool) {
	byName := map[string]*Entry{}
	for _, e := range c.Entries {
		byName[e.Name] = e
	}
	seen := sets.New[*Entry]()
	for e := c.Head(); e != nil; e = byName[e.Replaces] {
		if seen.Has(e) {
			return chain, true
		}
		seen.Insert(e)
		chain = append(chain, e)
	}
	return chain, false
}

// OffTheChain returns the entries that opm calls stranded: no entry skips them, and the chain does not get to them
// before it meets a skipped entry. A skipRange does not count.
func (c *Channel) OffTheChain() []*Entry {
	reached := sets.New[string]()
	for _, e := range c.Entries {
		reached.Insert(e.Skips...)
	}
	chain, _ := c.Chain()
	for _, e := range chain {
		if reached.Has(e.Name) {
			break
		}
		reached.Insert(e.Name)
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return reached.Has(e.Name) })
}

// Earlier returns, by the name of each release, the releases that its entries name, and both ends of each skipRange.
// Comparing all of a range would be quadratic, and what breaks within the range is found at the step where it came in.
// Only the releases in among count, which must be sorted.
func Earlier(entries []*Entry, among []*Release) map[string][]*Release {
	byName := map[string]*Release{}
	for _, r := range among {
		byName[r.Name] = r
	}
	versioned := withVersions(among)
	out := map[string][]*Release{}
	for _, e := range entries {
		for _, name := range e.Named() {
			if byName[name] != nil && name != e.Name {
				out[e.Name] = append(out[e.Name], byName[name])
			}
		}
		lower := versioned[:sort.Search(len(versioned), func(i int) bool { return !versioned[i].IsBelow(e.Release) })]
		if spans := spansOf(e.SkipRange, lower); len(spans) > 0 {
			out[e.Name] = append(out[e.Name], lower[spans[0].from], lower[spans[len(spans)-1].to-1])
		}
	}
	for r, earlier := range out {
		slices.SortFunc(earlier, func(a, b *Release) int { return b.Compare(a) })
		out[r] = slices.Compact(earlier)
	}
	return out
}

func withVersions(releases []*Release) []*Release {
	return slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return r.Version == nil })
}

// NamesOf returns the names of some releases.
func NamesOf(releases []*Release) (names []string) {
	for _, r := range releases {
		names = append(names, r.Name)
	}
	return names
}

// Subject returns the subject of a finding about the package. The release and the channel may each be absent.
func (p *Package) Subject(c *Channel, r *Release) finding.Subject {
	s := finding.Subject{Package: p.Name}
	if c != nil {
		s.Channel = c.Name
	}
	if r != nil {
		s.Release = r.Name
		s.Version = r.VersionText()
	}
	return s
}
