package graph

import (
	"slices"

	"github.com/operator-framework/operator-registry/alpha/model"

	"github.com/olmlabel/olmlabel/internal/finding"
)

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

// Faults returns what is wrong with the edges, on any OLM.
func (p *Package) Faults() (out []finding.Problem) {
	for _, c := range p.Channels {
		out = slices.Concat(out, p.badShape(c), p.badEdges(c))
	}
	return out
}

// badShape asks opm for the head. opm's own test for cycles takes quadratic time, so Chain does that.
func (p *Package) badShape(c *Channel) []finding.Problem {
	if chain, isCycle := c.Chain(); isCycle {
		last := chain[len(chain)-1]
		return []finding.Problem{finding.ChannelCycle.At(last.Edges(), "let each release replace an earlier one",
			"in the channel %s, %s replaces %s, which leads back to it", c.Title(), last.Name, last.Replaces).
			About(p.Subject(c, last.Release))}
	}
	asOPM := model.Channel{Bundles: map[string]*model.Bundle{}}
	for _, e := range c.Entries {
		asOPM.Bundles[e.Name] = &model.Bundle{Name: e.Name, Replaces: e.Replaces, Skips: e.Skips}
	}
	_, err := asOPM.Head()
	heads := c.Heads()
	switch {
	case err == nil || (c.IsForecast && len(heads) > 1): // the lower heads are then reported as stranded
		return nil
	case len(heads) == 0 && len(c.Entries) > 0:
		return []finding.Problem{finding.ChannelCycle.At(c.Place(), "let each release replace an earlier one",
			"in the channel %s, every entry is replaced or skipped by another: %v", c.Title(), err).About(p.Subject(c, nil))}
	case len(heads) == 0:
		return []finding.Problem{finding.ChannelHeads.At(c.Place(), "add an entry, or remove the channel",
			"the channel %s is empty", c.Title()).About(p.Subject(c, nil))}
	}
	head := heads[len(heads)-1]
	return []finding.Problem{finding.ChannelHeads.At(head.Edges(), "let "+head.Name+" replace or skip the others",
		"the channel %s is not valid: %v", c.Title(), err).About(p.Subject(c, head.Release))}
}

// BadRange returns a finding if the entry's skipRange cannot be read.
func (e *Entry) BadRange() []finding.Problem {
	if _, err := ParseRange(e.SkipRange); err != nil && e.SkipRange != "" {
		return []finding.Problem{finding.SkipRangeInvalid.At(e.Edges(), `write a range such as ">=1.0.0 <1.2.0"`,
			"the skipRange %q of %s cannot be read: %v", e.SkipRange, e.Name, err)}
	}
	return nil
}

func (p *Package) badEdges(c *Channel) (out []finding.Problem) {
	if !c.IsForecast { // there the bundle's own check has it
		for _, e := range c.Entries {
			for _, f := range e.BadRange() {
				out = append(out, f.About(p.Subject(c, e.Release)))
			}
		}
	}
	releases := c.Releases()
	var withoutSuccessor []*Release
	for _, e := range c.Entries {
		if e.Replaces == "" || p.Releases[e.Replaces] != nil {
			continue
		}
		// The first entry of a pruned channel replaces a release that is gone, and strands nobody.
		if withoutSuccessor == nil {
			next := Choice{Candidates: c.Entries}.next(releases)
			withoutSuccessor = slices.DeleteFunc(releases, func(r *Release) bool { return next[r] != nil })
		}
		if below := highestBelow(withoutSuccessor, e.Release); below != nil {
			out = append(out, finding.ReplacesUnknown.At(e.Edges(), "if "+below.Name+" is meant, correct the name",
				"%s replaces %s, which the package does not have, and in the channel %s nothing follows %s",
				e.Name, e.Replaces, c.Title(), below.Name).About(p.Subject(c, e.Release)))
		}
	}
	return out
}

// highestBelow returns the last of some sorted releases that has a lower version than r, or nil.
func highestBelow(sorted []*Release, r *Release) *Release {
	for _, other := range slices.Backward(sorted) {
		if other.IsBelow(r) {
			return other
		}
	}
	return nil
}

// RepeatedVersions returns a finding for each release that has the version and the build of another.
func (p *Package) RepeatedVersions() (out []finding.Problem) {
	first := map[[2]string]*Release{}
	for _, r := range withVersions(p.Sorted()) {
		key := [2]string{r.VersionText(), r.Build.String()}
		if first[key] == nil {
			first[key] = r
			continue
		}
		out = append(out, finding.VersionRepeated.At(r.Place(), "give each release a version of its own",
			"%s has the version %s, as %s does", r.Name, r.VersionText(), first[key].Name).About(p.Subject(nil, r)))
	}
	return out
}
