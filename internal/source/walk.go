package source

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// walker finds the bundles of a tree, and every CSV that it does not take.
type walker struct {
	disk  tree.Disk
	root  string
	skips func(dir string) bool
	// output is the real path of the folder that results go to, if any.
	output     string
	refs       []Ref
	passedOver []finding.Problem
}

func (w *walker) passOver(file, fix, why string) {
	w.passedOver = append(w.passedOver,
		PassedOver.At(finding.Pos{File: file}, fix, "passed over: %s", why).AsNote())
}

// walk follows no link, and like Go's own ... it takes nothing from hidden folders and vendor/.
func (w *walker) walk(dir string) {
	entries, err := w.disk.ReadDir(dir)
	if err != nil {
		w.refs = append(w.refs, Ref{Name: dir, Err: finding.FileError(dir, "make the folder readable", err)})
		return
	}
	manifests := tree.ManifestsIn(w.disk.Dir(dir))
	if manifests != "" {
		w.refs = append(w.refs, Ref{Name: dir, Root: w.root})
	}
	if csv := tree.CSVIn(w.disk.Dir(dir), "."); csv != "" && !w.holdsManifests(dir) {
		w.passOver(filepath.Join(dir, csv), "if it is a bundle's, give that bundle a metadata folder",
			"this CSV is in no bundle")
	}
	defer w.nameOldLayout(dir, entries, len(w.refs), len(w.passedOver))
	for _, e := range entries {
		isLink := e.Type()&fs.ModeSymlink != 0
		isOfBundle := manifests != "" && (e.Name() == manifests || e.Name() == tree.Metadata)
		if e.Name() == ".git" || isOfBundle || (!e.IsDir() && !isLink) {
			continue
		}
		switch sub := filepath.Join(dir, e.Name()); {
		case w.skips != nil && !isLink && w.skips(sub):
			continue
		case isLink:
			w.lookInto(sub, "a symbolic link")
		case strings.HasPrefix(e.Name(), ".") || e.Name() == "vendor":
			w.lookInto(sub, "hidden or vendored")
		case w.output != "" && tree.RealPath(sub) == w.output:
			if !rewrite.HasReceipts(sub) {
				w.lookInto(sub, "the output folder")
			}
		default:
			w.walk(sub)
		}
	}
}

// nameOldLayout tells of a package in the package-manifests layout, in place of each of its CSVs. refs and passedOver
// count what had been found before the folder.
func (w *walker) nameOldLayout(dir string, entries []fs.DirEntry, refs, passedOver int) {
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), "package.yaml") })
	if i < 0 || len(w.refs) > refs || len(w.passedOver) == passedOver {
		return
	}
	w.passedOver = w.passedOver[:passedOver]
	w.passOver(filepath.Join(dir, entries[i].Name()), `convert it with "operator-sdk pkgman-to-bundle `+dir+`"`,
		"this package has the package-manifests layout, which is older than bundles")
}

// holdsManifests reports whether dir has those of a bundle that was found.
func (w *walker) holdsManifests(dir string) bool {
	for _, root := range []string{dir, filepath.Join(dir, "../..")} {
		isFound := slices.ContainsFunc(w.refs, func(r Ref) bool { return r.Name == root })
		if isFound && filepath.Join(root, tree.ManifestsIn(w.disk.Dir(root))) == dir {
			return true
		}
	}
	return false
}

// lookInto tells of the first CSV below a folder that the walk does not enter.
// It goes by names, since there may be many.
func (w *walker) lookInto(dir, what string) {
	if !tree.IsDir(w.disk.Dir(dir), ".") {
		return
	}
	// What cannot be read shows no CSV.
	_ = fs.WalkDir(w.disk.Dir(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if !tree.NamedLikeCSV(path.Base(name)) {
			return nil
		}
		w.passOver(dir, "name its bundles as arguments, if you mean them", "this folder is "+what+", and holds "+name)
		return fs.SkipAll
	})
}
