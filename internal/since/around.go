package since

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// packagesIn returns the packages of a catalog's part, and none if the part cannot be read. Templates do not count.
func packagesIn(ctx context.Context, part string) sets.Set[string] {
	names := sets.New[string]()
	if c, err := fbc.Open(ctx, part, nil); err == nil {
		for _, p := range c.Packages {
			names.Insert(p.Name)
		}
	}
	return names
}

// partBrokenBy returns the folder that opm reads otherwise because of a file that is no catalog's, or "". opm reads
// every file of a catalog, even a README, unless an .indexignore lists it.
func (w *Work) partBrokenBy(ctx context.Context, root, file string) string {
	dir := filepath.Dir(file)
	part := withIgnores(root, dir)
	changesIgnores := filepath.Base(file) == indexIgnore
	if !tree.Within(root, part) || part == w.repo.root || (!changesIgnores && !hasCatalogFile(dir)) {
		return ""
	}
	if !changesIgnores && len(packagesIn(ctx, part)) > 0 {
		return ""
	}
	if w.export(ctx, part) != nil || len(packagesIn(ctx, w.former(part))) == 0 { // it was no sound catalog
		return ""
	}
	return part
}

func hasCatalogFile(dir string) bool {
	entries, _ := os.ReadDir(dir) // a folder that is gone has none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return tree.IsYAML(e.Name()) && fbc.IsCatalog(filepath.Join(dir, e.Name()))
	})
}

// catalogsAround returns the folders to judge in place of some parts, because a package has moved from one part to
// another, or has come to a part though it has a folder of its own already.
func (w *Work) catalogsAround(ctx context.Context, s *sorted, parts []string) (wider []string) {
	left := map[string][]string{}
	came := map[string][]string{}
	for _, part := range parts {
		if slices.Contains(s.wholeCatalogs, part) {
			continue
		}
		now := packagesIn(ctx, part)
		before := packagesIn(ctx, w.former(part))
		for pkg := range before.Difference(now) {
			left[pkg] = append(left[pkg], part)
		}
		for pkg := range now.Difference(before) {
			came[pkg] = append(came[pkg], part)
		}
	}
	for _, pkg := range sets.List(sets.KeySet(came)) {
		for _, to := range came[pkg] {
			for _, dir := range twoAbove(s.rootOf(to), to) {
				own := filepath.Join(dir, pkg)
				isRepeated := !tree.Within(own, to) && packagesIn(ctx, own).Has(pkg)
				hasMoved := slices.ContainsFunc(left[pkg], func(from string) bool { return tree.Within(dir, from) })
				if dir != w.repo.root && (isRepeated || (hasMoved && isOneCatalog(ctx, dir))) {
					wider = append(wider, withIgnores(s.rootOf(to), dir))
					break
				}
			}
		}
	}
	return wider
}

// twoAbove returns the two folders above a path, as far as they are within a root.
func twoAbove(root, path string) []string {
	above := []string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))}
	return slices.DeleteFunc(above, func(dir string) bool { return !tree.Within(root, dir) })
}

// isOneCatalog is false for a folder of several catalogs, since those repeat their packages.
func isOneCatalog(ctx context.Context, dir string) bool {
	c, err := fbc.Open(ctx, dir, nil)
	return err == nil && !slices.ContainsFunc(c.Packages, func(p *fbc.Package) bool { return p.IsRepeated })
}
