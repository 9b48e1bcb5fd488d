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

// Catalog is the smallest folder or file of a catalog that has all documents of a changed file's packages.
type Catalog struct {
	// Now is the part's path. Before is that of its former self. Either may hold nothing.
	Now, Before string
}

const indexIgnore = ".indexignore"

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
		if len(w.Edited) == 0 || tree.Within(contents, root) {
			continue
		}
		for _, rel := range w.repo.filesWith(ctx, sets.List(w.Edited), w.relative(root)) {
			file := filepath.Join(w.repo.root, rel)
			if !tree.Within(contents, file) && !isHidden(root, file) && fbc.IsCatalog(file) {
				s.catalogs = append(s.catalogs, file)
			}
		}
	}
}

func (w *Work) findCatalogs(ctx context.Context, s *sorted) error {
	parts := sets.New(s.wholeCatalogs...)
	isKnown := func(file string) bool {
		return slices.ContainsFunc(parts.UnsortedList(), func(part string) bool { return tree.Within(part, file) })
	}
	for _, file := range s.catalogs {
		if isKnown(file) {
			continue
		}
		part, err := w.partOf(ctx, s.rootOf(file), file)
		if err != nil {
			return err
		}
		parts.Insert(part)
	}
	for _, file := range s.strays {
		if isKnown(file) {
			continue
		}
		if part := w.partBrokenBy(ctx, s.rootOf(file), file); part != "" {
			parts.Insert(part)
		} else {
			w.passOver(file)
		}
	}
	wider := w.catalogsAround(ctx, s, sets.List(parts))
	if err := w.export(ctx, wider...); err != nil {
		return err
	}
	parts.Insert(wider...)

	for _, part := range sets.List(parts) {
		isWithinAnother := slices.ContainsFunc(parts.UnsortedList(), func(other string) bool {
			return other != part && tree.Within(other, part)
		})
		switch {
		case slices.Contains(s.wholeCatalogs, part): // a changed config file has all of it judged anew
			w.Catalogs = append(w.Catalogs, Catalog{Now: w.shown(part)})
		case !isWithinAnother:
			w.Catalogs = append(w.Catalogs, Catalog{w.shown(part), w.former(part)})
		}
	}
	return nil
}

// partOf tries the file alone, then its folder, then the folder above, as a package may be spread over those.
func (w *Work) partOf(ctx context.Context, root, file string) (string, error) {
	dir := withIgnores(root, filepath.Dir(file))
	for _, part := range []string{file, dir, filepath.Dir(dir)} {
		if !tree.Within(root, part) {
			break
		}
		if err := w.export(ctx, part); err != nil {
			return "", err
		}
		if isWhole(ctx, part, part == file) && isWhole(ctx, w.former(part), part == file) {
			return part, nil
		}
	}
	if tree.Within(root, dir) && dir != w.repo.root {
		return dir, nil
	}
	return file, nil
}

// withIgnores returns the highest folder whose .indexignore holds for a folder, or else that folder itself.
func withIgnores(root, dir string) string {
	top := dir
	for ; tree.Within(root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, indexIgnore)); err == nil {
			top = dir
		}
	}
	return top
}

// isWhole reports whether a part declares all of its packages, or holds no catalog. One file must also lack nothing.
func isWhole(ctx context.Context, part string, isFile bool) bool {
	if !fbc.IsCatalog(part) {
		return true
	}
	c, err := fbc.Open(ctx, part, nil)
	return err == nil && !slices.ContainsFunc(c.Packages, func(p *fbc.Package) bool {
		return !p.IsDeclared || (isFile && len(p.Invalid) > 0)
	})
}
