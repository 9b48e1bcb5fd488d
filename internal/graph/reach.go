package graph

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Reach finds the releases that do not get to the head of their channel.
type Reach struct {
	// OLMs are those to judge for.
	OLMs []OLM
	// Before holds earlier states of the package. Clusters may run any of their releases.
	Before []*Package
	// OnlyNew leaves out the releases that were stranded in an earlier state too.
	OnlyNew bool
}

// Of judges every channel of a package.
func (r Reach) Of(p *Package) (out []finding.Problem) {
	for _, c := range p.Channels {
		var seen [][]*Release
		for _, olm := range r.OLMs {
			w := c.Ways(olm, r.Outsiders(c)...)
			stranded := r.stranded(w, olm)
			if !slices.ContainsFunc(seen, func(other []*Release) bool { return slices.Equal(other, stranded) }) {
				out = append(out, p.strandedFindings(w, stranded)...)
			}
			seen = append(seen, stranded)
			out = slices.Concat(out, p.loops(w), p.stepsBack(w))
		}
	}
	return append(out, r.goneChannels(p)...)
}

// earlier returns what a channel was in the earlier states.
func (r Reach) earlier(c *Channel) (out []*Channel) {
	for _, p := range r.Before {
		named := slices.DeleteFunc(slices.Clone(p.Channels), func(old *Channel) bool { return old.Name != c.Name })
		if i := slices.IndexFunc(named, func(old *Channel) bool { return old.Source == c.Source }); i >= 0 {
			named = named[i : i+1]
		} else if len(named) > 1 { // those of other templates are for other catalogs
			named = nil
		}
		out = append(out, named...)
	}
	return out
}

// Outsiders returns the releases that a channel had, and no longer has.
func (r Reach) Outsiders(c *Channel) (out []*Release) {
	known := sets.New[string]()
	for _, e := range c.Entries {
		known.Insert(e.Name)
	}
	for _, old := range r.earlier(c) {
		for _, e := range old.Entries {
			if !known.Has(e.Name) {
				known.Insert(e.Name)
				out = append(out, e.Release)
			}
		}
	}
	return out
}

// stranded leaves out a way that ends at a release of unknown version, since a skipRange may hold that release.
func (r Reach) stranded(w *Ways, olm OLM) []*Release {
	wasStranded := sets.New[string]()
	for _, old := range r.earlier(w.Channel) {
		ways := old.Ways(olm)
		for _, release := range ways.From {
			if !ways.ReachesHead(release) {
				wasStranded.Insert(release.Name)
			}
		}
	}
	listed := sets.New(w.Releases()...)
	return slices.DeleteFunc(slices.Clone(w.From), func(from *Release) bool {
		end := w.End(from)
		isNoNews := wasStranded.Has(from.Name) && (r.OnlyNew || !listed.Has(from))
		return w.Head == nil || end == nil || end.Version == nil || w.ReachesHead(from) || isNoNews
	})
}

func namesOf(releases []*Release) (names []string) {
	for _, r := range releases {
		names = append(names, r.Name)
	}
	return names
}

// strandedFindings has one finding for the deprecated releases, and one for the others.
func (p *Package) strandedFindings(w *Ways, stranded []*Release) (out []finding.Problem) {
	var current, deprecated []*Release
	for _, r := range stranded {
		if r.Deprecated || w.Deprecated || w.Head.Deprecated {
			deprecated = append(deprecated, r)
		} else {
			current = append(current, r)
		}
	}
	if len(current) > 0 {
		f := p.strandedFinding(w, current, "release")
		if w.IsForecast {
			f = f.AsNote()
		}
		out = append(out, f)
	}
	if len(deprecated) > 0 {
		out = append(out, p.strandedFinding(w, deprecated, "deprecated release").AsNote())
	}
	return out
}

// mostReasons bounds the dead ends that a finding explains, since each takes a pass over the channel.
const mostReasons = 20

func (p *Package) strandedFinding(w *Ways, stranded []*Release, noun string) finding.Problem {
	var ends []*Release
	var lines []string
	seen := sets.New[*Release]()
	for _, r := range slices.Backward(stranded) {
		end := w.End(r)
		if !seen.Has(end) {
			seen.Insert(end)
			ends = append(ends, end)
		}
		switch {
		case r != end:
			lines = append(lines, r.Name+": its way ends at "+end.Name)
		case len(ends) <= mostReasons:
			lines = append(lines, r.Name+": "+w.WhyStays(r))
		default:
			lines = append(lines, r.Name+": its way ends there")
		}
	}
	fix := fmt.Sprintf("add %s to the skips of %s", strings.Join(namesOf(ends), ", "), w.Head.Name)
	if len(ends) > mostReasons {
		fix = fmt.Sprintf("give %s a skipRange that holds these releases", w.Head.Name)
	}
	highest := slices.MaxFunc(ends, (*Release).Compare)
	if highest.Compare(w.Head.Release) > 0 { // an edge from there would be a downgrade
		fix = fmt.Sprintf("publish a head with a higher version than %s that skips it", highest.Name)
	}
	subject := p.Subject(w.Channel, ends[0])
	subject.OLM = w.OLM
	return finding.UpgradeStranded.At(w.Head.Edges(), fix, "on OLM %s, %s of the channel %s cannot reach its head %s: %s",
		w.OLM, finding.Count(len(stranded), noun), w.Title(), w.Head.Name, finding.Some(namesOf(stranded))).
		WithDetail(lines...).About(subject)
}

// loops reports a way that goes in a circle. A head that the OLM leaves again is the usual cause.
func (p *Package) loops(w *Ways) []finding.Problem {
	starts := slices.DeleteFunc(slices.Clone(w.From), func(r *Release) bool { return w.End(r) != nil })
	if w.Head != nil && w.Next[w.Head.Release] != nil {
		starts = slices.Insert(starts, 0, w.Head.Release)
	}
	for _, start := range starts[:min(len(starts), 2)] {
		way := w.Way(start)
		again := w.Next[way[len(way)-1]]
		if again == nil {
			continue
		}
		circle := way[slices.Index(way, again.Release):]
		lowest := w.Next[slices.MaxFunc(circle, (*Release).Compare)]
		subject := p.Subject(w.Channel, lowest.Release)
		subject.OLM = w.OLM
		return []finding.Problem{finding.UpgradeLoops.At(lowest.Edges(), "take the later release out of the edges of "+lowest.Name,
			"on OLM %s, the channel %s never settles: %s -> %s",
			w.OLM, w.Title(), strings.Join(namesOf(circle), " -> "), again.Name).About(subject)}
	}
	return nil
}

// stepsBack reports each release that the OLM installs over a higher version.
func (p *Package) stepsBack(w *Ways) (out []finding.Problem) {
	seen := sets.New[*Entry]()
	for _, from := range slices.Backward(w.From) {
		to := w.Next[from]
		if to == nil || !to.IsBelow(from) || seen.Has(to) {
			continue
		}
		seen.Insert(to)
		subject := p.Subject(w.Channel, to.Release)
		subject.Earlier = from.Name
		subject.OLM = w.OLM
		f := finding.UpgradeGoesBack.At(to.Edges(), "correct the edges of "+to.Name+", or give it a higher version",
			"on OLM %s, the channel %s goes from %s to %s, which has a lower version", w.OLM, w.Title(), from.Name, to.Name)
		// A suffix such as -1 makes a rebuild sort below its original.
		if w.IsForecast || w.Deprecated || from.Version.FinalizeVersion() == to.Version.FinalizeVersion() {
			f = f.AsNote()
		}
		out = append(out, f.About(subject))
	}
	return out
}

func (r Reach) goneChannels(p *Package) (out []finding.Problem) {
	known := sets.New[string]()
	for _, c := range p.Channels {
		known.Insert(c.Name)
	}
	for _, before := range r.Before {
		for _, c := range before.Channels {
			if known.Has(c.Name) {
				continue
			}
			known.Insert(c.Name)
			f := finding.ChannelGone.At(p.Place(), "keep the channel and deprecate it, or tell its users which to switch to",
				"the channel %s of %s is gone, so its subscribers get no upgrade", c.Name, p.Name).
				WithDetail("it had " + finding.Some(namesOf(c.Releases())))
			if c.Deprecated {
				f = f.AsNote()
			}
			out = append(out, f.About(p.Subject(c, nil)))
		}
	}
	return out
}

// Gone returns the finding for a package that a catalog or a tree no longer has.
func (p *Package) Gone(from string) finding.Problem {
	f := finding.PackageGone.At(finding.Pos{File: from}, "keep the package and deprecate it, or tell its users what replaces it",
		"the package %s is gone, so its subscribers get no upgrade", p.Name).About(p.Subject(nil, nil))
	if !slices.ContainsFunc(p.Channels, func(c *Channel) bool { return !c.Deprecated }) {
		return f.AsNote()
	}
	return f
}
