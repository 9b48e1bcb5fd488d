package check

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/source"
)

// previous is what --previous names.
type previous struct {
	// bundles were named one by one. Each bundle of their package is said to follow them.
	bundles []*lineage.Member
	// lineages are those of trees and catalogs.
	lineages   []*lineage.Lineage
	hasCatalog bool
}

func (r *Request) readPrevious(ctx context.Context) error {
	var errs []error
	for _, arg := range r.Previous {
		refs := source.Find([]string{arg})
		isCatalog := lineage.IsCatalog(refs[0])
		if len(refs) == 1 && !isCatalog && (refs[0].Root == "" || refs[0].Err != nil) {
			m, err := r.reader.Member(ctx, refs[0])
			r.previous.bundles = append(r.previous.bundles, m)
			errs = append(errs, err)
			continue
		}
		all, err := r.reader.Read(ctx, arg, nil)
		if len(refs) == 1 && !isCatalog && err == nil { // a folder with one bundle below it
			r.previous.bundles = append(r.previous.bundles, all[0].Members...)
			continue
		}
		r.previous.lineages = append(r.previous.lineages, all...)
		r.previous.hasCatalog = r.previous.hasCatalog || isCatalog
		errs = append(errs, err)
	}
	return inspect.AsEarlier(errors.Join(errs...))
}

// of returns the earlier states of a package.
func (p previous) of(pkg string) []*lineage.Lineage {
	return slices.DeleteFunc(slices.Clone(p.lineages), func(l *lineage.Lineage) bool { return l.Name != pkg })
}

// members returns the bundles of all trees and catalogs.
func (p previous) members() (out []*lineage.Member) {
	for _, l := range p.lineages {
		out = append(out, l.Members...)
	}
	return out
}

// given returns the bundles that a bundle is said to follow. It is an error if all are of other packages.
func (p previous) given(m *lineage.Member) ([]*lineage.Member, error) {
	own := slices.DeleteFunc(slices.Clone(p.bundles), func(old *lineage.Member) bool { return old.Package != m.Package })
	if len(own) > 0 || len(p.bundles) == 0 || len(p.of(m.Package)) > 0 {
		return own, nil
	}
	return nil, finding.Errorf(finding.Pos{File: "--previous"}, "give an earlier release of the same operator",
		"%s is of the package %q, and %s of %q", p.bundles[0].Ref.Name, p.bundles[0].Package, m.Ref.Name, m.Package)
}

// lacks returns a note if the earlier trees and catalogs have no release of a bundle's package. It may be a new one.
func (p previous) lacks(m *lineage.Member) []finding.Problem {
	isOwn := func(old *lineage.Member) bool { return old.Package == m.Package }
	if len(p.lineages) == 0 || len(p.of(m.Package)) > 0 || slices.ContainsFunc(p.bundles, isOwn) || m.Ref.Root != "" {
		return nil
	}
	return []finding.Problem{finding.UpgradeUnlikely.At(m.Claim.Place(), "none is needed if the package is new",
		"--previous has no release of the package %s, so it gives no upgrade to check", m.Package)}
}

// gone returns a finding for each earlier package that is not among some lineages.
func (p previous) gone(now []*lineage.Lineage, from string) (out []finding.Problem) {
	known := sets.New[string]()
	for _, l := range now {
		known.Insert(l.Name)
	}
	for _, old := range p.lineages {
		if !known.Has(old.Name) {
			known.Insert(old.Name)
			out = append(out, old.Gone(from))
		}
	}
	return out
}

// unlikely returns a note if the user may have named the wrong release, since a catalog has the last word on edges.
func unlikely(from, to *lineage.Member) []finding.Problem {
	if to.Claim.IsBelow(from.Claim.Release) {
		return []finding.Problem{finding.UpgradeUnlikely.At(to.Claim.Place(), "swap the two, unless you mean to go back",
			"%s has a lower version than %s, so this is no upgrade", to.Name(), from.Name())}
	}
	named := to.Claim.Named()
	if !from.Claim.IsBelow(to.Claim.Release) || len(named) == 0 || to.Claim.Follows(from.Claim.Release) {
		return nil
	}
	return []finding.Problem{finding.UpgradeUnlikely.At(to.Claim.Place(),
		"update spec.replaces, unless your catalog has this edge or you mean to span several releases",
		"the CSV follows %s, and not %s", finding.Some(named), from.Name())}
}
