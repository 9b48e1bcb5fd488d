package history

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Package is a graph with the releases that it is made of. It is from a tree of bundles, or from a catalog.
type Package struct {
	*graph.Package
	// Source is the catalog or the folder that it is from.
	Source string
	// Members holds its bundles, lowest first. In a tree, several may have one name.
	Members []*Release
	// Invalid holds what is wrong with the source, as reading it has shown.
	Invalid []finding.Problem
	Checks  config.Check
	// Target is the chosen OLM.
	Target olm.Target

	// Exactly one of these is set, unless the package is gone.
	Tree    *catalog.Tree
	Catalog *catalog.Package

	// Base is the package in the state that the run compares with. It may be nil.
	Base *Package
	// Earlier holds the states of the package whose releases clusters may run: Base, and those of --previous.
	Earlier []*Package
	// Given holds the bundles that --previous names one by one. Each member is said to follow them.
	Given []*Release
	// IsNotInPrevious is set if --previous names only other packages.
	IsNotInPrevious bool
	// Err says why --previous does not fit the package.
	Err error

	state  *State
	digest tree.Digest
	byName map[string]*Release
	// inTree holds a catalog's releases that Reader.Bundles has, also those that the catalog has dropped.
	inTree map[string]*Release
	// unreadable holds the bundles beside its members that cannot be read, and may be releases of it.
	unreadable []*Release
	// previous holds those of Earlier that --previous names, and unreadableInPrevious the bundles that it may lack.
	previous             []*Package
	unreadableInPrevious []*Release

	published   map[*Release]*Published
	allRunnable []*Release
	steps       func() []*Step
	stepsInto   map[*Release][]*Step
	// upstream holds the digest of each release with those before it, by the ways that lead there. A tree has no ways.
	upstream map[*graph.Ways]map[string]tree.Digest
	walks    map[olm.Target]*Walks
	// walking guards walks: two copies of a package can have one Base.
	walking sync.Mutex
}

func (s *State) newPackage(g *graph.Package, source string) *Package {
	p := &Package{Package: g, Source: source, Checks: s.Checks(), state: s, byName: map[string]*Release{}}
	p.published = map[*Release]*Published{}
	p.stepsInto = map[*Release][]*Step{}
	p.upstream = map[*graph.Ways]map[string]tree.Digest{}
	p.walks = map[olm.Target]*Walks{}
	p.steps = sync.OnceValue(p.findSteps)
	return p
}

// gone returns what stands for a package that a source no longer has.
func (s *State) gone(old *Package, source string) *Package {
	p := s.newPackage(&graph.Package{Name: old.Name, Place: graph.At(finding.Pos{File: source})}, source)
	p.Earlier = []*Package{old}
	if !old.state.isPrevious {
		p.Base = old
	}
	p.Target = old.Target
	return p
}

// IsGone reports whether only an earlier state has the package.
func (p *Package) IsGone() bool { return p.Tree == nil && p.Catalog == nil }

// IsWhole is false for bundles that were named one by one, which may be any part of their package.
func (p *Package) IsWhole() bool {
	isNamed := func(r *Release) bool { return r.Ref.Root == "" }
	return p.Tree == nil || p.state.repository != nil || !slices.ContainsFunc(p.Members, isNamed)
}

// Named returns the first member of a name, or nil.
func (p *Package) Named(name string) *Release { return p.byName[name] }

// Latest returns the highest member, or nil.
func (p *Package) Latest() *Release {
	if len(p.Members) == 0 {
		return nil
	}
	return p.Members[len(p.Members)-1]
}

// Targets returns the chosen OLM, and after it the others if the package is for a public catalog.
func (p *Package) Targets() []olm.Target { return targetsOf(p.Target, p.Checks.IsPortable()) }

// EarlierGraphs returns those of Earlier.
func (p *Package) EarlierGraphs() (out []*graph.Package) {
	for _, old := range p.Earlier {
		out = append(out, old.Package)
	}
	return out
}

// Footprint returns that of the bundle which a new install gets, or nil. In a tree that is the highest.
func (p *Package) Footprint() *Footprint {
	switch {
	case p == nil || p.IsGone():
		return nil
	case p.Tree != nil:
		return p.Latest().footprint
	}
	head := p.byName[cmp.Or(p.Catalog.NewInstall(p.Target), &catalog.Bundle{}).Name]
	if head == nil {
		return nil
	}
	contents, _ := head.Contents() // the step into that release reports an error
	return cmp.Or(contents, &Contents{}).Footprint
}

// BearsOnOthers reports whether the package differs from Base in anything that a rule for several packages reads.
func (p *Package) BearsOnOthers() bool {
	if p.Footprint().digest() != p.Base.Footprint().digest() {
		return true
	}
	now := cmp.Or(p.Catalog, &catalog.Package{Package: &graph.Package{}})
	was := cmp.Or(cmp.Or(p.Base, &Package{}).Catalog, &catalog.Package{Package: &graph.Package{}})
	hasLostNone := sets.KeySet(now.Bundles).IsSuperset(sets.KeySet(was.Bundles)) && now.APIs().IsSuperset(was.APIs())
	return !hasLostNone || !was.Requirements().IsSuperset(now.Requirements())
}

// IsInWholeCatalog is false for a tree's package, and for one that was picked from its catalog by name.
func (p *Package) IsInWholeCatalog() bool {
	return p.Catalog != nil && len(p.state.reader.Packages) == 0 && !catalog.IsTemplate(p.state.disk, p.Source)
}

// WithOthers returns some packages of one tree or catalog together with all others that it has, by name.
func WithOthers(some []*Package) []*Package {
	p := some[0]
	var all []*Package
	switch {
	case slices.Contains(p.state.Catalogs, p.Source):
		all, _ = p.state.catalogPackages(p.Source, catalog.Selection{}) // the whole check reports that
	case p.IsGone() && p.Earlier[0].Catalog != nil:
		return some // the whole catalog is gone
	default:
		latest := p.state.latestReleases()
		p.state.read(latest)
		all = p.state.packagesOf(latest, nil)
	}
	all = slices.DeleteFunc(all, func(other *Package) bool {
		return slices.ContainsFunc(some, func(own *Package) bool { return own.Name == other.Name })
	})
	return slices.SortedStableFunc(slices.Values(append(all, some...)), byName)
}

func byName(a, b *Package) int { return cmp.Compare(a.Name, b.Name) }

// Packages returns all that the state has, without comparing it with any other.
func (s *State) Packages() ([]*Package, error) {
	all := s.treePackages(nil)
	if err := errorsOf(s.Bundles); err != nil {
		return nil, err
	}
	var known []string
	all = slices.DeleteFunc(all, func(p *Package) bool {
		known = append(known, p.Name)
		return len(s.reader.Packages) > 0 && !slices.Contains(s.reader.Packages, p.Name)
	})
	for _, name := range s.reader.Packages {
		if len(s.Catalogs) == 0 && !slices.Contains(known, name) {
			return nil, finding.Errorf(finding.Pos{File: s.args[0]}, finding.Suggest(name, known),
				"there is no bundle of the package %q", name)
		}
	}
	for _, name := range s.Catalogs {
		packages, err := s.catalogPackages(name, catalog.Selection{Packages: s.reader.Packages})
		if err != nil {
			return nil, err
		}
		all = append(all, packages...)
	}
	return all, nil
}
