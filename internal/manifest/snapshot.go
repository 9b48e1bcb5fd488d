package manifest

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const strayFile = "stray-file"

// Snapshot is a bundle with each file parsed once. All its positions are lines of the files as they are.
type Snapshot struct {
	Tree *tree.Tree
	// Metadata holds the author's files in metadata/.
	Metadata []*yamledit.Doc
	// Annotations are those in metadata/. They are nil if none names the package.
	Annotations map[string]string
	// Current is what OLM would be given. Original is what the author wrote, without what the last run added.
	Current, Original *Set
	// CSV is read from Original.
	CSV      *csv.CSV
	Release  label.Release
	Warnings diag.Problems
}

// Undo returns the manifests as their author wrote them. It leaves current as it is.
type Undo func(current *Set) (original *Set, warnings []diag.Problem, err error)

// Read reads a bundle, which must have exactly one CSV.
func Read(t *tree.Tree, undo Undo) (*Snapshot, error) {
	s := &Snapshot{Tree: t, Metadata: readMetadata(t)}
	s.Annotations = annotationsIn(annotationsDoc(s.Metadata))
	err := s.readManifests()
	if err != nil {
		return nil, err
	}
	var warnings []diag.Problem
	if s.Original, warnings, err = undo(s.Current); err != nil {
		return nil, err
	}
	s.Warnings.Add(warnings...)
	if s.CSV, err = csv.FromNode(t.Path(s.Original.CSV.File), s.Original.CSV.Doc.Root); err != nil {
		return nil, err
	}
	for _, w := range s.CSV.Warnings {
		s.Warnings.Addf(w.Name, diag.Pos{File: s.CSV.File, Line: w.Line}, w.Fix, "%s", w.Text)
	}
	s.Release = label.Release{Package: s.Annotations[PackageKey], Name: s.CSV.Name, Version: s.CSV.Version}
	return s, nil
}

// Generated returns the manifests that are in Current and not in Original: the stand-ins of the last run.
func (s *Snapshot) Generated() []*Manifest {
	return slices.DeleteFunc(slices.Clone(s.Current.All), func(m *Manifest) bool {
		return slices.ContainsFunc(s.Original.Files(m.ID), func(original *Manifest) bool { return original.File == m.File })
	})
}

// InstallPos returns where a path leads from the CSV's install strategy.
func (s *Snapshot) InstallPos(path ...string) diag.Pos {
	return s.Original.CSV.Pos(append([]string{"spec", "install", "spec"}, path...)...)
}

// NamePos returns where the CSV has its name.
func (s *Snapshot) NamePos() diag.Pos { return s.Original.CSV.Pos("metadata", "name") }

func (s *Snapshot) readManifests() error {
	t := s.Tree
	for _, rel := range t.Skipped {
		if path.Dir(rel) == tree.Manifests {
			s.Warnings.Addf(strayFile, diag.Pos{File: t.Path(rel)}, "move it out of manifests/",
				"skipped; bundle validation rejects folders and hidden files here")
		}
	}
	var all []*Manifest
	var errs []error
	for _, rel := range slices.Sorted(maps.Keys(t.Files)) {
		if path.Dir(rel) != tree.Manifests {
			continue
		}
		if m, err := s.read(t.Path(rel), rel, t.Files[rel].Data); err != nil {
			errs = append(errs, err)
		} else if m != nil {
			all = append(all, m)
		}
	}
	s.Current = NewSet(all)
	for _, m := range all {
		if m.ID.Kind == v1alpha1.ClusterServiceVersionKind && m != s.Current.CSV {
			errs = append(errs, diag.Errorf(m.Pos("kind"), "a bundle holds exactly one: remove the other",
				"a second ClusterServiceVersion; the first is at %s", s.Current.CSV.Pos("kind")))
		}
	}
	if len(errs) > 0 || s.Current.CSV != nil {
		return errors.Join(errs...)
	}
	fix := "add the operator's CSV to this folder, as the first document of its file"
	for _, w := range s.Warnings {
		fix += "\n  note: " + w.Pos.String() + ": " + w.What
	}
	return diag.Errorf(diag.Pos{File: t.Path(tree.Manifests)}, fix, "no ClusterServiceVersion found")
}
