package since

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Package is a package whose bundles, ci.yaml or templates have changed.
type Package struct {
	// Now has no members if the package is gone. Before is nil if the package is new.
	Now, Before *lineage.Lineage
	// Changed holds each new or changed bundle, with what its folder held before, or with nil.
	Changed map[*lineage.Member]*lineage.Member
}

// Predecessor returns what a changed bundle's folder held before, if that is a lower version, or nil. A repository
// with one folder for its bundle has its last release only in git.
func (p *Package) Predecessor(m *lineage.Member) *lineage.Member {
	if was := p.Changed[m]; was != nil && was.Claim.IsBelow(m.Claim.Release) {
		return was
	}
	return nil
}

// Into returns the steps that lead to a member.
func (p *Package) Into(m *lineage.Member) []lineage.Step {
	if was := p.Predecessor(m); was != nil {
		return p.Now.Into(m, was)
	}
	return p.Now.Into(m)
}

func (w *Work) readPackages(ctx context.Context, s *sorted) error {
	changed := s.bundles.Union(s.governed)
	w.onlyGoverned = s.governed.Difference(s.bundles)
	folders := s.packages.Clone()
	for _, bundle := range sets.List(changed) {
		folders.Insert(filepath.Dir(bundle))
		if holdsAnything(bundle) {
			w.Bundles = append(w.Bundles, source.Find([]string{w.shown(bundle)})...)
		}
	}
	exported := sets.List(changed.Union(s.renamed))
	for _, folder := range sets.List(folders) {
		if tree.Within(w.repo.root, folder) {
			exported = append(exported, filepath.Join(folder, forecast.CIFile), filepath.Join(folder, forecast.Templates))
		}
	}
	if err := w.export(ctx, exported...); err != nil {
		return err
	}
	for _, folder := range sets.List(folders) {
		if err := w.readFolder(ctx, folder, changed, s); err != nil {
			return err
		}
	}
	return nil
}

// holdsAnything is false for a bundle that was deleted, even if an empty or an ignored folder has stayed.
func holdsAnything(bundle string) bool {
	entries, _ := os.ReadDir(filepath.Join(bundle, tree.Manifests))
	return len(entries) > 0 || source.BundleAround(tree.Disk{}, bundle) != ""
}

func (w *Work) read(ctx context.Context, name string) (*lineage.Member, error) {
	ref := source.Find([]string{name})[0]
	ref.Root = filepath.Dir(name)
	members, err := w.reader.Members(ctx, []source.Ref{ref})
	if err != nil {
		return nil, err
	}
	return members[0], nil
}

// readFolder adds the packages of one folder that have changed. If its ci.yaml or its templates changed, all have.
func (w *Work) readFolder(ctx context.Context, folder string, changed sets.Set[string], s *sorted) error {
	var now, before []*lineage.Member
	formerOf := map[*lineage.Member]*lineage.Member{}
	for _, bundle := range sets.List(changed) {
		if filepath.Dir(bundle) != folder {
			continue
		}
		m, err := w.read(ctx, w.shown(bundle))
		if err != nil && holdsAnything(bundle) {
			w.Broken = append(w.Broken, err)
		}
		was, err := w.read(ctx, w.former(bundle))
		if m != nil && err != nil && holdsAnything(w.former(bundle)) {
			w.formerUnread.Insert(m)
			w.Unread = append(w.Unread, finding.FormerUnread.At(m.Claim.Place(), "check the upgrade with --previous",
				"the bundle could not be read at %s, so it was not compared with its former self", w.ref))
		}
		if was != nil {
			before = append(before, was)
		}
		if m != nil {
			now = append(now, m)
			formerOf[m] = was
		} else if was != nil && holdsAnything(bundle) { // it is broken, not gone
			now = append(now, was)
		}
	}
	names := sets.New[string]()
	for _, m := range slices.Concat(now, before) {
		names.Insert(m.Package)
	}
	for _, bundle := range sets.List(s.renamed) {
		if filepath.Dir(bundle) != folder {
			continue
		}
		if was, _ := w.read(ctx, w.former(bundle)); was != nil {
			before = append(before, was) // it counts only if its package is among the names
		}
	}
	unchanged, err := w.readUnchanged(ctx, folder, changed, names, s.packages.Has(folder))
	if err != nil {
		return err
	}
	for _, m := range unchanged {
		names.Insert(m.Package)
	}
	for _, name := range sets.List(names) {
		w.addPackage(folder, ofPackage(name, now), ofPackage(name, before), ofPackage(name, unchanged), formerOf)
	}
	return nil
}

func ofPackage(name string, members []*lineage.Member) []*lineage.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m *lineage.Member) bool { return m.Package != name })
}

// readUnchanged reads the other releases of some packages. A note tells of each that cannot be read.
func (w *Work) readUnchanged(
	ctx context.Context, folder string, changed, packages sets.Set[string], all bool,
) ([]*lineage.Member, error) {
	if !tree.Within(w.repo.root, folder) {
		return nil, nil
	}
	var refs []source.Ref
	for _, bundle := range bundlesIn(folder) {
		if !changed.Has(bundle) && (all || lineage.MayBeOf(packages.UnsortedList(), bundle)) {
			refs = append(refs, source.Ref{Name: w.shown(bundle), Root: w.shown(folder)})
		}
	}
	members, err := w.reader.Members(ctx, refs)
	finding.Each(err, func(p *finding.Problem) {
		w.Unread = append(w.Unread, source.PassedOver.At(p.Pos, p.Fix, "passed over as history: %s", p.What))
	})
	return slices.DeleteFunc(members, func(m *lineage.Member) bool { return !all && !packages.Has(m.Package) }), ctx.Err()
}

func (w *Work) addPackage(
	folder string, now, before, unchanged []*lineage.Member, formerOf map[*lineage.Member]*lineage.Member,
) {
	p := &Package{Now: &lineage.Lineage{Source: w.shown(folder)}, Changed: map[*lineage.Member]*lineage.Member{}}
	// A package's only bundle follows its former self, even if its folder was renamed.
	if len(now) == 1 && len(before) == 1 && len(unchanged) == 0 && now[0] != before[0] {
		formerOf[now[0]] = before[0]
	}
	members := slices.Concat(now, unchanged)
	for _, m := range now {
		was, isChanged := formerOf[m]
		if !isChanged {
			continue
		}
		if was != nil && was.Package != m.Package {
			was = nil
		}
		p.Changed[m] = was
		m.Claim.IsNew = was == nil
		if p.Predecessor(m) != nil &&
			!slices.ContainsFunc(members, func(o *lineage.Member) bool { return o.Name() == was.Name() }) {
			members = append(members, was)
		}
	}
	if len(members) > 0 {
		p.Now = lineage.History(w.shown(folder), members)
	}
	if former := slices.Concat(before, unchanged); len(former) > 0 {
		p.Before = lineage.History(w.former(folder), former)
	}
	w.Packages = append(w.Packages, p)
}

// Pairs returns each new or changed bundle with the release before it. For a changed bundle, that is its state at the
// commit. alone holds the bundles that have no earlier release.
func (w *Work) Pairs() (pairs [][2]source.Ref, alone []source.Ref) {
	for _, p := range w.Packages {
		for _, m := range p.Now.Members {
			was, isChanged := p.Changed[m]
			if !isChanged || w.onlyGoverned.Has(tree.RealPath(m.Ref.Name)) {
				continue
			}
			if steps := p.Into(m); was == nil && len(steps) > 0 {
				was = steps[0].From
			}
			if was != nil {
				pairs = append(pairs, [2]source.Ref{was.Ref, m.Ref})
			} else if !w.formerUnread.Has(m) {
				alone = append(alone, m.Ref)
			}
		}
	}
	return pairs, alone
}
