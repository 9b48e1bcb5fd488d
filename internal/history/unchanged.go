package history

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
)

// unchanged spares two states the walk through the folders that both have alike, which in a public repository hold
// thousands of bundles. Such a bundle joins both states when its package is needed. A nil unchanged skips nothing.
type unchanged struct {
	now, before *State
	// bundles holds each folder that has a metadata folder in the earlier state, with its argument and those files.
	bundles map[string]unwalked
	skipped sets.Set[string]
	// metadata holds the contents of those files, by their ids. A package's releases share most.
	metadata map[string][]byte
}

type unwalked struct {
	root  string
	files []git.File
}

// listMetadata returns, for each argument, the config files and those in metadata folders.
func listMetadata(commit *git.Tree, args []string) map[string][]git.File {
	listed := map[string][]git.File{}
	for _, arg := range args {
		listed[pathOf(arg)] = commit.FilesBelow(pathOf(arg), func(folder, name string) bool {
			return name == config.DefaultName || (folder == tree.Metadata && name != path.Base(tree.Lock))
		})
	}
	return listed
}

// unchangedIn returns nil if a config file has changed, since that may govern any bundle.
func unchangedIn(now, before *State, listed map[string][]git.File) *unchanged {
	u := &unchanged{now, before, map[string]unwalked{}, sets.New[string](), map[string][]byte{}}
	governed := []string{""}
	for _, arg := range now.args {
		root := pathOf(arg)
		governed = append(governed, root)
		for _, file := range listed[root] {
			dir := filepath.Dir(file.Path)
			if filepath.Base(file.Path) == config.DefaultName {
				governed = append(governed, dir)
			} else if bundle := filepath.Dir(dir); !slices.Contains(strings.Split(filepath.ToSlash(bundle), "/"), "vendor") {
				u.bundles[bundle] = unwalked{root, append(u.bundles[bundle].files, file)}
			}
		}
		isConfig := func(file string) bool { return filepath.Base(file) == config.DefaultName }
		if slices.ContainsFunc(now.changedFiles(before, root), isConfig) {
			return nil
		}
	}
	if slices.ContainsFunc(governed,
		func(dir string) bool { return now.configDigestFor(dir) != before.configDigestFor(dir) }) {
		return nil
	}
	return u
}

// skips leaves a bundle's own folder to the walk: its digest has files beside that folder too.
func (u *unchanged) skips(dir string) bool {
	if u == nil {
		return false
	}
	if _, isBundle := u.bundles[dir]; !isBundle && u.now.disk.Digest(dir) == u.before.disk.Digest(dir) {
		u.skipped.Insert(dir)
	}
	return u.skipped.Has(dir)
}

// foldersIn returns the bundles of an argument, walked or not.
func (u *unchanged) foldersIn(root string) (dirs []string) {
	for dir, b := range cmp.Or(u, &unchanged{}).bundles {
		if b.root == root && u.isSkipped(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (u *unchanged) isSkipped(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if u.skipped.Has(dir) {
			return true
		}
	}
	return false
}

// addPackages adds the skipped bundles that may be of some packages.
func (u *unchanged) addPackages(names []string) {
	if u == nil {
		return
	}
	mentions := map[string]bool{}
	u.add(func(dir string) bool {
		return slices.ContainsFunc(u.bundles[dir].files, func(file git.File) bool {
			if _, isKnown := u.metadata[file.ID]; !isKnown {
				u.metadata[file.ID], _ = u.before.disk.ReadFile(file.Path) // the repository keeps the error
			}
			if _, isKnown := mentions[file.ID]; !isKnown {
				mentions[file.ID] = catalog.MentionsAny(u.metadata[file.ID], names)
			}
			return mentions[file.ID]
		})
	})
}

// addLatest adds the skipped bundles that latestOf returns.
func (u *unchanged) addLatest() {
	if u != nil {
		u.add(latestOf(slices.Collect(maps.Keys(u.bundles))).Has)
	}
}

func (u *unchanged) add(wants func(dir string) bool) {
	var dirs []string
	for dir := range u.bundles {
		if wants(dir) && u.now.At(dir) == nil && u.isSkipped(dir) && !u.now.Checks().Excludes(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	for _, s := range []*State{u.now, u.before} {
		for _, dir := range dirs {
			for _, ref := range (source.Search{Disk: s.disk}).In(dir) {
				if ref.Err == nil && s.At(ref.Name) == nil {
					ref.Root = u.bundles[dir].root
					s.Bundles = append(s.Bundles, s.add(ref))
				}
			}
		}
	}
}

// latestOf leaves out the folders that are named after a lower version than one beside them.
func latestOf(dirs []string) sets.Set[string] {
	highest := map[string]*graph.Release{}
	versions := map[string]*graph.Release{}
	for _, dir := range dirs {
		versions[dir] = versionOf(filepath.Base(dir))
		if known := highest[filepath.Dir(dir)]; known == nil || known.Compare(versions[dir]) < 0 {
			highest[filepath.Dir(dir)] = versions[dir]
		}
	}
	return sets.New(slices.DeleteFunc(dirs, func(dir string) bool {
		return versions[dir].IsBelow(highest[filepath.Dir(dir)])
	})...)
}
