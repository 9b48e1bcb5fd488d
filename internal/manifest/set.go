package manifest

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const strayFile = "stray-file"

// Set is a bundle's manifests.
type Set struct {
	// All is in the order of the file names, which is OLM's.
	All []*Manifest
	// CSV is one of All.
	CSV      *Manifest
	Warnings []diag.Problem

	aggregators []Selector
	byName      map[ID]*Manifest
}

func (s *Set) warn(name string, pos diag.Pos, fix, format string, args ...any) {
	s.Warnings = append(s.Warnings, diag.Named(name, pos, fix, format, args...))
}

// Read reads every manifest. There must be exactly one CSV.
func Read(t *tree.Tree) (*Set, error) {
	s := &Set{byName: map[ID]*Manifest{}}
	for _, rel := range t.Skipped {
		if path.Dir(rel) == tree.Manifests {
			s.warn(strayFile, diag.Pos{File: t.Path(rel)}, "move it out of manifests/", "skipped; bundle validation rejects folders and hidden files here")
		}
	}
	var errs []error
	for _, rel := range slices.Sorted(maps.Keys(t.Files)) {
		if path.Dir(rel) != tree.Manifests {
			continue
		}
		m, err := s.read(t.Path(rel), rel, t.Files[rel].Data)
		if errs = append(errs, err); m == nil {
			continue
		}
		s.All, s.aggregators = append(s.All, m), append(s.aggregators, m.RBAC.Aggregators(m.Pos())...)
		if s.Find(m.ID.Kind, m.ID.Name) == nil {
			s.byName[ID{Kind: m.ID.Kind, Name: m.ID.Name}] = m
		}
		switch {
		case m.ID.Kind != v1alpha1.ClusterServiceVersionKind:
		case s.CSV == nil:
			s.CSV = m
		default:
			errs = append(errs, diag.Errorf(m.Pos("kind"), "a bundle holds exactly one: remove the other",
				"a second ClusterServiceVersion; the first is at %s", s.CSV.Pos("kind")))
		}
	}
	if err := errors.Join(errs...); err != nil || s.CSV != nil {
		return s, err
	}
	fix := "add the operator's CSV to this folder, as the first document of its file"
	for _, w := range s.Warnings {
		fix += "\n  note: " + w.Pos.String() + ": " + w.What
	}
	return nil, diag.Errorf(diag.Pos{File: t.Path(tree.Manifests)}, fix, "no ClusterServiceVersion found")
}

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
		if path.Dir(rel) != tree.Metadata {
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
