package manifest

import (
	"maps"
	"path"
	"slices"

	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// PackageKey is the annotation, and the image label, that names a bundle's package.
const PackageKey = "operators.operatorframework.io.bundle.package.v1"

// AnnotationsFile is its usual place, and SetPackage the fix where it is missing.
const (
	AnnotationsFile = tree.Metadata + "/annotations.yaml"
	SetPackage      = "set " + PackageKey + " in " + AnnotationsFile
)

// Annotations returns a bundle's annotations, or nil. Like opm, it takes the first file in metadata/ that has some.
func Annotations(files tree.Files) map[string]string {
	for _, rel := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(rel) != tree.Metadata || rel == tree.Lock {
			continue
		}
		if doc, err := yamledit.Parse(rel, files[rel].Data); err == nil {
			if found := yamledit.Strings(yamledit.Get(doc.Root, "annotations")); found[PackageKey] != "" {
				return found
			}
		}
	}
	return nil
}
