// Package history holds what is judged: a State with its bundles and catalogs, their packages and releases, and the
// steps between those. Folders, images, catalogs, templates and git commits are only ways to fill a State.
package history

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Reader fills the states of one run. Close it after the run.
type Reader struct {
	Registry *image.Client
	// Bundles names a tree that holds a catalog's bundles. Pull allows pulling those that are neither there nor inlined.
	Bundles string
	Pull    bool
	// Packages narrows a catalog.
	Packages []string
	// Previous names what clusters run: bundles, trees, catalogs, or git:REF.
	Previous []string
	// Progress may be nil.
	Progress io.Writer

	crds crd.Cache
	// releases lets two states share a release that is the same in both.
	releases map[releaseKey]*Release
	// previous holds the state of each such argument, and of each commit.
	previous     map[string]*State
	repositories map[string]*git.Repository
	// pulled holds a func() (*Contents, error) for each image.
	pulled sync.Map
}

type releaseKey struct {
	name   string
	digest tree.Digest
}

// State is all that some arguments name, at one time.
type State struct {
	// Name is the ref or the tag that the files are from. It is empty for the run's own files.
	Name   string
	Inputs config.Inputs
	// Bundles and Catalogs are what the arguments name. The catalogs are folders and files.
	Bundles  []*Release
	Catalogs []string
	// PassedOver tells of what looks like one of those, and is not taken.
	PassedOver []finding.Problem
	// Excluded holds the paths that the config file leaves out.
	Excluded []string

	ctx    context.Context
	reader *Reader
	disk   tree.Disk
	args   []string
	// neighbours are beside a bundle that is named alone. They count as its history, and are not judged.
	neighbours []*Release
	// contents holds the bundles of the tree that Reader.Bundles names.
	contents []*Release
	byPath   map[string]*Release
	// catalogs holds each catalog that has been read whole, or as far as Reader.Packages says.
	catalogs map[string]*catalog.Catalog
	// isPrevious is set if --previous names the state. packages then holds all that it has, once they are needed.
	isPrevious bool
	packages   []*Package
	// before is the state that this one is compared with, or nil.
	before *State
	// repository and commit are set if git has the releases that came before.
	repository *git.Repository
	commit     string
}

func (r *Reader) newState(ctx context.Context, in config.Inputs, disk tree.Disk, args []string) *State {
	if r.releases == nil {
		r.releases = map[releaseKey]*Release{}
		r.previous = map[string]*State{}
		r.repositories = map[string]*git.Repository{}
		r.crds.Outlines = true
	}
	s := &State{Inputs: in, ctx: ctx, reader: r, disk: disk, args: args}
	s.byPath = map[string]*Release{}
	s.catalogs = map[string]*catalog.Catalog{}
	return s
}

// Open returns the state that some arguments name.
func (r *Reader) Open(ctx context.Context, in config.Inputs, args []string) (*State, error) {
	s := r.newState(ctx, in, tree.Disk{}, args)
	s.find(args)
	if err := errors.Join(s.findContents(), s.openPrevious()); err != nil {
		return nil, err
	}
	// Only upgrades need the outlines of CRDs, which take time.
	r.crds.Outlines = len(s.Bundles)+2*len(s.Catalogs) > 1 || s.hasPrevious()
	return s, nil
}

// Close ends the calls of git. It returns what has kept a commit from being read whole.
func (r *Reader) Close() (err error) {
	for _, repository := range r.repositories {
		err = errors.Join(err, repository.Close())
	}
	return err
}

// Checks returns those of the flags and of the run's config file.
func (s *State) Checks() config.Check { return s.Inputs.Check(config.Settings{}) }

// Path names the state as a whole, by its first argument.
func (s *State) Path() string { return filepath.Clean(strings.TrimSuffix(s.args[0], "...")) }

// Progress returns where to show it, or nil.
func (s *State) Progress() io.Writer { return s.reader.Progress }

// At returns the bundle at a path, or nil. A nil state has none.
func (s *State) At(path string) *Release {
	if s == nil {
		return nil
	}
	return s.byPath[path]
}

// find adds the bundles and the catalogs that some arguments name.
func (s *State) find(args []string) {
	var catalogs []string
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		found, isAll := s.catalogsIn(arg)
		catalogs = append(catalogs, found...)
		return isAll
	})
	excludes := func(name string) bool { return !s.isPrevious && s.Checks().Excludes(name) }
	for _, ref := range source.FindOn(s.disk, args...) {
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
func (s *State) catalogsIn(arg string) (found []string, isAll bool) {
	path, isPattern := strings.CutSuffix(arg, "...")
	path = filepath.Clean(path)
	isView := s.disk.View != nil
	if _, err := s.disk.Stat(path); err != nil || arg == "" {
		return nil, isView // one of two commits may lack it
	}
	search := catalog.Search{Disk: s.disk, Bundles: sets.New[string](), Trees: sets.New[string]()}
	refs := source.FindOn(s.disk, arg)
	if refs[0].Err == nil && refs[0].Root == "" {
		return nil, false
	}
	for _, ref := range refs {
		if ref.Err == nil {
			search.Bundles.Insert(ref.Name)
			for dir := ref.Name; dir != path && dir != filepath.Dir(dir); search.Trees.Insert(dir) {
				dir = filepath.Dir(dir)
			}
		}
	}
	hasBundles := len(search.Bundles) > 0
	if !hasBundles && !isPattern && !isView && !catalog.IsRepositoryRoot(s.disk, path) {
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

// add returns the release of a bundle: the one that the run has already, if nothing that is read for it differs.
func (s *State) add(ref source.Ref) *Release {
	if known := s.byPath[ref.Name]; known != nil {
		return known
	}
	r := s.newRelease(ref)
	if s.disk.View != nil && !s.isPrevious {
		given, _ := s.Inputs.For(ref.Name) // reading the bundle reports that
		r.Config = s.disk.Digest(given.Files()...)
		key := releaseKey{ref.Name, r.Digest()}
		if s.reader.releases[key] == nil {
			s.reader.releases[key] = r
		}
		r = s.reader.releases[key]
	}
	s.byPath[ref.Name] = r
	return r
}

// read reads some releases, several at a time.
func (s *State) read(releases []*Release) {
	batch.Run(len(releases), s.reader.Progress, func(i int) *Release {
		releases[i].Read()
		return releases[i]
	}, func(*Release) {})
}

// Changed returns the bundles that an earlier state, which may be nil, does not have with the same files and config.
func (s *State) Changed(before *State) []*Release { return changed(s.Bundles, before) }

func changed(releases []*Release, before *State) []*Release {
	return slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return before.At(r.Ref.Name) == r })
}
