package since

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Catalog is the folder or the file of a catalog that has all documents of a changed file's packages.
type Catalog struct {
	// Now is the part's path. Before is that of its former self. Either may hold nothing.
	Now, Before string
}

// addCatalogsOfBundles takes each catalog file that names a changed bundle of a tree as changed too.
func (w *Work) addCatalogsOfBundles(ctx context.Context, s *sorted, contents string) {
	w.Edited = sets.New[string]()
	for _, p := range w.Packages {
		for m := range p.Changed {
			if tree.Within(contents, tree.RealPath(m.Ref.Name)) {
				w.Edited.Insert(m.Name())
			}
		}
	}
	for _, root := range s.roots {
		holdsOnlyBundles := root == contents && root != w.repo.root
		if len(w.Edited) == 0 || holdsOnlyBundles {
			continue
		}
		for _, rel := range w.repo.filesWith(ctx, sets.List(w.Edited), w.relative(root)) {
			file := filepath.Join(w.repo.root, rel)
			if packageOf(file) == "" && !isHidden(root, file) && fbc.IsCatalog(file) {
				s.catalogs = append(s.catalogs, file)
			}
		}
	}
}

func (w *Work) findCatalogs(ctx context.Context, s *sorted) error {
	// A changed config file has all of a catalog judged anew.
	for _, whole := range sets.List(sets.New(s.wholeCatalogs...)) {
		w.Catalogs = append(w.Catalogs, Catalog{Now: w.shown(whole)})
	}
	parts, err := w.partsOf(ctx, s)
	if err != nil {
		return err
	}
	moved := w.movesOf(ctx, s, parts)
	if err := w.export(ctx, moved.wider...); err != nil {
		return err
	}
	parts = sets.List(sets.New(slices.Concat(parts, moved.wider)...))
	formerPlaces := sets.New(slices.Collect(maps.Values(moved.from))...)
	for _, part := range parts {
		isWithinAnother := slices.ContainsFunc(parts, func(other string) bool {
			return other != part && tree.Within(other, part)
		})
		if !isWithinAnother && !formerPlaces.Has(part) {
			w.Catalogs = append(w.Catalogs, Catalog{w.shown(part), w.former(cmp.Or(moved.from[part], part))})
		}
	}
	return nil
}

// partsOf returns what to judge for each changed file: its folder, or else a catalog's file alone.
func (w *Work) partsOf(ctx context.Context, s *sorted) (parts []string, err error) {
	for _, file := range slices.Concat(s.catalogs, s.strays) {
		holdsFile := func(part string) bool { return tree.Within(part, file) }
		if slices.ContainsFunc(parts, holdsFile) || slices.ContainsFunc(s.wholeCatalogs, holdsFile) {
			continue
		}
		isStray := !slices.Contains(s.catalogs, file)
		folder, err := w.folderOf(ctx, s.rootOf(file), file, isStray)
		switch {
		case err != nil:
			return nil, err
		case folder != "":
			parts = append(parts, folder)
		case isStray:
			w.passOver(file)
		default:
			parts = append(parts, file)
		}
	}
	return parts, w.export(ctx, parts...)
}
