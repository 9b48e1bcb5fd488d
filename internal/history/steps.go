package history

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Step is an upgrade from one release to another, on one OLM.
type Step struct {
	From, To *Release
	Target   olm.Target
	Package  *Package
	// IsAside is set if the OLM is not the chosen one.
	IsAside bool
	// IsGiven is set if --previous or git says that To follows From, and IsGuessed if nothing does.
	IsGiven, IsGuessed bool
	// SwitchTo is set if only those take the step who switch to that channel.
	SwitchTo *graph.Channel

	// Was and Now are the contents of From and To. Load sets them.
	Was, Now *Contents
	// IsJudged is set once Findings and Err are. They are the driver's.
	IsJudged bool
	Findings []finding.Problem
	Err      error

	// ways are those that have the step, if the OLM's own choice has found it.
	ways []*graph.Ways
}

// Load reads both releases. It reports whether anything is known of both.
func (s *Step) Load() bool {
	var fromErr, toErr error
	s.Was, fromErr = s.From.Contents()
	s.Now, toErr = s.To.Contents()
	s.Err = cmp.Or(fromErr, toErr)
	return s.Was != nil && s.Now != nil
}

// HasFiles reports whether the loaded step is between whole bundles, and not from or to a catalog's summary.
func (s *Step) HasFiles() bool {
	return s.Was != nil && s.Now != nil && !s.Was.IsSketch() && !s.Now.IsSketch()
}

// IsTaken reports whether the step is on the way that the OLM takes through a channel.
func (s *Step) IsTaken() bool { return len(s.ways) > 0 }

// Ending returns the step from the same release to another one.
func (s *Step) Ending(to *Release) *Step {
	return &Step{From: s.From, To: to, Target: s.Target, Package: s.Package, IsAside: s.IsAside, ways: s.ways}
}

// Digest is that of all that the rules read for the step.
func (s *Step) Digest() tree.Digest {
	parts := []any{s.From.Name(), s.From.Files, s.To.Name(), s.To.Digest(), s.Target.Traits().Name, s.IsAside, s.IsGuessed}
	parts = append(parts, s.SwitchTo != nil)
	for _, ways := range s.ways {
		parts = append(parts, s.Package.digestOnWays(ways, ways.Named(s.From.Name())))
	}
	if !s.IsTaken() {
		parts = append(parts, s.Package.digestBelow(s.From))
	}
	return tree.DigestOf(parts...)
}

// digestOnWays returns that of the releases whose way leads to one.
func (p *Package) digestOnWays(ways *graph.Ways, r *graph.Release) tree.Digest {
	if p.upstream[ways] == nil {
		p.upstream[ways] = map[string]tree.Digest{}
	}
	digests := p.upstream[ways]
	if _, isKnown := digests[r.Name]; !isKnown {
		digests[r.Name] = tree.Digest{} // the way may go in a circle
		for _, earlier := range ways.Before(r) {
			digests[r.Name] = tree.DigestOf(digests[r.Name], p.releaseOf(earlier).Files, p.digestOnWays(ways, earlier))
		}
	}
	return digests[r.Name]
}

// digestBelow returns that of a tree's releases before one.
func (p *Package) digestBelow(r *Release) tree.Digest {
	if p.upstream[nil] == nil {
		p.upstream[nil] = map[string]tree.Digest{}
		var lower tree.Digest
		for _, other := range p.runnable() {
			p.upstream[nil][other.Name()] = lower
			lower = tree.DigestOf(lower, other.Files)
		}
	}
	return p.upstream[nil][r.Name()]
}

// Upstream yields From, and each release that a cluster may have run before that. In a tree that is any lower one.
func (s *Step) Upstream() iter.Seq[*Release] {
	return func(yield func(*Release) bool) {
		if !yield(s.From) {
			return
		}
		seen := sets.New(s.From.Name())
		for _, ways := range s.ways {
			for r := range ways.Through(ways.Named(s.From.Name())) {
				if !seen.Has(r.Name) && !yield(s.Package.releaseOf(r)) {
					return
				}
				seen.Insert(r.Name)
			}
		}
		if s.IsTaken() {
			return
		}
		for _, r := range s.Package.runnable() {
			if !r.Claim.IsBelow(s.From.Claim.Release) || !yield(r) {
				return
			}
		}
	}
}

// StoredBy names a release up to From that stores a version of a CRD, or returns "".
func (s *Step) StoredBy(id manifest.ID, version string) string {
	for r := range s.Upstream() {
		contents, _ := r.Contents() // the step into that release reports an error
		if contents == nil || contents.Outline(id) == nil {
			continue
		}
		if v := contents.Outline(id).Version(version); v != nil && v.Stored {
			return r.Name()
		}
	}
	return ""
}

// Steps returns all that are to be judged, on the chosen OLM and on the others.
func (p *Package) Steps() []*Step { return p.steps() }

// StepsInto returns those that lead to a member. A tree has the step from the highest release first.
func (p *Package) StepsInto(r *Release) []*Step {
	p.Steps()
	return p.stepsInto[r]
}

func (p *Package) findSteps() (steps []*Step) {
	reader := p.state.reader
	switch {
	case p.Tree != nil:
		steps = p.stepsByEdges()
	// With --package, the steps into the head are those that count, unless the user says where all contents are.
	case p.Catalog != nil && (len(reader.Packages) == 0 || reader.Pull || reader.Bundles != ""):
		for _, target := range p.Targets() {
			steps = append(steps, p.Walk(target).Steps...)
		}
	}
	// Clusters run a release as it was published, whatever has been done to its files since.
	for _, s := range steps {
		if was := cmp.Or(p.Base, &Package{}).byName[s.From.Name()]; was != nil && !s.IsGiven && was.Files != s.From.Files {
			published := *s
			published.From = was
			steps = append(steps, &published)
		}
	}
	for _, s := range steps {
		p.stepsInto[s.To] = append(p.stepsInto[s.To], s)
	}
	return steps
}

// runnable returns the members, and the releases that only an earlier state has, lowest first.
func (p *Package) runnable() []*Release {
	if p.allRunnable == nil {
		known := sets.New[string]()
		for _, state := range append([]*Package{p}, p.Earlier...) {
			for _, r := range state.Members {
				if !known.Has(r.Name()) {
					known.Insert(r.Name())
					p.allRunnable = append(p.allRunnable, r)
				}
			}
		}
		slices.SortStableFunc(p.allRunnable, byVersion)
	}
	return p.allRunnable
}

// stepsByEdges returns the steps of a tree. Each of its releases was the head once, so all edges into it count.
func (p *Package) stepsByEdges() (steps []*Step) {
	var among []*graph.Release
	byName := map[string]*Release{}
	for _, r := range p.runnable() {
		among = append(among, r.Claim.Release)
		byName[r.Name()] = r
	}
	entries := p.Tree.Entries
	for _, old := range p.previous { // a release that is published already has the edges that it was published with
		for _, c := range old.Channels {
			entries = slices.Concat(entries, c.Entries)
		}
	}
	earlier := graph.Earlier(entries, among)
	for _, to := range p.Members {
		if to.Err != nil { // what it lacks may only be unreadable
			continue
		}
		var into []*Step
		for _, from := range p.givenBefore(to) {
			into = append(into, &Step{From: from, IsGiven: true})
		}
		for _, from := range earlier[to.Name()] {
			if !slices.ContainsFunc(into, func(s *Step) bool { return s.From.Name() == from.Name }) {
				into = append(into, &Step{From: byName[from.Name]})
			}
		}
		if len(into) == 0 {
			into = p.withoutEdge(to)
		}
		slices.SortStableFunc(into, func(a, b *Step) int { return byVersion(b.From, a.From) })
		for _, s := range into {
			for _, target := range targetsOf(to.Target, true) {
				steps = append(steps, &Step{
					From: s.From, To: to, Target: target, Package: p,
					IsAside: target != to.Target, IsGiven: s.IsGiven, IsGuessed: s.IsGuessed,
				})
			}
		}
	}
	return steps
}

// givenBefore returns the releases that a member follows by the word of --previous, of a catalog, or of git.
func (p *Package) givenBefore(r *Release) []*Release {
	given := slices.Concat(p.Given, p.Published(r).Releases)
	for _, ref := range r.Ref.Earlier {
		earlier := p.state.newRelease(ref)
		earlier.Read()
		if earlier.Claim == nil {
			p.Err = cmp.Or(p.Err, AsEarlier(earlier.Err))
		} else {
			given = append(given, earlier)
		}
	}
	for _, old := range p.previous {
		for _, was := range old.Members {
			if was.Ref.Name == r.Ref.Name && !r.HasOwnFolder() {
				given = append(given, was)
			}
		}
	}
	// A repository may keep only its latest release, in a folder that it renames.
	if was := p.Former(r); was != nil && r.HasOwnFolder() && was.Claim.IsBelow(r.Claim.Release) {
		given = append(given, was)
	}
	return given
}

// withoutEdge returns the steps into a member that no edge leads to. Those who follow a published catalog run the head
// of their channel. Otherwise the member is taken to follow the next lower version.
func (p *Package) withoutEdge(to *Release) (steps []*Step) {
	for _, old := range p.previous {
		channels := slices.DeleteFunc(slices.Clone(old.Channels), func(c *graph.Channel) bool {
			return !slices.Contains(to.Claim.Channels, c.Name)
		})
		if len(channels) == 0 && old.Default() != nil {
			channels = append(channels, old.Default())
		}
		for _, c := range channels {
			if head := c.Head(); old.Catalog != nil && head != nil && head.IsBelow(to.Claim.Release) {
				steps = append(steps, &Step{From: old.releaseOf(head.Release), IsGiven: true})
			}
		}
	}
	if len(steps) > 0 || (p.Tree.Ordered.Has(to.Name()) && len(p.previous) == 0) {
		return slices.CompactFunc(steps, func(a, b *Step) bool { return a.From == b.From })
	}
	all := p.runnable()
	lower := all[:sort.Search(len(all), func(i int) bool { return byVersion(all[i], to) >= 0 })]
	lower = slices.DeleteFunc(slices.Clone(lower), func(r *Release) bool { return !r.Claim.IsBelow(to.Claim.Release) })
	if len(lower) == 0 || !p.mayGuess(to) {
		return nil
	}
	return []*Step{{From: lower[len(lower)-1], IsGuessed: true}}
}

// mayGuess is false if the edges name an absent release that may well stand between the two.
func (p *Package) mayGuess(to *Release) bool {
	hasEdges := len(to.Claim.Named()) > 0 || to.Claim.SkipRange != ""
	if !hasEdges || to.Claim.RangeError() != nil {
		return true
	}
	return p.IsWhole() && slices.ContainsFunc(p.Mistakes(), func(m graph.Mistake) bool { return m.Name == to.Name() })
}
