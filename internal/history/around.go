package history

import (
	"slices"
)

// Around returns the releases that are known beside a member: those of the package, and those that it follows.
func (p *Package) Around(r *Release) []*Release {
	around := slices.Clip(p.runnable())
	for _, s := range p.StepsInto(r) {
		around = append(around, s.From)
	}
	return around
}

// Predecessor returns what a member's folder held in Base, or else the highest release that it follows, or nil.
func (p *Package) Predecessor(r *Release) *Release {
	if former := p.Former(r); former != nil {
		return former
	}
	if steps := p.StepsInto(r); len(steps) > 0 {
		return steps[0].From
	}
	return nil
}

// IsPublished reports whether a release that a commit has is out of the author's hands.
func (r *Release) IsPublished() bool { return r.Ref.Name == "" || r.HasOwnFolder() }

// LastPublishedBefore returns the highest release below a member that was published before the work began, or nil.
func (p *Package) LastPublishedBefore(r *Release) (last *Release) {
	candidates := slices.Clone(p.Published(r).Releases)
	for _, old := range p.Earlier {
		candidates = append(candidates, old.Members...)
	}
	for _, c := range candidates {
		if c.Claim.IsBelow(r.Claim.Release) && (last == nil || last.Claim.IsBelow(c.Claim.Release)) {
			last = c
		}
	}
	return last
}

// UnreadableBefore returns the bundles of which nothing can be read, and which a member may follow.
func (p *Package) UnreadableBefore(r *Release) []*Release {
	unreadable := slices.Clone(p.Published(r).Unreadable)
	steps := p.StepsInto(r)
	if was := p.state.before.At(r.Ref.Name); was != nil && !r.HasOwnFolder() && len(steps)+len(unreadable) == 0 {
		was.Read()
		if was.Claim == nil {
			unreadable = append(unreadable, was)
		}
	}
	lacksNamed := slices.ContainsFunc(r.Claim.Named(), func(name string) bool {
		return !slices.ContainsFunc(steps, func(s *Step) bool { return s.From.Name() == name })
	})
	// Without edges of its own, a member follows whichever release is below it.
	if lacksNamed || r.Claim.Replaces == "" || r.Claim.SkipRange != "" {
		unreadable = append(unreadable, p.unreadableInPrevious...)
		if p.state.before != nil { // otherwise the run reports those itself
			unreadable = append(unreadable, p.unreadable...)
		}
	}
	return unreadable
}
