package since

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
)

// sorted holds the changed files by what they belong to. All paths are real.
type sorted struct {
	roots []string
	// bundles holds the folders of those that changed or are gone, and governed those that a changed config governs.
	bundles, governed sets.Set[string]
	// renamed holds the bundles that are gone from beside an argument, which may be their new folder.
	renamed sets.Set[string]
	// packages holds the folders whose ci.yaml or templates changed.
	packages sets.Set[string]
	// catalogs holds changed files, and wholeCatalogs the arguments that a changed config governs.
	catalogs, wholeCatalogs []string
	// strays holds the other changed files. Such a file can still break the catalog around it.
	strays []string
}

func (s *sorted) rootOf(file string) string {
	for _, root := range s.roots {
		if tree.Within(root, file) {
			return root
		}
	}
	return ""
}

func (w *Work) sort(ctx context.Context, roots, changed []string) (*sorted, error) {
	s := &sorted{roots: roots, bundles: sets.New[string](), governed: sets.New[string](), packages: sets.New[string]()}
	s.renamed = sets.New[string]()
	var others []string
	for _, rel := range changed {
		file := filepath.Join(w.repo.root, rel)
		governed := w.governedBy(file, roots)
		for _, ref := range source.Find(governed) {
			if ref.Err == nil {
				s.governed.Insert(tree.RealPath(ref.Name))
			} else if lineage.IsCatalog(ref) {
				s.wholeCatalogs = append(s.wholeCatalogs, ref.Name)
			}
		}
		root := s.rootOf(file)
		switch {
		case len(governed) > 0:
			continue
		case root == "":
			s.addOutside(file)
		case isHidden(root, file):
			w.passOver(file)
		case bundleOf(root, file) != "":
			s.bundles.Insert(bundleOf(root, file))
		case packageOf(file) != "":
			s.packages.Insert(packageOf(file))
		case isOtherClone(file):
			return nil, finding.Errorf(finding.Pos{File: w.shown(file)},
				"check that clone by itself, and give only the other folders here",
				"this folder is another git clone or a submodule, so git cannot say which of its bundles or catalogs changed")
		case tree.IsYAML(file):
			others = append(others, file)
		default:
			s.strays = append(s.strays, file)
		}
	}
	if err := w.export(ctx, others...); err != nil {
		return nil, err
	}
	for _, file := range others {
		if fbc.IsCatalog(file) || fbc.IsCatalog(w.former(file)) {
			s.catalogs = append(s.catalogs, file)
		} else {
			s.strays = append(s.strays, file)
		}
	}
	return s, nil
}

// addOutside takes a changed file that no argument holds.
func (s *sorted) addOutside(file string) {
	bundle := filepath.Dir(filepath.Dir(file))
	isBeside := func(root string) bool {
		return filepath.Dir(root) == filepath.Dir(bundle) && source.BundleAround(tree.Disk{}, root) == root
	}
	if tree.NamedLikeCSV(filepath.Base(file)) && !holdsAnything(bundle) && slices.ContainsFunc(s.roots, isBeside) {
		s.renamed.Insert(bundle)
	}
}

// passOver records a changed file that is of no bundle and no catalog. A CSV gets a note, as in a walk of the tree.
func (w *Work) passOver(file string) {
	w.unrelated = append(w.unrelated, w.shown(file))
	if _, err := os.Stat(file); err == nil && tree.NamedLikeCSV(filepath.Base(file)) {
		w.Unread = append(w.Unread, source.PassedOver.At(finding.Pos{File: w.shown(file)},
			"if it is a bundle's, put it in manifests/, beside metadata/ and outside hidden folders",
			"passed over: this CSV has changed, and is in no bundle"))
	}
}

// isOtherClone reports whether a changed path is a folder with bundles or a catalog. git names a folder only if that
// is a clone of its own.
func isOtherClone(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && (source.Find([]string{path})[0].Err == nil || fbc.IsCatalog(path))
}

// isHidden reports whether a walk of the tree would not reach a file.
func isHidden(root, file string) bool {
	steps := strings.Split(filepath.ToSlash(strings.TrimPrefix(filepath.Dir(file), root)), "/")
	return slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, ".") || step == "vendor" })
}

// governedBy returns the trees that a file governs, if it is or was a config file, or is read by the one in use.
func (w *Work) governedBy(file string, roots []string) (trees []string) {
	isInUse := slices.ContainsFunc(w.reader.Inputs.Files(), func(name string) bool { return tree.RealPath(name) == file })
	if filepath.Base(file) == config.DefaultName && !isInUse {
		for _, root := range roots {
			if tree.Within(filepath.Dir(file), root) {
				trees = append(trees, root)
			} else if tree.Within(root, file) {
				trees = append(trees, filepath.Dir(file))
			}
		}
		return trees
	}
	if isInUse || mayBeExtended(file) {
		return roots
	}
	return nil
}

// mayBeExtended reports whether a file looks like a config file of another name, which any config file may extend.
func mayBeExtended(file string) bool {
	folder := filepath.Base(filepath.Dir(file))
	if !tree.IsYAML(file) || folder == tree.Manifests || folder == tree.Metadata {
		return false
	}
	data, _ := os.ReadFile(file) // whoever extends it reports that it is gone
	if !bytes.Contains(data, []byte("formatVersion")) {
		return false
	}
	_, err := config.Parse(file, data)
	return err == nil
}

// bundleOf returns the folder of the bundle that a file is or was part of, or "".
func bundleOf(root, file string) string {
	for dir := filepath.Dir(file); tree.Within(root, dir); dir = filepath.Dir(dir) {
		if bundle := source.BundleAround(tree.Disk{}, dir); bundle != "" {
			return bundle
		}
		if dir == root {
			break
		}
	}
	// The bundle is gone, or has lost its CSV.
	dir := filepath.Dir(file)
	if folder := filepath.Base(dir); folder == tree.Manifests || folder == tree.Metadata {
		bundle := filepath.Dir(dir)
		_, err := os.Stat(file)
		if err != nil || tree.IsDir(os.DirFS(bundle), tree.Metadata) {
			return bundle
		}
	}
	return ""
}

// packageOf returns the folder of the package whose publishing a file governs, or "".
func packageOf(file string) string {
	dir := filepath.Dir(file)
	if filepath.Base(dir) == forecast.Templates {
		dir = filepath.Dir(dir)
	} else if filepath.Base(file) != forecast.CIFile {
		return ""
	}
	if len(bundlesIn(dir)) == 0 {
		return ""
	}
	return dir
}

// bundlesIn returns the folders of the bundles that are directly in a folder.
func bundlesIn(dir string) (out []string) {
	entries, _ := os.ReadDir(dir) // a package that is gone has none
	for _, e := range entries {
		sub := filepath.Join(dir, e.Name())
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && source.BundleAround(tree.Disk{}, sub) == sub {
			out = append(out, sub)
		}
	}
	return out
}
