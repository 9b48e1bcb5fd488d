// Package since finds the bundles and catalogs that have changed since a git commit, each with a copy of its state at
// that commit.
package since

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/interrupt"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Work is what has changed. Close it when the copies of the earlier state are no longer needed.
type Work struct {
	// Bundles holds those that are new or changed, or that a changed config file governs.
	Bundles  []source.Ref
	Packages []*Package
	Catalogs []Catalog
	// Edited names the CSVs whose files have changed in the tree that gives the catalogs their contents.
	Edited sets.Set[string]
	// Unread tells of the history that could not be read. Broken says why some of Bundles cannot be.
	Unread []finding.Problem
	Broken []error
	// Close removes the copies of the earlier state.
	Close func()

	ref    string
	repo   *repository
	reader *lineage.Reader
	// past is the folder that holds the files as they were.
	past string
	// exported holds the real paths whose former selves are in past.
	exported sets.Set[string]
	// outlines holds each part of a catalog that has been surveyed, by its path.
	outlines map[string]fbc.Outline
	// workDir is the real path of the working directory.
	workDir string
	// onlyGoverned holds the real paths of the unchanged bundles among Bundles.
	onlyGoverned sets.Set[string]
	// formerUnread holds the bundles that could not be read as they were.
	formerUnread sets.Set[*lineage.Member]
	// unrelated holds the changed files that are of no bundle and no catalog.
	unrelated []string
}

// Open compares the folders that some arguments name with the merge base of HEAD and a ref.
func Open(ctx context.Context, ref string, args []string, reader *lineage.Reader) (w *Work, err error) {
	w = &Work{
		ref:          ref,
		reader:       reader,
		workDir:      tree.RealPath("."),
		exported:     sets.New[string](),
		outlines:     map[string]fbc.Outline{},
		formerUnread: sets.New[*lineage.Member](),
	}
	roots, err := w.roots(ctx, args)
	if err != nil {
		return nil, err
	}
	changed, err := w.repo.changed(ctx)
	if err != nil {
		return nil, err
	}
	w.past, w.Close, err = interrupt.TempDir()
	if err != nil {
		return nil, finding.FileError(os.TempDir(), "set TMPDIR to a folder that you can write to", err)
	}
	if err := w.find(ctx, roots, changed); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Work) find(ctx context.Context, roots, changed []string) error {
	// The tree that --bundles names counts as an argument, if it is in the same clone.
	contents := tree.RealPath(w.reader.Bundles)
	hasContents := w.reader.Bundles != "" && tree.Within(w.repo.root, contents)
	if hasContents {
		if _, err := os.Stat(contents); err != nil {
			return finding.FileError(w.reader.Bundles, "give --bundles a tree of bundles", err)
		}
		roots = append(roots, contents)
	}
	s, err := w.sort(ctx, roots, changed)
	if err != nil {
		return err
	}
	if err := w.readPackages(ctx, s); err != nil {
		return err
	}
	if hasContents {
		w.addCatalogsOfBundles(ctx, s, contents)
	}
	return w.findCatalogs(ctx, s)
}

// roots opens the repository, and returns the real path of each argument.
func (w *Work) roots(ctx context.Context, args []string) (roots []string, err error) {
	for _, arg := range args {
		name := filepath.Clean(strings.TrimSuffix(arg, "..."))
		info, err := os.Stat(name)
		if err != nil {
			return nil, finding.FileError(name, "with --since, give folders or files of a git clone", err)
		}
		root := tree.RealPath(name)
		dir := root
		if !info.IsDir() {
			dir = filepath.Dir(root)
		}
		root = cmp.Or(source.BundleAround(tree.Disk{}, dir), root)
		repo, err := openRepository(ctx, w.shown(dir), w.ref)
		if err != nil {
			return nil, err
		}
		if w.repo != nil && repo.root != w.repo.root {
			return nil, finding.Errorf(finding.Pos{File: name}, "check each clone by itself", "this is in another git clone")
		}
		w.repo = repo
		if root != repo.root && repo.isIgnored(ctx, w.relative(root)) {
			return nil, finding.Errorf(finding.Pos{File: name}, "commit it, or check it with --previous in place of --since",
				"git ignores this path, so it cannot say what changed in it")
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// relative returns a real path as git names it.
func (w *Work) relative(real string) string {
	rel, _ := filepath.Rel(w.repo.root, real) // both are absolute
	return filepath.ToSlash(rel)
}

// shown returns a real path as findings name it.
func (w *Work) shown(real string) string {
	if rel, err := filepath.Rel(w.workDir, real); err == nil {
		return rel
	}
	return real
}

// Shown names a file of the earlier state as git does, and returns any other path as it is.
func (w *Work) Shown(path string) string {
	if rel, isFormer := strings.CutPrefix(path, w.past+string(filepath.Separator)); isFormer {
		return w.ref + ":" + filepath.ToSlash(rel)
	}
	return path
}

// former returns where a real path's former self is, once it is exported.
func (w *Work) former(real string) string { return filepath.Join(w.past, w.relative(real)) }

// export writes the former selves of some real paths, each once.
func (w *Work) export(ctx context.Context, reals ...string) error {
	var paths []string
	for _, real := range reals {
		if !w.exported.Has(real) {
			w.exported.Insert(real)
			paths = append(paths, w.relative(real))
		}
	}
	// A command line has a limit.
	for some := range slices.Chunk(paths, 200) {
		if err := w.repo.export(ctx, w.past, some...); err != nil {
			return err
		}
	}
	return nil
}

// Scope says what was looked at, and what was passed over.
func (w *Work) Scope() string {
	history := 0
	for _, p := range w.Packages {
		history += len(p.Now.Members) - len(p.Changed)
	}
	var parts []string
	if len(w.Packages)+len(w.Bundles) > 0 {
		parts = append(parts, fmt.Sprintf("%s, with %s and %s as history", finding.Count(len(w.Packages), "package"),
			finding.Count(len(w.Bundles), "changed bundle"), finding.Count(history, "other")))
	}
	if len(w.Catalogs) > 0 {
		var names []string
		for _, c := range w.Catalogs {
			names = append(names, c.Now)
		}
		parts = append(parts, "the catalog in "+finding.Some(names))
	}
	scope := fmt.Sprintf("Since %s (%.7s): looked at %s. Passed over all that is unchanged",
		w.ref, w.repo.base, cmp.Or(strings.Join(parts, ", and "), "nothing, as no bundle or catalog has changed"))
	if len(w.unrelated) > 0 {
		scope += fmt.Sprintf(", and %s in no bundle or catalog: %s",
			finding.Count(len(w.unrelated), "changed file"), finding.Some(slices.Sorted(slices.Values(w.unrelated))))
	}
	return scope + "."
}
