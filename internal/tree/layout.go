package tree

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// Repositories keep a bundle's manifests in manifests/, in one folder below it, or beside metadata/. A Tree has
// them in manifests/ all the same, as the bundle's image does.

var csvKind = regexp.MustCompile(`(?m)(^|^ {0,4}\t?"|^\{.*")kind"?: *["']?ClusterServiceVersion\b`)

// HasKind matches a file that may hold a Kubernetes object.
var HasKind = regexp.MustCompile(`(?m)^(kind|\s*"kind"):|^\{.*"kind":`)

// IsYAML goes by a file's name. JSON is YAML too.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// NamedLikeCSV goes by the name that the tools give a CSV's file.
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
		name := path.Join(dir, e.Name())
		if !IsYAML(name) {
			continue
		}
		if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
			continue
		}
		if data, _ := fs.ReadFile(fsys, name); bytes.Contains(data, []byte("ClusterServiceVersion")) && csvKind.Match(data) {
			return e.Name()
		}
	}
	return ""
}

// IsDir reports whether a name leads to a folder.
func IsDir(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.IsDir()
}

// ManifestsIn returns the folder that holds the manifests of the bundle at the root of fsys, or "" if none is there.
func ManifestsIn(fsys fs.FS) string {
	hasMetadata := IsDir(fsys, Metadata)
	if CSVIn(fsys, Manifests) != "" {
		return Manifests
	}
	if hasMetadata && CSVIn(fsys, ".") != "" {
		return "."
	}
	if below := FoldersWithCSV(fsys); hasMetadata && len(below) == 1 {
		return below[0]
	}
	if hasMetadata && IsDir(fsys, Manifests) {
		return Manifests
	}
	return ""
}

// FoldersWithCSV returns the folders in manifests/ that hold a CSV, and are no bundles themselves.
func FoldersWithCSV(fsys fs.FS) (out []string) {
	entries, _ := fs.ReadDir(fsys, Manifests) // there may be no such folder
	for _, e := range entries {
		if dir := path.Join(Manifests, e.Name()); e.IsDir() && CSVIn(fsys, dir) != "" && !IsDir(fsys, path.Join(dir, Metadata)) {
			out = append(out, dir)
		}
	}
	return out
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
		return diag.FileError(t.Path(Manifests), makeReadable, err)
	}
	for _, e := range entries {
		rel := path.Join(Manifests, e.Name())
		switch {
		case IsStaged(e.Name()):
			t.Staged = append(t.Staged, rel)
		case e.IsDir() || strings.HasPrefix(e.Name(), "."):
		case !IsYAML(rel):
			t.Others = append(t.Others, rel)
		default:
			if err := t.read(rel, false); err != nil {
				return err
			}
			if f := t.Files[rel]; f != nil && utf8.Valid(f.Data) && !HasKind.Match(f.Data) {
				delete(t.Files, rel)
				t.Others = append(t.Others, rel)
			}
		}
	}
	return nil
}

// SharesFolder reports whether the bundle's folder holds much besides the bundle, as the top of a repository does.
func (t *Tree) SharesFolder() bool {
	_, err := fs.Stat(t.fsys, "go.mod")
	return t.manifests != "" || err == nil || IsDir(t.fsys, "vendor")
}
