package manifest

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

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
	Warnings finding.Problems

	typedCSV *v1alpha1.ClusterServiceVersion
}

// Undo returns the manifests as their author wrote them. It leaves current as it is.
type Undo func(current *Set) (original *Set, warnings []finding.Problem, err error)

// NothingToUndo is the Undo of a bundle that was never expanded.
func NothingToUndo(current *Set) (*Set, []finding.Problem, error) { return current, nil, nil }

// Read reads a bundle, which must have exactly one CSV.
func Read(t *tree.Tree, undo Undo) (*Snapshot, error) {
	if err := refuseDense(t.Name, t.Files); err != nil {
		return nil, err
	}
	s := &Snapshot{Tree: t}
	metadata, broken := readMetadata(t)
	s.Metadata = metadata
	s.Annotations = annotationsIn(annotationsDoc(metadata))
	if s.Annotations == nil && broken != nil {
		return nil, errors.Join(broken...) // one of them may name the package, which the labels depend on
	}
	finding.Each(errors.Join(broken...), func(p *finding.Problem) {
		s.Warnings.Addf(UnreadableFile, p.Pos, p.Fix, "opm silently ignores this file: %s", p.What)
	})
	err := s.readManifests()
	if err != nil {
		return nil, err
	}
	var warnings []finding.Problem
	s.Original, warnings, err = undo(s.Current)
	if err != nil {
		return nil, err
	}
	s.Warnings.Add(warnings...)
	s.CSV, err = csv.FromNode(t.Path(s.Original.CSV.File), s.Original.CSV.Doc.Root)
	if err != nil {
		return nil, err
	}
	for _, w := range s.CSV.Warnings {
		s.Warnings.Addf(finding.Checks[w.Name], finding.Pos{File: s.CSV.File, Line: w.Line}, w.Fix, "%s", w.Text)
	}
	s.warnOfOwners()
	s.Release = label.Release{Package: s.Annotations[PackageKey], Name: s.CSV.Name, Version: s.CSV.Version}
	return s, nil
}

// Generated returns the manifests that are in Current and not in Original: the stand-ins of the last run.
func (s *Snapshot) Generated() []*Manifest {
	return slices.DeleteFunc(slices.Clone(s.Current.All), func(m *Manifest) bool {
		return slices.ContainsFunc(s.Original.Files(m.ID), func(original *Manifest) bool { return original.File == m.File })
	})
}

// Predecessors returns the names of the CSVs that this one replaces or skips.
func (s *Snapshot) Predecessors() (names []string) {
	spec := yamledit.Get(s.Original.CSV.Doc.Root, "spec")
	skips := yamledit.Items(yamledit.Get(spec, "skips"))
	for _, n := range append([]*yaml.Node{yamledit.Get(spec, "replaces")}, skips...) {
		if name := yamledit.Text(n); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Subject names the release in a finding.
func (s *Snapshot) Subject() finding.Subject {
	return finding.Subject{Package: s.Release.Package, Release: s.Release.Name, Version: s.Release.Version}
}

// InstallPos returns where a path leads from the CSV's install strategy.
func (s *Snapshot) InstallPos(path ...string) finding.Pos {
	return s.Original.CSV.Pos(append([]string{"spec", "install", "spec"}, path...)...)
}

// NamePos returns where the CSV has its name.
func (s *Snapshot) NamePos() finding.Pos { return s.Original.CSV.Pos("metadata", "name") }

func (s *Snapshot) readManifests() error {
	t := s.Tree
	for _, rel := range t.Skipped {
		if path.Dir(rel) == tree.Manifests {
			s.Warnings.Addf(StrayFile, finding.Pos{File: t.Path(rel)}, "move it out of manifests/",
				"skipped; bundle validation rejects folders and hidden files here")
		}
	}
	if len(t.Others) > 0 && t.Real(tree.Manifests) != "." {
		s.Warnings.Add(StrayFile.At(finding.Pos{File: t.Path(t.Others[0])}, "keep them out of the bundle's image",
			"skipped %s here, which are not YAML files with an object", finding.Count(len(t.Others), "file")).AsNote())
	}
	finding.Each(errors.Join(t.Doubtful...), func(p *finding.Problem) {
		s.Warnings.Addf(StrayFile, p.Pos, p.Fix, "skipped, though it may be meant as a manifest: %s", p.What)
	})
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
			errs = append(errs, finding.Errorf(m.Pos("kind"), "a bundle holds exactly one: remove the other",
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
	return finding.Errorf(finding.Pos{File: t.Path(tree.Manifests)}, fix, "no ClusterServiceVersion found")
}

// warnOfOwners catches what was a stand-in, and still names the CSV of its time. OLM v0 looks that CSV up, and fails.
func (s *Snapshot) warnOfOwners() {
	for _, m := range s.Original.All {
		for i, ref := range yamledit.Items(yamledit.Get(m.Doc.Root, "metadata", "ownerReferences")) {
			owner := yamledit.Strings(ref)
			if owner["kind"] == v1alpha1.ClusterServiceVersionKind && owner["name"] != s.CSV.Name && !IsStandIn(m.File) {
				s.Warnings.Addf(StaleOwner, m.Pos("metadata", "ownerReferences", strconv.Itoa(i), "name"),
					"remove ownerReferences, or name "+s.CSV.Name+" there",
					"%s is owned by %s, so OLM cannot install it with %s", m.ID, owner["name"], s.CSV.Name)
			}
		}
	}
}
