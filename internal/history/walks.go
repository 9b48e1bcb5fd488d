package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Walks holds the ways that one OLM takes through all channels of a package, and the steps on them.
type Walks struct {
	*Package
	Ways []*graph.Ways
	// Steps has each pair of releases once, in whichever channels.
	Steps []*Step

	byPair map[[2]string]*Step
}

// Walk follows each channel: from its own releases, and from those that it had in an earlier state.
func (p *Package) Walk(target olm.Target) *Walks {
	p.walking.Lock()
	defer p.walking.Unlock()
	if p.walks[target] != nil {
		return p.walks[target]
	}
	w := &Walks{Package: p, byPair: map[[2]string]*Step{}}
	for _, c := range p.Channels {
		ways := c.Ways(olm.Follower(target), c.Removed(p.EarlierGraphs())...)
		w.Ways = append(w.Ways, ways)
		for _, from := range ways.From {
			if to := ways.Next[from]; to != nil {
				step := w.stepFor(from, to.Release, target)
				step.ways = append(step.ways, ways)
			}
		}
	}
	w.addSwitches(target)
	p.walks[target] = w
	return w
}

// addSwitches adds the step that a cluster takes when it moves to a channel which does not have its release.
func (w *Walks) addSwitches(target olm.Target) {
	if len(w.Ways) < 2 {
		return
	}
	home := map[*graph.Release][]*graph.Ways{}
	for _, ways := range w.Ways {
		for _, r := range ways.Releases() {
			home[r] = append(home[r], ways)
		}
	}
	all := slices.SortedFunc(maps.Keys(home), (*graph.Release).Compare)
	for _, ways := range w.Ways {
		outsiders := slices.DeleteFunc(slices.Clone(all), func(r *graph.Release) bool { return ways.Named(r.Name) != nil })
		next := ways.NextFrom(outsiders)
		for _, from := range outsiders {
			if to := next[from]; to != nil && from.IsBelow(to.Release) && w.Step(from.Name, to.Name) == nil {
				step := w.stepFor(from, to.Release, target)
				step.ways = home[from]
				step.SwitchTo = ways.Channel
			}
		}
	}
}

func (w *Walks) stepFor(from, to *graph.Release, target olm.Target) *Step {
	step := w.Step(from.Name, to.Name)
	if step == nil {
		step = &Step{From: w.releaseOf(from), To: w.releaseOf(to), Target: target, Package: w.Package}
		step.IsAside = target != w.Target
		w.byPair[[2]string{from.Name, to.Name}] = step
		w.Steps = append(w.Steps, step)
	}
	return step
}

// Step returns the step between two releases, or nil if the OLM does not take it.
func (w *Walks) Step(from, to string) *Step { return w.byPair[[2]string{from, to}] }

// releaseOf returns the bundle of a release in the graph, even if only an earlier state has one, or none has.
func (p *Package) releaseOf(release *graph.Release) *Release {
	for _, state := range append([]*Package{p}, p.Earlier...) {
		if r := state.byName[release.Name]; r != nil {
			return r
		}
	}
	r := p.known(release)
	if inTree := p.inTree[release.Name]; inTree != nil {
		r.readable = inTree.Ref
		r.contents = inTree.Contents
	}
	return r
}

// AssumeRunning adds an earlier state, in which every channel had the release of a name or a version. A release that
// the package does not have gets the usual name of a CSV. Call it before Walk.
func (p *Package) AssumeRunning(text string) {
	version := strings.TrimPrefix(text, "v")
	release := graph.NewRelease(p.Name+".v"+version, version, "", p.Place)
	for _, r := range p.Sorted() {
		if r.Is(text) {
			release = r
		}
	}
	if release.Version == nil && p.Releases[release.Name] == nil {
		return
	}
	state := &Package{Package: &graph.Package{Name: p.Name}}
	for _, c := range p.Channels {
		entries := []*graph.Entry{{Release: release}}
		state.Channels = append(state.Channels, &graph.Channel{Name: c.Name, Source: c.Source, Entries: entries})
	}
	p.Earlier = append(p.Earlier, state)
}
