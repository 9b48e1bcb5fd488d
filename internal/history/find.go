package history

import (
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/source"
)

// find adds the bundles and the catalogs that the arguments name.
func (s *State) find() {
	var bundles []source.Ref
	var catalogs []string
	for _, arg := range s.args {
		refs := source.Search{Disk: s.disk, Skips: s.unchanged.skips}.In(arg)
		found, isAll := s.catalogsIn(arg, refs)
		catalogs = append(catalogs, found...)
		if !isAll {
			bundles = append(bundles, refs...)
		}
	}
	if len(s.args) > 1 {
		bundles = source.Unique(bundles)
	}
	excludes := func(name string) bool { return !s.isPrevious && s.Checks().Excludes(name) }
	for _, ref := range bundles {
		s.PassedOver = append(s.PassedOver, slices.DeleteFunc(ref.PassedOver, func(p finding.Problem) bool {
			return excludes(p.Pos.File)
		})...)
		if !ref.IsImage && excludes(ref.Name) {
			s.Excluded = append(s.Excluded, ref.Name)
		} else {
			s.Bundles = append(s.Bundles, s.add(ref))
		}
	}
	for _, name := range catalogs {
		if excludes(name) {
			s.Excluded = append(s.Excluded, name)
		} else if !slices.Contains(s.Catalogs, name) {
			s.Catalogs = append(s.Catalogs, name)
		}
	}
}

// catalogsIn returns the catalogs at or below an argument. isAll is set if the argument holds nothing else to judge.
func (s *State) catalogsIn(arg string, refs []source.Ref) (found []string, isAll bool) {
	path, isPattern := strings.CutSuffix(arg, "...")
	path = filepath.Clean(path)
	isView := s.disk.View != nil
	if _, err := s.disk.Stat(path); err != nil || arg == "" {
		return nil, isView // one of two commits may lack it
	}
	search := catalog.Search{Disk: s.disk, Bundles: sets.New[string](), Trees: sets.New[string]()}
	if refs[0].Err == nil && refs[0].Root == "" {
		return nil, false
	}
	if s.reader.Bundles == "" { // otherwise a catalog changes with its bundles
		search.Skips = s.unchanged.skips
	}
	dirs := s.unchanged.foldersIn(path)
	for _, ref := range refs {
		if ref.Err == nil {
			dirs = append(dirs, ref.Name)
		}
	}
	for _, dir := range dirs {
		search.Bundles.Insert(dir)
		for ; dir != path && dir != filepath.Dir(dir); search.Trees.Insert(dir) {
			dir = filepath.Dir(dir)
		}
	}
	hasBundles := refs[0].Err == nil || len(refs) > 1
	holdsSeveral := catalog.IsRepositoryRoot(s.disk, path) || catalog.HasOneForEachOpenShift(s.disk, path)
	if !hasBundles && !isPattern && !isView && !holdsSeveral {
		if (len(s.reader.Packages) > 0 && !s.isPrevious) || catalog.IsCatalog(s.disk, path) { // as opm reads it
			return []string{path}, true
		}
		return nil, false
	}
	if search.Bundles.Has(path) {
		search.Trees.Insert(path)
	}
	found = slices.DeleteFunc(search.In(path), func(name string) bool {
		// Under --since, only a changed template is read.
		isPassedOver := !isView && name != path && !s.disk.IsDir(name) && catalog.IsTemplate(s.disk, name)
		if isPassedOver {
			s.PassedOver = append(s.PassedOver, source.PassedOver.At(finding.Pos{File: name},
				"name it as an argument, if you mean it", "passed over: the images of this template would have to be pulled"))
		}
		return isPassedOver
	})
	if !hasBundles && (isView || len(found) > 0) {
		finding.Each(refs[0].Err, func(p *finding.Problem) {
			if p.Check != nil {
				s.PassedOver = append(s.PassedOver, *p)
			}
		})
		return found, true
	}
	return found, false
}
