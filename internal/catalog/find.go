package catalog

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

const indexIgnore = ".indexignore"

// IsCatalog reports whether a file, or any file below a folder, is that of a catalog or a template. opm reads files of
// any name. The catalog need not be valid.
func IsCatalog(disk tree.Disk, name string) bool {
	isOfCatalog := func(file string) bool { return namesSchema(disk, file, documentSchema) }
	return slices.ContainsFunc(filesBelow(disk, name), isOfCatalog)
}

func filesBelow(disk tree.Disk, name string) (files []string) {
	if !disk.IsDir(name) {
		return []string{name}
	}
	_ = fs.WalkDir(disk.Dir(name), ".", func(file string, e fs.DirEntry, err error) error { // opm's reader reports it
		switch {
		case err == nil && e.Name() == ".git":
			return fs.SkipDir
		case err == nil && !e.IsDir():
			files = append(files, filepath.Join(name, file))
		}
		return nil
	})
	return files
}

// IsRepositoryRoot reports whether a folder is the top of a git clone. opm would read .git there, so it is a catalog
// only with an .indexignore.
func IsRepositoryRoot(disk tree.Disk, dir string) bool {
	return tree.Disk{}.Exists(filepath.Join(dir, ".git")) && !disk.Exists(filepath.Join(dir, indexIgnore))
}

var openShiftVersion = regexp.MustCompile(`^v4\.\d+$`)

// HasOneForEachOpenShift reports whether a folder holds several, each named after a version of OpenShift. The public
// repositories keep their catalogs so.
func HasOneForEachOpenShift(disk tree.Disk, dir string) bool {
	folders := Search{Disk: disk}.foldersIn(dir)
	isOther := func(folder string) bool { return !openShiftVersion.MatchString(filepath.Base(folder)) }
	return len(folders) > 1 && !slices.ContainsFunc(folders, isOther)
}

// Search finds the catalogs in a folder that may hold other things too. Nothing marks where a catalog starts. By opm's
// convention a package's folder has the package's name, and the folder above that is the catalog.
type Search struct {
	Disk tree.Disk
	// Bundles holds the folders of bundles, and Trees all folders above those. Neither is a catalog.
	Bundles, Trees sets.Set[string]
	// Skips keeps the search out of a folder that is no part of a catalog. It may be nil.
	Skips func(dir string) bool
}

// In returns the catalogs and templates at or below a path that the user has named.
func (s Search) In(name string) []string {
	switch {
	case !s.Disk.IsDir(name):
		return slices.DeleteFunc([]string{name}, func(file string) bool { return !IsCatalog(s.Disk, file) })
	case s.isMixed(name) || s.isConventional(name) || slices.ContainsFunc(s.foldersIn(name), s.hasPackageFolder):
		return s.below(name)
	case s.repeatsAPackage(filesBelow(s.Disk, name)):
		return s.below(name)
	case IsCatalog(s.Disk, name):
		return []string{name}
	}
	return nil
}

func (s Search) below(dir string) []string {
	files := s.yamlFilesIn(dir)
	own := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !IsCatalog(s.Disk, file) })
	isTemplate := func(file string) bool { return IsTemplate(s.Disk, file) }
	holdsNothingElse := len(own) > 0 && len(own) == len(files) && !slices.ContainsFunc(own, isTemplate)
	if !s.isMixed(dir) && (s.isConventional(dir) || (holdsNothingElse && !s.repeatsAPackage(own))) {
		return []string{dir}
	}
	for _, sub := range s.foldersIn(dir) {
		isOfPackage := s.Trees.Has(dir) && filepath.Base(sub) == Templates // the package's graph has those
		isSkipped := s.Skips != nil && s.Skips(sub)
		if !s.Bundles.Has(sub) && !isOfPackage && !isSkipped {
			own = append(own, s.below(sub)...)
		}
	}
	return own
}

func (s Search) isMixed(dir string) bool { return s.Trees.Has(dir) || IsRepositoryRoot(s.Disk, dir) }

func (s Search) isConventional(dir string) bool {
	return s.isPackageFolder(dir) || s.hasPackageFolder(dir)
}

func (s Search) hasPackageFolder(dir string) bool {
	return !s.Trees.Has(dir) && slices.ContainsFunc(s.foldersIn(dir), s.isPackageFolder)
}

func (s Search) isPackageFolder(dir string) bool {
	return slices.ContainsFunc(s.yamlFilesIn(dir), func(file string) bool {
		return slices.Contains(declaredIn(s.Disk, file), filepath.Base(dir))
	})
}

func (s Search) repeatsAPackage(files []string) bool {
	if len(files) < 2 {
		return false
	}
	declared := sets.New[string]()
	for _, file := range files {
		own := declaredIn(s.Disk, file)
		if declared.HasAny(own...) {
			return true
		}
		declared.Insert(own...)
	}
	return false
}

// foldersIn leaves out those that a walk for bundles does.
func (s Search) foldersIn(dir string) []string {
	return s.list(dir, func(e fs.DirEntry) bool {
		return e.IsDir() && !strings.HasPrefix(e.Name(), ".") && e.Name() != "vendor"
	})
}

func (s Search) yamlFilesIn(dir string) []string {
	return s.list(dir, func(e fs.DirEntry) bool { return !e.IsDir() && tree.IsYAML(e.Name()) })
}

func (s Search) list(dir string, keep func(fs.DirEntry) bool) (names []string) {
	entries, _ := s.Disk.ReadDir(dir) // the walk for bundles reports that
	for _, e := range entries {
		if keep(e) {
			names = append(names, filepath.Join(dir, e.Name()))
		}
	}
	return names
}
