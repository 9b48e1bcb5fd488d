package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// In returns what the channel was in some earlier states of its package.
func (c *Channel) In(earlier []*Package) (out []*Channel) {
	for _, p := range earlier {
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

// Removed returns the releases that the channel had in those states, and no longer has.
func (c *Channel) Removed(earlier []*Package) (out []*Release) {
	known := sets.New[string]()
	for _, e := range c.Entries {
		known.Insert(e.Name)
	}
	for _, old := range c.In(earlier) {
		for _, e := range old.Entries {
			if !known.Has(e.Name) {
				known.Insert(e.Name)
				out = append(out, e.Release)
			}
		}
	}
	return out
}

// Mistake is an entry that replaces a release which the package lacks, while nothing follows a lower release.
type Mistake struct {
	*Entry
	Channel *Channel
	// Meant is the highest such release.
	Meant *Release
}

// Mistakes leaves out the first entry of a pruned channel, which replaces a release that is gone and strands nobody.
func (p *Package) Mistakes() (out []Mistake) {
	for _, c := range p.Channels {
		var withoutSuccessor []*Release
		for _, e := range c.Entries {
			if e.Replaces == "" || p.Releases[e.Replaces] != nil {
				continue
			}
			if withoutSuccessor == nil {
				next := Choice{Candidates: c.Entries}.next(c.Releases())
				withoutSuccessor = slices.DeleteFunc(c.Releases(), func(r *Release) bool { return next[r] != nil })
			}
			for _, lower := range slices.Backward(withoutSuccessor) {
				if lower.IsBelow(e.Release) {
					out = append(out, Mistake{e, c, lower})
					break
				}
			}
		}
	}
	return out
}
