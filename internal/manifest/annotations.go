package manifest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// PackageKey is the annotation, and the image label, that names a bundle's package.
const PackageKey = "operators.operatorframework.io.bundle.package.v1"

// The other annotations that opm needs.
const (
	MediaTypeKey = "operators.operatorframework.io.bundle.mediatype.v1"
	ChannelsKey  = "operators.operatorframework.io.bundle.channels.v1"
)

// AnnotationsFile is its usual place, and SetPackage the fix where it is missing.
const (
	AnnotationsFile = tree.Metadata + "/annotations.yaml"
	SetPackage      = "set " + PackageKey + " in " + AnnotationsFile
)

// Annotations returns a bundle's annotations, or nil.
func Annotations(files tree.Files) map[string]string {
	docs, _ := readMetadata(&tree.Tree{Files: files})
	return annotationsIn(annotationsDoc(docs))
}

// readMetadata parses the author's files in metadata/. Those that are broken, and have a YAML file's name, give errors.
func readMetadata(t *tree.Tree) (docs []*yamledit.Doc, broken []error) {
	for _, rel := range slices.Sorted(maps.Keys(t.Files)) {
		if path.Dir(rel) != tree.Metadata || rel == tree.Lock {
			continue
		}
		if doc, err := yamledit.Parse(t.Path(rel), t.Files[rel].Data); err == nil {
			docs = append(docs, doc)
		} else if tree.IsYAML(rel) {
			broken = append(broken, err)
		}
	}
	return docs, broken
}

// annotationsDoc takes the first file that names a package, like opm. It returns nil if none does.
func annotationsDoc(docs []*yamledit.Doc) *yamledit.Doc {
	for _, doc := range docs {
		if annotationsIn(doc)[PackageKey] != "" {
			return doc
		}
	}
	return nil
}

func annotationsIn(doc *yamledit.Doc) map[string]string {
	if doc == nil {
		return nil
	}
	return yamledit.Strings(yamledit.Get(doc.Root, "annotations"))
}

// AnnotationPos returns where the bundle has one of its annotations.
func (s *Snapshot) AnnotationPos(key string) finding.Pos {
	return s.AnnotationsDoc().PosOf("annotations", key)
}

// AnnotationsDoc returns the file that names the package, or nil.
func (s *Snapshot) AnnotationsDoc() *yamledit.Doc { return annotationsDoc(s.Metadata) }

// ScorecardIn returns the folder of the scorecard tests that annotations name, or "".
func ScorecardIn(annotations map[string]string) string {
	if dir := path.Clean(annotations["operators.operatorframework.io.test.config.v1"]); dir != "." && fs.ValidPath(dir) {
		return dir
	}
	return ""
}

// BundleOf returns the files of a bundle that holds the given manifests.
func BundleOf(pkg string, manifests [][]byte) tree.Files {
	annotations, _ := json.Marshal(map[string]map[string]string{"annotations": { // strings always encode
		PackageKey: pkg, MediaTypeKey: "registry+v1", ChannelsKey: "stable",
		"operators.operatorframework.io.bundle.manifests.v1": tree.Manifests + "/",
		"operators.operatorframework.io.bundle.metadata.v1":  tree.Metadata + "/",
	}})
	files := tree.Files{AnnotationsFile: {Data: annotations}}
	for i, data := range manifests {
		files[fmt.Sprintf("%s/%04d.json", tree.Manifests, i)] = &tree.File{Data: data}
	}
	return files
}
