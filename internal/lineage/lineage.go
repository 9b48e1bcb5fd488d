// Package lineage joins a package's graph with the contents of its releases, and judges the steps between them.
// The graph may come from a catalog or from a tree of bundles.
package lineage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/clash"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// Lineage is a package with its contents.
type Lineage struct {
	*graph.Package
	// Source is the catalog or the folder that the package is from.
	Source string
	// Invalid holds what is wrong with the source, besides the graph's own faults.
	Invalid []finding.Problem
	// Members holds the package's bundles, lowest first. In a tree, several may have one name.
	Members []*Member

	byName map[string]*Member
	// earlier and ordered are set for a tree. See forecast.Forecast.
	earlier map[*graph.Release][]*graph.Release
	ordered sets.Set[*graph.Release]
	// faults returns those of the graph.
	faults func() []finding.Problem
	// newInstall is set for a catalog.
	newInstall func(olm.Target) *fbc.Bundle
}

// Member is one bundle of a lineage.
type Member struct {
	// Ref is empty for a catalog's bundle.
	Ref     source.Ref
	Package string
	Claim   *forecast.Claim
	// VersionLike holds the values in its selectors that look like versions.
	VersionLike []inspect.SelectorValue
	// Contents returns nil if nothing is known of the bundle but its edges.
	Contents func() (*Contents, error)

	// variant tells the copies of a release apart: they are made with another profile, or for another OLM.
	variant [2]string
	// image is set for a catalog's bundle.
	image string
}

// Contents is what is kept of a bundle's files.
type Contents struct {
	*upgrade.Release
	Footprint *clash.Footprint
}

// Name returns the name of the bundle's CSV.
func (m *Member) Name() string { return m.Claim.Name }

// Named returns the first member of a name, or nil.
func (l *Lineage) Named(name string) *Member { return l.byName[name] }

// Current returns the bundle that a new install gets, or nil. In a tree that is the highest.
func (l *Lineage) Current(target olm.Target) *Member {
	if l.newInstall == nil {
		return l.Members[len(l.Members)-1]
	}
	return l.byName[cmp.Or(l.newInstall(target), &fbc.Bundle{}).Name]
}

// Faults returns what is wrong with the source and with its edges.
func (l *Lineage) Faults() []finding.Problem { return slices.Concat(l.Invalid, l.faults()) }

// Reader reads the lineages of one run. Many goroutines may read bundles with it, but only one may read catalogs.
type Reader struct {
	Registry *image.Client
	Inputs   config.Inputs
	// Bundles names a tree that holds a catalog's bundles. Pull allows pulling those that are neither there nor inlined.
	Bundles string
	Pull    bool
	// Progress may be nil.
	Progress io.Writer
	// CRDs must make outlines.
	CRDs *crd.Cache

	// index holds the bundles of the tree that Bundles names, by package and CSV. unindexed holds those not yet read.
	index     map[[2]string]source.Ref
	unindexed []source.Ref
	// unread holds those that cannot be read, each with its error.
	unread []source.Ref
	// pulled holds a func() (*Contents, error) for each image.
	pulled sync.Map
}

// TargetOf returns the OLM that the flags and the config file choose for a package.
func (r *Reader) TargetOf(pkg string) olm.Target {
	settings, _ := r.Inputs.Resolve(pkg, config.Settings{}) // only the OLM matters here
	return settings.Target()
}

func (r *Reader) contentsOf(b *inspect.Bundle) *Contents {
	plans := plan.OnEveryOLM(b.Snapshot)
	return &Contents{upgrade.NewRelease(plans, b.Shape(), r.CRDs), clash.FootprintOf(b.Snapshot)}
}

// MemberOf returns a bundle as a member. The member keeps the bundle until its contents are first asked for.
func (r *Reader) MemberOf(ref source.Ref, b *inspect.Bundle) *Member {
	m := &Member{Ref: ref, Package: b.Release.Package, Claim: forecast.ClaimOf(b.Snapshot, b.Dir)}
	m.Ref.Files = nil
	m.Contents = sync.OnceValues(func() (*Contents, error) { return r.contentsOf(b), nil })
	for _, v := range b.VersionsInSelectors() {
		m.VersionLike = append(m.VersionLike, v.SelectorValue)
	}
	last := b.Lock.Settings()
	m.variant = [2]string{last.Profile, last.OLM}
	return m
}

// Member reads a bundle.
func (r *Reader) Member(ctx context.Context, ref source.Ref) (*Member, error) {
	b, err := inspect.Open(ctx, ref, r.Registry, r.Inputs)
	if err != nil {
		return nil, err
	}
	return r.MemberOf(ref, b), nil
}

// Members reads some bundles. Each is read again when its contents are first asked for, so a long history that few
// steps need takes little time and memory.
func (r *Reader) Members(ctx context.Context, refs []source.Ref) ([]*Member, error) {
	members, errs := r.membersOf(ctx, refs)
	return members, errors.Join(errs...)
}

// membersOf returns an error, or nil, for each of the bundles.
func (r *Reader) membersOf(ctx context.Context, refs []source.Ref) (out []*Member, errs []error) {
	errs = make([]error, len(refs))
	batch.Run(len(refs), r.Progress, func(i int) *Member {
		m, err := r.Member(ctx, refs[i])
		errs[i] = err
		if err == nil {
			m.Contents = r.onDemand(ctx, refs[i], m.Name())
		}
		return m
	}, func(m *Member) {
		if m != nil {
			out = append(out, m)
		}
	})
	return out, errs
}

func (r *Reader) onDemand(ctx context.Context, ref source.Ref, name string) func() (*Contents, error) {
	return sync.OnceValues(func() (*Contents, error) {
		b, err := inspect.Open(ctx, ref, r.Registry, r.Inputs)
		if err != nil {
			return nil, err
		}
		if b.CSV.Name != name {
			return nil, finding.Errorf(finding.Pos{File: ref.Name}, "correct the entry in the catalog",
				"the bundle of %s holds another CSV, %s", name, b.CSV.Name)
		}
		return r.contentsOf(b), nil
	})
}

// Read returns the packages of a catalog, or those of a tree or a bundle. If packages is not empty, only those count.
func (r *Reader) Read(ctx context.Context, arg string, packages []string) ([]*Lineage, error) {
	refs := source.Find([]string{arg})
	if IsCatalog(refs[0]) {
		_, all, err := r.Catalog(ctx, refs[0].Name, packages)
		return all, err
	}
	members, err := r.Members(ctx, refs)
	var known []string
	members = slices.DeleteFunc(members, func(m *Member) bool {
		known = append(known, m.Package)
		return len(packages) > 0 && !slices.Contains(packages, m.Package)
	})
	for _, name := range packages {
		if err == nil && !slices.Contains(known, name) {
			err = finding.Errorf(finding.Pos{File: arg}, finding.Suggest(name, known), "there is no bundle of the package %q", name)
		}
	}
	return Histories(members), err
}

// IsCatalog reports whether what source.Find could not take for a bundle or a tree is a catalog.
func IsCatalog(ref source.Ref) bool {
	return ref.Err != nil && ref.Name != "" && fbc.IsCatalog(ref.Name)
}
