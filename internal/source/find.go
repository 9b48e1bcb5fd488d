// Package source turns the arguments of a command into bundles.
package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Ref names one bundle, or holds the reason why an argument names none.
type Ref struct {
	Name string
	// Root is the tree that the bundle was found in, if any.
	Root    string
	IsImage bool
	// Files is set for a bundle that is neither a folder nor an image.
	Files tree.Files
	Err   error
}

// Find returns the bundles that the arguments name, each once, in their order.
func Find(args []string) []Ref {
	var out []Ref
	seen := map[string]bool{}
	for _, arg := range args {
		for _, ref := range find(arg) {
			if real := tree.RealPath(ref.Name); !seen[real] {
				seen[real] = true
				out = append(out, ref)
			}
		}
	}
	return out
}

const giveBundle = "give the folder that holds manifests/ and metadata/, or a tree of such folders"

func find(arg string) []Ref {
	if image.Is(arg) {
		return []Ref{{Name: arg, IsImage: true}}
	}
	dir, isTree := strings.CutSuffix(arg, "...")
	if dir == "" && !isTree {
		return []Ref{{Err: diag.Errorf(diag.Pos{File: `""`}, giveBundle, "the path is empty")}}
	}
	dir = filepath.Clean(dir)
	info, err := os.Stat(dir)
	switch {
	case err != nil && strings.ContainsAny(filepath.Base(dir), ":@"):
		return []Ref{{Name: dir, Err: diag.FileError(dir, "for an image, write "+image.Docker+arg, err)}}
	case err != nil:
		return []Ref{{Name: dir, Err: diag.FileError(dir, giveBundle, err)}}
	case !info.IsDir() && isPart(filepath.Dir(dir)):
		return []Ref{{Name: filepath.Join(filepath.Dir(dir), "..")}}
	case !info.IsDir():
		return []Ref{{Name: dir, Err: diag.Errorf(diag.Pos{File: dir}, giveBundle, "not a bundle: the file is not in a manifests folder")}}
	case !isTree && isDir(dir, tree.Manifests):
		return []Ref{{Name: dir}}
	case isPart(dir):
		return []Ref{{Name: filepath.Join(dir, "..")}}
	}
	if refs := walk(dir, dir); len(refs) > 0 {
		return refs
	}
	return []Ref{{Name: dir, Err: diag.Errorf(diag.Pos{File: dir}, giveBundle, "not a bundle: it has no manifests folder, and no bundle is below it")}}
}

// isPart reports whether dir is the manifests/ or metadata/ of a bundle.
func isPart(dir string) bool {
	abs, err := filepath.Abs(dir)
	return err == nil && slices.Contains([]string{tree.Manifests, tree.Metadata}, filepath.Base(abs)) && isDir(filepath.Dir(abs), tree.Manifests)
}

func isDir(path ...string) bool {
	info, err := os.Stat(filepath.Join(path...))
	return err == nil && info.IsDir()
}

// isBundle tells a bundle from other folders with a manifests/, such as an SDK project's config/.
func isBundle(dir string) bool {
	entries, err := os.ReadDir(filepath.Join(dir, tree.Manifests))
	return isDir(dir, tree.Manifests) && (err != nil || isDir(dir, tree.Metadata) ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.Contains(e.Name(), "clusterserviceversion") }))
}

// walk follows no link, and like Go's own ... it passes over hidden folders and vendor/.
func walk(root, dir string) (out []Ref) {
	if isBundle(dir) {
		return []Ref{{Name: dir, Root: root}}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return []Ref{{Name: dir, Err: diag.FileError(dir, "make the folder readable", err)}}
	}
	for _, e := range entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && e.Name() != "vendor" {
			out = append(out, walk(root, filepath.Join(dir, e.Name()))...)
		}
	}
	return out
}

var unsafeInFolderName = regexp.MustCompile(`[^\w.-]+`)

// Below returns each bundle's path below the folder that holds them all. One of several images goes by its name.
func Below(refs []Ref) []string {
	parent := ""
	for _, ref := range refs {
		if ref.IsImage {
			continue
		}
		dir := tree.RealPath(ref.Name)
		if ref.Root != "" {
			dir = tree.RealPath(ref.Root)
		}
		if parent == "" {
			parent = dir
		}
		for !tree.Within(parent, dir) && parent != filepath.Dir(parent) {
			parent = filepath.Dir(parent)
		}
	}
	out := make([]string, len(refs))
	for i, ref := range refs {
		switch {
		case !ref.IsImage:
			out[i] = strings.TrimPrefix(tree.RealPath(ref.Name), parent)
		case len(refs) > 1:
			out[i] = unsafeInFolderName.ReplaceAllString(strings.TrimPrefix(ref.Name, image.Docker), "_")
		}
	}
	return out
}
