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
	// Cluster is nil unless the API server is to be asked too.
	Cluster *Cluster
	// Progress may be nil.
	Progress io.Writer

	crds crd.Cache
	// isAlone is set if the run has one bundle, and nothing to compare it with.
	isAlone bool
	// releases lets two states share a release that is the same in both.
	releases map[releaseKey]*Release
	// previous holds the state of each such argument, and of each commit.
	previous     map[string]*State
	repositories map[string]*git.Repository
	// pulled holds a func() (*Contents, error) for each image.
	pulled sync.Map
	// lineMaps holds a rewrite.LineMap for each file on disk that is judged as it will be published.
	lineMaps sync.Map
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
	// UnmatchedGlob is one that should name the release before, and matches no earlier tag.
	UnmatchedGlob string

	// inputsThen returns the inputs with the config files of the state's own commit.
	inputsThen func() config.Inputs

	ctx    context.Context
	reader *Reader
	disk   tree.Disk
	args   []string
	// neighbours are beside a bundle that is named alone. They count as its history, and are not judged.
	neighbours []*Release
	// contents returns the bundles in the tree that Reader.Bundles names, as far as they may be of some packages.
	contents func(packages []string) []*Release
	byPath   map[string]*Release
	// catalogs holds each catalog that has been read whole, or as far as Reader.Packages says.
	catalogs map[string]*catalog.Catalog
	// isPrevious is set if --previous names the state. packages then holds all that it has, once they are needed.
	isPrevious bool
	packages   []*Package
	// before is the state that this one is compared with, and unchanged what both have alike. Each may be nil.
	before    *State
	unchanged *unchanged
	// repository and commit are set if git has the releases that came before.
	repository *git.Repository
	commit     string
	// ownTags holds the tags that mark these very files. It is nil until a glob needs it.
	ownTags sets.Set[string]
}

func (r *Reader) newState(ctx context.Context, in config.Inputs, disk tree.Disk, args []string) *State {
	if r.releases == nil {
		r.releases = map[releaseKey]*Release{}
		r.previous = map[string]*State{}
		r.repositories = map[string]*git.Repository{}
		r.crds.Outlines = true
	}
	s := &State{Inputs: in, ctx: ctx, reader: r, disk: disk, args: args}
	s.inputsThen = func() config.Inputs { return s.Inputs }
	s.byPath = map[string]*Release{}
	s.catalogs = map[string]*catalog.Catalog{}
	return s
}

// Open returns the state that some arguments name.
func (r *Reader) Open(ctx context.Context, in config.Inputs, args []string) (*State, error) {
	s := r.newState(ctx, in, tree.Disk{}, args)
	s.find()
	if err := errors.Join(s.findContents(), s.openPrevious()); err != nil {
		return nil, err
	}
	r.isAlone = len(s.Bundles)+2*len(s.Catalogs) <= 1 && !s.hasPrevious()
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
func (s *State) Path() string { return pathOf(s.args[0]) }

func pathOf(arg string) string { return filepath.Clean(strings.TrimSuffix(arg, "...")) }

// Progress returns where to show it, or nil.
func (s *State) Progress() io.Writer { return s.reader.Progress }

// At returns the bundle at a path, or nil. A nil state has none.
func (s *State) At(path string) *Release {
	if s == nil {
		return nil
	}
	return s.byPath[path]
}

// add returns the release of a bundle: the one that the run has already, if nothing that is read for it differs.
func (s *State) add(ref source.Ref) *Release {
	if known := s.byPath[ref.Name]; known != nil {
		return known
	}
	r := s.newRelease(ref)
	if s.disk.View != nil && !s.isPrevious {
		r.Config = s.configDigestFor(ref.Name)
		key := releaseKey{ref.Name, r.Digest()}
		if s.reader.releases[key] == nil {
			s.reader.releases[key] = r
		}
		r = s.reader.releases[key]
	}
	s.byPath[ref.Name] = r
	return r
}

// configDigestFor returns that of the config files that govern a folder. Those of "" govern the run.
func (s *State) configDigestFor(dir string) tree.Digest {
	given, _ := s.Inputs.For(dir) // reading a bundle reports that
	return s.disk.Digest(given.Files()...)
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
