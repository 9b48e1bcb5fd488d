// Package manifest reads the files of manifests/ the way OLM does.
package manifest

import (
	"cmp"
	"path"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// StandInPrefix starts the name of every file that olmlabel adds to manifests/.
const StandInPrefix = "olmlabel_"

// The fixes for a kind that is not Shippable, and for an empty first document.
const (
	TakeItOut        = "take it out of the bundle, and let the operator create it"
	RemoveEmptyFirst = `remove this "---", or all that is above it`
)

// IsStandIn reports whether a file has a stand-in's name.
func IsStandIn(file string) bool { return strings.HasPrefix(path.Base(file), StandInPrefix) }

// ID tells the objects of one bundle apart.
type ID struct{ Group, Kind, Name string }

// Identify returns an object's ID.
func Identify(apiVersion, kind, name string) ID {
	return ID{schema.FromAPIVersionAndKind(apiVersion, kind).Group, kind, name}
}

func (id ID) String() string { return id.Kind + " " + id.Name }

// Manifest is a file that holds an object.
type Manifest struct {
	// File is relative to the bundle.
	File string
	// Doc shows only the metadata of objects whose body olmlabel never edits or compares.
	Doc        *yamledit.Doc
	APIVersion string
	ID         ID
	// HasGenerateName is set when ID.Name is one.
	HasGenerateName bool
	RBAC            RBAC
	Selectors       []selector.Selector
	// Ports returns the names of a Service's ports.
	Ports []string

	// text is set if the object is not the first of its file.
	text []byte
}

// RBAC holds the fields of any of the four RBAC kinds.
type RBAC struct {
	Rules           []rbacv1.PolicyRule     `json:"rules"`
	AggregationRule *rbacv1.AggregationRule `json:"aggregationRule"`
	RoleRef         rbacv1.RoleRef          `json:"roleRef"`
	Subjects        []rbacv1.Subject        `json:"subjects"`
}

// Pos returns where a path leads, or as far as it does.
func (m *Manifest) Pos(path ...string) finding.Pos { return m.Doc.PosOf(path...) }

// Ref names the object in a finding.
func (m *Manifest) Ref() finding.Object {
	return finding.Object{APIVersion: m.APIVersion, Kind: m.ID.Kind, Name: m.ID.Name}
}

// Text returns the scalar at a path.
func (m *Manifest) Text(path ...string) string {
	return yamledit.Text(yamledit.Get(m.Doc.Root, path...))
}

// Strings returns the string map at a path, as a new map.
func (m *Manifest) Strings(path []string) map[string]string {
	return yamledit.Strings(yamledit.Get(m.Doc.Root, path...))
}

// Labels returns the object's own labels, as a new map.
func (m *Manifest) Labels() map[string]string { return m.Strings(field.Labels.Path(field.Manifest, 0)) }

// LabelPos returns where the object has its labels, or one of them.
func (m *Manifest) LabelPos(key ...string) finding.Pos {
	return m.Pos(append(field.Labels.Path(field.Manifest, 0), key...)...)
}

// read returns nil for a file that holds no object, which OLM skips too.
func (s *Snapshot) read(name, rel string, data []byte) (*Manifest, error) {
	doc, err := yamledit.ParseManifest(name, data)
	// OLM goes by the content, so a broken file of any name is an error if it may start with an object.
	if err != nil && (tree.IsYAML(rel) || tree.StartsLikeObject.Match(data)) {
		return nil, err
	}
	if parses := err == nil; !parses || yamledit.Text(yamledit.Get(doc.Root, "kind")) == "" {
		s.Warnings.Addf(StrayFile, finding.Pos{File: name}, "move it out of manifests/",
			"skipped; it is not a Kubernetes manifest")
		return nil, nil
	}
	m := &Manifest{File: rel, Doc: doc}
	m.APIVersion = cmp.Or(m.Text("apiVersion"), impliedAPIVersion(m.Text("kind")))
	m.ID = Identify(m.APIVersion, m.Text("kind"), m.Text("metadata", "name"))
	if m.ID.Name == "" {
		m.ID.Name = m.Text("metadata", "generateName")
		m.HasGenerateName = true
	}
	if m.ID.Name == "" && !Kinds[m.ID.Kind].Shippable && m.ID.Kind != "List" {
		return nil, finding.Errorf(m.Pos("kind"), "keep this file out of the bundle's manifests folder",
			"OLM cannot install the kind %s", m.ID.Kind)
	}
	if m.ID.Name == "" {
		return nil, finding.Errorf(m.Pos("kind"), "set metadata.name, and keep one object in each file",
			"the %s has no name", m.ID.Kind)
	}
	s.warnOfOddities(m)
	// What does not decode is left out: the object would not install, with or without labels.
	if m.ID.Group == rbacv1.GroupName {
		_ = yamledit.Decode(doc.Root, &m.RBAC)
	}
	m.readSelectors()
	if m.ID.Kind != v1alpha1.ClusterServiceVersionKind &&
		m.ID.Kind != field.PullSecrets.Kind &&
		m.ID.Group != rbacv1.GroupName &&
		!IsStandIn(rel) {
		m.Doc = doc.Narrow("metadata")
	}
	return m, nil
}

func (s *Snapshot) warnOfOddities(m *Manifest) {
	doc := m.Doc
	path := field.Labels.Path(field.Manifest, 0)
	for _, e := range yamledit.Entries(yamledit.Get(doc.Root, path...)) {
		if !yamledit.IsText(e.Value) && !yamledit.IsNull(e.Value) {
			s.Warnings.Addf(LabelNotText, doc.Pos(e.Key), "put it in quotes",
				"label %s is not a string, which OLM cannot install", e.Key.Value)
		}
	}
	for i := range len(path) + 1 {
		for _, key := range yamledit.Repeated(yamledit.Get(doc.Root, path[:i]...)) {
			if i == len(path) || key.Value == path[i] {
				s.Warnings.Addf(DuplicateKey, doc.Pos(key), "keep one of them",
					"%s is given twice; OLM reads only this one, and so does olmlabel", key.Value)
			}
		}
	}
}
