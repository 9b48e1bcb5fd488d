package history

import (
	"cmp"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// TreePackages returns the packages of the state's bundles, each with its earlier states. It leaves out those that
// before, which may be nil, has too with the same files.
func (s *State) TreePackages(before *State) (out []*Package) {
	if before == nil {
		out = s.treePackages(nil)
		for _, p := range out {
			p.linkPrevious()
		}
		if len(out) > 0 && out[0].IsWhole() {
			out = append(out, s.goneFromPrevious(out, out[0].Members[0].Ref.Root)...)
		}
		return out
	}
	touched := s.touchedPackages(before).Union(before.touchedPackages(s))
	if len(touched) == 0 {
		return nil
	}
	s.unchanged.addPackages(sets.List(touched))
	for _, r := range s.Changed(before) {
		if r.Claim != nil {
			r.Claim.IsNew = before.At(r.Ref.Name) == nil
		}
	}
	earlier := before.treePackages(sets.List(touched))
	now := s.packagesOf(s.withBrokenAsBefore(s.releasesOf(sets.List(touched)), before), sets.List(touched))
	for _, p := range now {
		p.linkBase(counterpart(p, earlier))
		p.linkPrevious()
		if p.Base == nil || p.Base.digest != p.digest {
			out = append(out, p)
		}
	}
	for _, old := range earlier {
		old.linkPrevious()
		isOfName := func(p *Package) bool { return p.Name == old.Name }
		if !slices.ContainsFunc(now, isOfName) && !slices.ContainsFunc(out, isOfName) {
			out = append(out, s.gone(old, old.Source))
		}
	}
	return out
}

// touchedPackages names those with a bundle that another state lacks, or publishes by other files.
func (s *State) touchedPackages(other *State) sets.Set[string] {
	isSame := map[string]bool{}
	touched := slices.DeleteFunc(slices.Clone(s.Bundles), func(r *Release) bool {
		folder := r.folder()
		if _, isKnown := isSame[folder]; !isKnown {
			isSame[folder] = s.publishing(folder) == other.publishing(folder)
		}
		return other.At(r.Ref.Name) == r && isSame[folder]
	})
	s.read(touched)
	names := sets.New[string]()
	for _, r := range touched {
		if r.Claim != nil {
			names.Insert(r.Package)
		}
	}
	return names
}

// publishing returns the digest of the files that say how the bundles in a folder are published.
func (s *State) publishing(folder string) tree.Digest {
	return s.disk.Digest(filepath.Join(folder, catalog.CIFile), filepath.Join(folder, catalog.Templates))
}

// withBrokenAsBefore keeps a release in its package while its bundle cannot be read: it is broken, not gone.
func (s *State) withBrokenAsBefore(releases []*Release, before *State) []*Release {
	for i, r := range releases {
		if was := before.At(r.Ref.Name); r.Claim == nil && was != nil {
			was.Read()
			releases[i] = was
		}
	}
	return releases
}

// releasesOf reads the bundles that may be of some packages, or all.
func (s *State) releasesOf(packages []string) []*Release {
	releases := slices.DeleteFunc(slices.Concat(s.Bundles, s.neighbours), func(r *Release) bool {
		return packages != nil && !r.mayBeOf(packages)
	})
	s.read(releases)
	return releases
}

func (s *State) treePackages(names []string) []*Package {
	return s.packagesOf(s.releasesOf(names), names)
}

// packagesOf sorts releases into packages. If a package has several copies of a release, then the copies that were
// made for another profile or OLM, or that are in another folder, are a history of their own.
func (s *State) packagesOf(releases []*Release, names []string) (out []*Package) {
	type history struct {
		pkg, folder string
		variant
	}
	var unreadable []*Release
	releases = slices.DeleteFunc(releases, func(r *Release) bool {
		if r.Claim == nil && r.folder() != "" {
			unreadable = append(unreadable, r)
		}
		return r.Claim == nil || (names != nil && !slices.Contains(names, r.Package))
	})
	slices.SortStableFunc(releases, func(a, b *Release) int { return cmp.Compare(a.Ref.Name, b.Ref.Name) })
	seen := sets.New[[2]string]()
	hasCopies := sets.New[string]()
	for _, r := range releases {
		if seen.Has([2]string{r.Package, r.Name()}) {
			hasCopies.Insert(r.Package)
		}
		seen.Insert([2]string{r.Package, r.Name()})
	}
	var order []history
	groups := map[history][]*Release{}
	for _, r := range releases {
		h := history{pkg: r.Package}
		if hasCopies.Has(r.Package) {
			h = history{r.Package, r.folder(), r.variant}
		}
		if groups[h] == nil {
			order = append(order, h)
		}
		groups[h] = append(groups[h], r)
	}
	for _, h := range order {
		p := s.treePackage(groups[h])
		p.unreadable = slices.DeleteFunc(slices.Clone(unreadable), func(r *Release) bool {
			return r.folder() != p.Source || !r.mayBeOf([]string{p.Name})
		})
		out = append(out, p)
	}
	return out
}

func (s *State) treePackage(releases []*Release) *Package {
	folder := s.packageFolder(releases)
	p := s.newPackage(nil, folder)
	p.Members = slices.SortedStableFunc(slices.Values(releases), byVersion)
	p.digest = s.publishing(folder)
	var claims []*catalog.Claim
	for _, r := range p.Members {
		p.digest = tree.DigestOf(p.digest, r.Ref.Name, r.Digest())
		if p.byName[r.Name()] == nil {
			p.byName[r.Name()] = r
			claims = append(claims, r.Claim)
		}
	}
	if s.reader.isAlone && releases[0].Ref.Root == "" { // a bundle that was named alone has no graph
		folder = ""
	}
	p.Tree = catalog.TreeOf(releases[0].Package, s.disk, folder, claims)
	p.Package = p.Tree.Package
	p.Invalid = p.Tree.Invalid
	p.Checks = p.Latest().Checks
	p.Target = p.Latest().Target
	return p
}

// packageFolder returns the first folder that has a ci.yaml, or else the first.
func (s *State) packageFolder(releases []*Release) string {
	for _, r := range releases {
		if r.folder() != "" && s.disk.Exists(filepath.Join(r.folder(), catalog.CIFile)) {
			return r.folder()
		}
	}
	return releases[0].folder()
}

// counterpart returns the earlier history that shares a bundle's folder with a package, or else one of its name.
func counterpart(p *Package, earlier []*Package) (found *Package) {
	paths := sets.New[string]()
	for _, r := range p.Members {
		paths.Insert(r.Ref.Name)
	}
	for _, old := range earlier {
		if old.Name != p.Name {
			continue
		}
		if slices.ContainsFunc(old.Members, func(r *Release) bool { return paths.Has(r.Ref.Name) }) {
			return old
		}
		if found == nil || old.Latest().variant == p.Latest().variant {
			found = old
		}
	}
	return found
}

func (p *Package) linkBase(base *Package) {
	p.Base = base
	// What one folder for all releases held at a commit is no graph that was ever published.
	if base != nil && (base.Catalog != nil || slices.ContainsFunc(base.Members, (*Release).HasOwnFolder)) {
		p.Earlier = append(p.Earlier, base)
	}
}

// latestReleases goes by the names of the folders, since it takes too long to read every release of every package.
func (s *State) latestReleases() []*Release {
	s.unchanged.addLatest()
	var dirs []string
	for _, r := range s.Bundles {
		dirs = append(dirs, r.Ref.Name)
	}
	latest := latestOf(dirs)
	return slices.DeleteFunc(slices.Clone(s.Bundles), func(r *Release) bool { return !latest.Has(r.Ref.Name) })
}
