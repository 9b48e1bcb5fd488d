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

// Nothing marks where a catalog starts, and an argument may hold several. So a changed file is judged with the
// nearest folder that declares a package. By opm's convention, such a folder has its package's name, and the folder
// above it is the catalog.

const indexIgnore = ".indexignore"

// mostLevels is how far above a file its package's folder may be, as in lamp/bundles/1.0.0/bundle.yaml.
const mostLevels = 3

// folderOf returns the exported folder that opm reads together with a changed file, or "". opm reads every file of a
// catalog, even a README, unless an .indexignore lists that file.
func (w *Work) folderOf(ctx context.Context, root, file string, isStray bool) (string, error) {
	// By opm's convention, a package's folder and the catalog above it can hold no second catalog.
	dir, isConventional := w.nearestFolder(ctx, root, file, isStray)
	if dir == "" {
		return "", nil
	}
	above := filepath.Dir(dir)
	if tree.Within(root, above) && hasIgnore(above) && (isConventional || w.hasPackageFolder(ctx, above)) {
		dir = above
		isConventional = true
	}
	if err := w.export(ctx, dir); err != nil {
		return "", err
	}
	before := w.survey(ctx, w.former(dir))
	now := w.survey(ctx, dir)
	wasOneCatalog := before.IsReadable && !before.Repeats
	if !fbc.IsCatalog(w.former(dir)) { // the folder is new
		wasOneCatalog = isConventional || now.IsReadable
	}
	if !wasOneCatalog || (now.Repeats && !isConventional) || now.HasTemplates {
		return "", nil
	}
	return dir, nil
}

// nearestFolder returns the folder of a file's package, or else that of its catalog, or "". A file that is not a
// catalog's counts only within a package's folder, or directly in a catalog.
func (w *Work) nearestFolder(ctx context.Context, root, file string, isStray bool) (_ string, isPackage bool) {
	for level, dir := range w.foldersAbove(root, file) {
		declared := w.declaredIn(ctx, dir).Union(w.declaredIn(ctx, w.former(dir)))
		switch {
		case declared.Has(filepath.Base(dir)):
			return dir, true
		case isStray && level > 0:
			continue
		case len(declared) > 0 || filepath.Base(file) == indexIgnore || w.hasPackageFolder(ctx, dir):
			return dir, false
		}
	}
	return "", false
}

// foldersAbove returns those within a root that can be a catalog or part of one, the nearest first.
func (w *Work) foldersAbove(root, path string) (out []string) {
	for dir := filepath.Dir(path); tree.Within(root, dir) && len(out) < mostLevels; dir = filepath.Dir(dir) {
		if dir == w.repo.root && !hasIgnore(dir) { // opm would read .git
			break
		}
		out = append(out, dir)
	}
	return out
}

func hasIgnore(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, indexIgnore))
	return err == nil
}

// survey reads a folder or a file only once. A former folder must be exported first.
func (w *Work) survey(ctx context.Context, path string) fbc.Outline {
	outline, isKnown := w.outlines[path]
	if !isKnown {
		outline = fbc.Survey(ctx, path)
		w.outlines[path] = outline
	}
	return outline
}

// declaredIn returns the packages that the files directly in a folder declare.
func (w *Work) declaredIn(ctx context.Context, dir string) sets.Set[string] {
	declared := sets.New[string]()
	entries, _ := os.ReadDir(dir) // a folder that is gone has none
	for _, e := range entries {
		if file := filepath.Join(dir, e.Name()); !e.IsDir() && tree.IsYAML(file) && fbc.IsCatalog(file) {
			declared = declared.Union(w.survey(ctx, file).Declared)
		}
	}
	return declared
}

func (w *Work) hasPackageFolder(ctx context.Context, dir string) bool {
	entries, _ := os.ReadDir(dir) // a folder that is gone has none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.IsDir() && w.declaredIn(ctx, filepath.Join(dir, e.Name())).Has(e.Name())
	})
}
