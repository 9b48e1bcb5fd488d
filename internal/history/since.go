package history

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
)

// OpenSince returns the state of some arguments in the work tree, and that at the merge base of HEAD and a ref.
func (r *Reader) OpenSince(
	ctx context.Context, in config.Inputs, args []string, ref string,
) (now, before *State, _ error) {
	now = r.newState(ctx, in, tree.Disk{}, args)
	repository, err := now.repositoryOf(args, "--since")
	if err != nil {
		return nil, nil, err
	}
	base, err := repository.MergeBase(ref)
	if err != nil {
		return nil, nil, err
	}
	if r.Bundles != "" && repository.Holds(r.Bundles) {
		now.args = append(slices.Clone(args), r.Bundles)
	}
	// Each of these two takes git a while in a large repository.
	var listing sync.WaitGroup
	var listed map[string][]git.File
	listing.Go(func() { listed = listMetadata(repository.At(base), now.args) })
	work, err := repository.Work()
	listing.Wait()
	if err != nil {
		return nil, nil, err
	}
	now.disk.View = work
	now.Inputs = in.On(now.disk)
	named, err := now.resolveArgs(repository)
	if err != nil {
		return nil, nil, err
	}

	before = r.newState(ctx, in, tree.Disk{View: repository.At(base)}, now.args)
	before.Name = ref
	before.Inputs = in.On(before.disk)
	// The run's file may be one that git ignores, which neither view has.
	if in.File == nil || now.disk.Digest(in.Files()...) != before.disk.Digest(in.Files()...) {
		before.Inputs = in.Reread(before.disk)
		// What is excluded now is not gone.
		before.Inputs.Checks.Exclude = now.Checks().Exclude
	}
	now.before = before
	now.unchanged = unchangedIn(now, before, listed)
	before.unchanged = now.unchanged
	for _, s := range []*State{now, before} {
		s.repository = repository
		s.commit = base
		s.find()
		s.findNeighbours(named)
		if err := s.findContents(); err != nil && s == now {
			return nil, nil, err
		}
	}
	return now, before, now.openPrevious()
}

// repositoryOf opens the one clone that holds some arguments.
func (s *State) repositoryOf(args []string, flag string) (first *git.Repository, _ error) {
	for _, arg := range args {
		path := pathOf(arg)
		repository, err := git.Open(s.ctx, path, flag)
		if err != nil {
			return nil, err
		}
		repository = cmp.Or(s.reader.repositories[repository.Root], repository)
		s.reader.repositories[repository.Root] = repository
		first = cmp.Or(first, repository)
		if repository != first {
			return nil, finding.Errorf(finding.Pos{File: path}, "check each clone by itself", "this is in another git clone")
		}
	}
	return first, nil
}

// resolveArgs lets each argument that is part of a bundle name that bundle, in both states. It returns those bundles.
func (s *State) resolveArgs(repository *git.Repository) (bundles []string, _ error) {
	s.args = slices.Clone(s.args)
	for i, arg := range s.args {
		path := pathOf(arg)
		if !s.disk.Exists(path) {
			if _, err := (tree.Disk{}).Stat(path); err != nil {
				return nil, finding.FileError(path, "with --since, give folders or files of a git clone", err)
			}
			if repository.IsIgnored(path) {
				return nil, finding.Errorf(finding.Pos{File: path}, "commit it, or check it with --previous in place of --since",
					"git ignores this path, so it cannot say what changed in it")
			}
		} else if ref := s.bundleAt(arg); ref != nil {
			s.args[i] = ref.Name
			bundles = append(bundles, ref.Name)
		}
	}
	return bundles, nil
}

// bundleAt returns the one bundle that an argument names, or nil. It walks no tree.
func (s *State) bundleAt(arg string) *source.Ref {
	ref := source.Search{Disk: s.disk, Skips: func(string) bool { return true }}.In(arg)[0]
	if ref.Err != nil || ref.Root != "" {
		return nil
	}
	return &ref
}

// findNeighbours adds the bundles that share a folder with one that is named alone.
func (s *State) findNeighbours(named []string) {
	excludes := s.Checks().Excludes
	for _, bundle := range named {
		folder := filepath.Join(bundle, "..")
		if !s.repository.Holds(folder) {
			continue
		}
		entries, _ := s.disk.ReadDir(folder) // one of two commits may lack it
		for _, e := range entries {
			name := filepath.Join(folder, e.Name())
			isNew := e.IsDir() && !strings.HasPrefix(e.Name(), ".") && s.byPath[name] == nil && !excludes(name)
			if isNew && tree.ManifestsIn(s.disk.Dir(name)) != "" && tree.RealPath(name) != tree.RealPath(bundle) {
				s.neighbours = append(s.neighbours, s.add(source.Ref{Name: name, Root: folder, Disk: s.disk}))
			}
		}
	}
}

// Since names an earlier state for people.
func (s *State) Since() string { return fmt.Sprintf("%s (%.7s)", s.Name, s.commit) }

// changedFiles returns the files at or below a path that an earlier state lacks, or has otherwise.
func (s *State) changedFiles(before *State, path string) []string {
	return s.disk.View.(*git.Tree).Changed(before.disk.View.(*git.Tree), path)
}

// Unrelated returns the files below the arguments that have changed since an earlier state, and bear on nothing that
// either state holds.
func (s *State) Unrelated(before *State) (files []string) {
	isRead := map[string]bool{}
	for _, state := range []*State{s, before} {
		for _, name := range slices.Concat(state.Catalogs, state.Excluded, state.Inputs.Files()) {
			isRead[filepath.Clean(name)] = true
		}
		for _, r := range state.Bundles {
			isRead[r.Ref.Name] = true
			isRead[filepath.Join(r.folder(), catalog.CIFile)] = true
			isRead[filepath.Join(r.folder(), catalog.Templates)] = true
		}
	}
	for _, arg := range s.args {
		for _, file := range s.changedFiles(before, pathOf(arg)) {
			isRelated := filepath.Base(file) == config.DefaultName
			for name := file; !isRelated; name = filepath.Dir(name) {
				isRelated = isRead[name]
				if name == filepath.Dir(name) {
					break
				}
			}
			if !isRelated {
				files = append(files, file)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
