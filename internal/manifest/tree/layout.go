package tree

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Repositories keep a bundle's manifests in manifests/, in one folder below it, or beside metadata/. A Tree has
// them in manifests/ all the same, as the bundle's image does.

const csvKind = "ClusterServiceVersion"

// Only a file that cannot be parsed is judged by a pattern.
var (
	// StartsLikeObject matches a broken file that was surely meant as a manifest.
	StartsLikeObject = regexp.MustCompile(`(?m)^\x{FEFF}?((kind|\s*"kind") ?:|\{.*"kind" ?:)`)
	mentionsKind     = regexp.MustCompile(`\bkind['"]?\s*:`)
	mentionsCSV      = regexp.MustCompile(`(?m)(^|")kind"? ?: *["']?` + csvKind + `\b`)
)

// kindOf returns the kind of the object in a file, or "" if it holds none.
func kindOf(name string, data []byte) (string, error) {
	doc, err := yamledit.ParseManifest(name, data)
	if err != nil {
		return "", err
	}
	return yamledit.Text(yamledit.Get(doc.Root, "kind")), nil
}

// IsYAML reports whether a file's name ends as that of a YAML or JSON file does.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// NamedLikeCSV reports whether a file has the name that the usual tools give a CSV.
func NamedLikeCSV(name string) bool {
	return IsYAML(name) && strings.Contains(name, "clusterserviceversion")
}

// CSVIn returns the name of a CSV's file in a folder, or "".
func CSVIn(fsys fs.FS, dir string) string {
	entries, _ := fs.ReadDir(fsys, dir) // whoever reads the folder reports that it cannot be
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return NamedLikeCSV(e.Name()) }); i >= 0 {
		return entries[i].Name()
	}
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); IsYAML(name) && holdsCSV(name, readSmall(fsys, name)) {
			return e.Name()
		}
	}
	return ""
}

// readSmall returns nil for what is not a plain file within the limit.
func readSmall(fsys fs.FS, name string) []byte {
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil
	}
	data, _ := fs.ReadFile(fsys, name) // whoever reads the bundle reports that
	return data
}

func holdsCSV(name string, data []byte) bool {
	if !bytes.Contains(data, []byte(csvKind)) {
		return false
	}
	kind, err := kindOf(name, data)
	if err != nil {
		return mentionsCSV.Match(data)
	}
	return kind == csvKind
}

// holdsBase reports whether a folder's CSV is a kustomize base, from which operator-sdk generates the real one.
func holdsBase(fsys fs.FS, dir string) bool {
	name := CSVIn(fsys, dir)
	if name == "" {
		return false
	}
	if path.Base(dir) == "bases" {
		return true
	}
	doc, err := yamledit.Parse(name, readSmall(fsys, path.Join(dir, name)))
	if err != nil {
		return false
	}
	install := yamledit.Get(doc.Root, "spec", "install")
	hasStrategy := yamledit.Text(yamledit.Get(install, "strategy")) != ""
	return !hasStrategy && len(yamledit.Items(yamledit.Get(install, "spec", "deployments"))) == 0
}

// IsDir reports whether a name leads to a folder.
func IsDir(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.IsDir()
}

// ManifestsIn returns the folder that holds the manifests of the bundle at the root of fsys, or "" if none is there.
func ManifestsIn(fsys fs.FS) string {
	hasCSV := CSVIn(fsys, Manifests) != ""
	if !IsDir(fsys, Metadata) {
		if hasCSV && !holdsBase(fsys, Manifests) {
			return Manifests
		}
		return ""
	}
	if hasCSV {
		return Manifests
	}
	if CSVIn(fsys, ".") != "" && !holdsBase(fsys, ".") {
		return "."
	}
	below, hasBase := foldersWithCSV(fsys)
	if len(below) == 1 {
		return below[0]
	}
	if IsDir(fsys, Manifests) && !hasBase { // reading it will say what it lacks
		return Manifests
	}
	return ""
}

// foldersWithCSV returns the folders in manifests/ that hold a CSV, and are neither bundles themselves nor bases.
func foldersWithCSV(fsys fs.FS) (dirs []string, hasBase bool) {
	entries, _ := fs.ReadDir(fsys, Manifests) // there may be no such folder
	for _, e := range entries {
		dir := path.Join(Manifests, e.Name())
		if !e.IsDir() || CSVIn(fsys, dir) == "" || IsDir(fsys, path.Join(dir, Metadata)) {
			continue
		}
		if holdsBase(fsys, dir) {
			hasBase = true
		} else {
			dirs = append(dirs, dir)
		}
	}
	return dirs, hasBase
}

// Real returns where the bundle's folder has one of the tree's files.
func (t *Tree) Real(rel string) string {
	if rest, ok := strings.CutPrefix(rel+"/", Manifests+"/"); ok && t.manifests != "" {
		return path.Join(t.manifests, rest)
	}
	return rel
}

// readElsewhere reads manifests that share their folder with other files. It takes the YAML files that hold an object.
func (t *Tree) readElsewhere() error {
	entries, err := fs.ReadDir(t.fsys, t.manifests)
	if err != nil {
		return finding.FileError(t.Path(Manifests), makeReadable, err)
	}
	for _, e := range entries {
		rel := path.Join(Manifests, e.Name())
		switch {
		case IsStaged(e.Name()):
			t.Staged = append(t.Staged, rel)
		case e.IsDir() || strings.HasPrefix(e.Name(), "."):
			continue
		case !IsYAML(rel):
			t.Others = append(t.Others, rel)
		default:
			if err := t.read(rel, false); err != nil {
				return err
			}
			if f := t.Files[rel]; f != nil && !t.mayBeManifest(rel, f.Data) {
				delete(t.Files, rel)
				t.Others = append(t.Others, rel)
			}
		}
	}
	return nil
}

// mayBeManifest keeps a broken file that was meant as one, so that reading it fails. It records a doubtful one.
func (t *Tree) mayBeManifest(rel string, data []byte) bool {
	kind, err := kindOf(t.Path(rel), data)
	if err == nil {
		return kind != ""
	}
	if !utf8.Valid(data) || StartsLikeObject.Match(data) {
		return true
	}
	if mentionsKind.Match(data) {
		t.Doubtful = append(t.Doubtful, err)
	}
	return false
}

// SharesFolder reports whether the bundle's folder holds much besides the bundle, as the top of a repository does.
func (t *Tree) SharesFolder() bool {
	_, err := fs.Stat(t.fsys, "go.mod")
	return t.manifests != "" || err == nil || IsDir(t.fsys, "vendor")
}
