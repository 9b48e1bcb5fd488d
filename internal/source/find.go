// Package source turns the arguments of a command into bundles.
package source

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/dockerfile"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Ref names one bundle, or holds the reason why an argument names none.
type Ref struct {
	Name string
	// Root is the tree that the bundle was found in, if any.
	Root    string
	Disk    tree.Disk
	IsImage bool
	// Files is set for a bundle that is neither a folder nor an image.
	Files tree.Files
	Err   error
	// Earlier holds the bundles that a catalog says this one follows.
	Earlier []Ref
	// PassedOver tells of the CSVs in the same tree that are in no bundle. Only its first Ref has them.
	PassedOver []finding.Problem

	// sharedRoot is set if Name is one of several releases' folders in manifests/. It holds their one metadata/.
	sharedRoot string
}

// WhyNotInPlace says why the bundle cannot be changed where it is, or returns "".
func (r Ref) WhyNotInPlace() string {
	switch {
	case r.IsImage:
		return "an image cannot be changed in place"
	case r.sharedRoot != "":
		return "this release cannot be changed in place, because it shares metadata/ and its lock file with other releases"
	}
	return ""
}

// Digest returns that of all files that are read for the bundle, with those of some further names in its folder.
func (r Ref) Digest(further ...string) tree.Digest {
	if r.Disk.View == nil {
		return tree.DigestOf(r.Name)
	}
	dir := cmp.Or(r.sharedRoot, r.Name)
	names := dockerfile.Places(dir)
	manifests := cmp.Or(tree.ManifestsIn(r.Disk.Dir(dir)), tree.Manifests)
	if r.sharedRoot != "" {
		manifests = releaseFolder(r.Name)
	}
	for _, name := range append(further, manifests, tree.Metadata) {
		names = append(names, filepath.Join(dir, name))
	}
	return r.Disk.Digest(names...)
}

// Find returns the bundles that the arguments name, each once, in their order.
func Find(args []string) []Ref { return FindOutside(args, "") }

// FindOne is Find for an argument that must name a single bundle.
func FindOne(arg string) (Ref, error) {
	refs := Find([]string{arg})
	if len(refs) > 1 {
		return Ref{}, finding.Errorf(finding.Pos{File: arg}, "name one of them, such as "+refs[len(refs)-1].Name,
			"the folder holds %d bundles", len(refs))
	}
	return refs[0], nil
}

// FindOutside is Find, but takes nothing from an output folder that lies within a tree.
func FindOutside(args []string, outputDir string) (refs []Ref) {
	for _, arg := range args {
		refs = append(refs, Search{outputDir: outputDir}.In(arg)...)
	}
	if len(args) == 1 { // a walk meets no bundle twice, and real paths take time
		return refs
	}
	return Unique(refs)
}

// Unique returns the first of the refs that lead to each bundle.
func Unique(refs []Ref) []Ref {
	seen := map[string]bool{}
	return slices.DeleteFunc(refs, func(ref Ref) bool {
		real := tree.RealPath(ref.Name)
		isRepeated := seen[real]
		seen[real] = true
		return isRepeated
	})
}

// Search finds bundles on a disk.
type Search struct {
	Disk tree.Disk
	// Skips keeps the walk of a tree out of a folder. It may be nil.
	Skips func(dir string) bool

	outputDir string
}

// In returns the bundles that an argument names, or one Ref with an error.
func (s Search) In(arg string) []Ref {
	refs := s.find(arg)
	for i := range refs {
		refs[i].Disk = s.Disk
	}
	return refs
}

const giveBundle = "give the folder that holds manifests/ and metadata/, or a tree of such folders"

func (s Search) find(arg string) []Ref {
	disk := s.Disk
	if image.Is(arg) {
		return []Ref{{Name: arg, IsImage: true}}
	}
	dir, isTree := strings.CutSuffix(arg, "...")
	if dir == "" && !isTree {
		return []Ref{{Err: finding.Errorf(finding.Pos{File: `""`}, giveBundle, "the path is empty")}}
	}
	dir = filepath.Clean(dir)
	info, err := disk.Stat(dir)
	switch {
	case err != nil && strings.ContainsAny(filepath.Base(dir), ":@"):
		return []Ref{{Name: dir, Err: finding.FileError(dir, "for an image, write "+image.Docker+arg, err)}}
	case err != nil:
		return []Ref{{Name: dir, Err: finding.FileError(dir, giveBundle, err)}}
	case !info.IsDir() && BundleAround(disk, filepath.Dir(dir)) != "":
		return []Ref{{Name: BundleAround(disk, filepath.Dir(dir))}}
	case !info.IsDir():
		return []Ref{
			{
				Name: dir,
				Err:  finding.Errorf(finding.Pos{File: dir}, giveBundle, "not a bundle: the file is not in a manifests folder"),
			},
		}
	}
	if around := BundleAround(disk, dir); around != "" && (around != dir || !isTree) {
		return []Ref{{Name: around}}
	}
	if root := filepath.Join(dir, "..", ".."); tree.IsReleaseFolder(disk.Dir(root), releaseFolder(dir)) {
		return []Ref{{Name: dir, sharedRoot: root}}
	}
	w := &walker{disk: disk, root: dir, skips: s.Skips}
	if s.outputDir != "" {
		w.output = tree.RealPath(s.outputDir)
	}
	switch w.walk(dir); {
	case len(w.refs) > 0:
		w.refs[0].PassedOver = w.passedOver
		return w.refs
	case !isTree && tree.IsDir(disk.Dir(dir), tree.Manifests): // reading it will say what it lacks
		return []Ref{{Name: dir}}
	}
	err = finding.Errorf(finding.Pos{File: dir}, giveBundle,
		"not a bundle: it has no manifests folder, and no bundle is below it")
	for _, p := range w.passedOver {
		err = errors.Join(err, &p)
	}
	return []Ref{{Name: dir, Err: err}}
}

// releaseFolder returns the last two steps of a folder's path.
func releaseFolder(dir string) string {
	real := tree.RealPath(dir)
	return filepath.Base(filepath.Dir(real)) + "/" + filepath.Base(real)
}

// BundleAround returns the bundle that dir is, or whose manifests or metadata it holds, or "".
func BundleAround(disk tree.Disk, dir string) string {
	if tree.ManifestsIn(disk.Dir(dir)) != "" {
		return dir
	}
	for _, up := range []string{"..", "../.."} {
		root := filepath.Join(dir, up)
		manifests := tree.ManifestsIn(disk.Dir(root))
		for _, part := range []string{manifests, tree.Manifests, tree.Metadata} {
			if manifests != "" && part != "." && tree.RealPath(filepath.Join(root, part)) == tree.RealPath(dir) {
				return root
			}
		}
	}
	return ""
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
