package since

import (
	"context"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// moves tells where the packages come from that are new in a part of a catalog.
type moves struct {
	// wider holds the catalogs within which a package has moved, or has been copied.
	wider []string
	// from holds the former place of each part that has moved with its whole catalog.
	from map[string]string
}

func (w *Work) movesOf(ctx context.Context, s *sorted, parts []string) moves {
	left := map[string][]string{}
	came := map[string][]string{}
	for _, part := range parts {
		now := w.survey(ctx, part).Declared
		before := w.survey(ctx, w.former(part)).Declared
		for pkg := range before.Difference(now) {
			left[pkg] = append(left[pkg], part)
		}
		for pkg := range now.Difference(before) {
			came[pkg] = append(came[pkg], part)
		}
	}
	m := moves{from: map[string]string{}}
	for _, pkg := range sets.List(sets.KeySet(came)) {
		for _, to := range came[pkg] {
			i := slices.IndexFunc(left[pkg], func(from string) bool { return hasMovedWhole(from, to) })
			if i >= 0 && !fbc.IsCatalog(w.former(to)) {
				m.from[to] = left[pkg][i]
				left[pkg] = slices.Delete(left[pkg], i, i+1)
				continue
			}
			dir := filepath.Dir(to)
			if !slices.Contains(w.foldersAbove(s.rootOf(to), to), dir) {
				continue
			}
			own := filepath.Join(dir, pkg)
			isCopied := own != to && w.declaredIn(ctx, own).Has(pkg)
			hasMoved := slices.ContainsFunc(left[pkg], func(from string) bool { return tree.Within(dir, from) })
			if isCopied || (hasMoved && !w.survey(ctx, dir).Repeats) {
				m.wider = append(m.wider, dir)
			}
		}
	}
	return m
}

// hasMovedWhole reports whether nothing is left at a part's former place but, perhaps, its new one.
func hasMovedWhole(from, to string) bool {
	catalog := filepath.Dir(from)
	return !fbc.IsCatalog(from) && (tree.Within(catalog, to) || !fbc.IsCatalog(catalog))
}
