package bundle

import (
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// identity tells the objects of one bundle apart.
type identity struct{ group, kind, name string }

func identify(apiVersion, kind, name string) identity {
	return identity{schema.FromAPIVersionAndKind(apiVersion, kind).Group, kind, name}
}

// manifest is a file of manifests/ that holds an object.
type manifest struct {
	file       string
	doc        *yamledit.Doc
	apiVersion string
	id         identity
	// generated is set when id.name is a generateName.
	generated bool
	rbac      rbacFields
	// podSelector is how the object picks pods, or nil.
	podSelector *metav1.LabelSelector
}

// rbacFields are those of any of the four RBAC kinds.
type rbacFields struct {
	Rules           []rbacv1.PolicyRule     `json:"rules"`
	AggregationRule *rbacv1.AggregationRule `json:"aggregationRule"`
	RoleRef         rbacv1.RoleRef          `json:"roleRef"`
	Subjects        []rbacv1.Subject        `json:"subjects"`
}

var metadataLabels = []string{"metadata", "labels"}

func (m *manifest) pos(path ...string) diag.Pos { return m.doc.Pos(yamledit.Get(m.doc.Root, path...)) }

func (m *manifest) text(path ...string) string {
	return yamledit.Text(yamledit.Get(m.doc.Root, path...))
}

func (m *manifest) labelsAt(path []string) map[string]string {
	return yamledit.Strings(yamledit.Get(m.doc.Root, path...))
}

// readManifest returns nil for a file that holds no object, which OLM skips too.
func readManifest(name, rel string, data []byte) (m *manifest, warnings []string, err error) {
	doc, err := yamledit.Parse(name, data)
	if err != nil && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(rel))) {
		return nil, nil, err
	}
	if err != nil || yamledit.Text(yamledit.Get(doc.Root, "kind")) == "" {
		return nil, []string{name + ": skipped; it is not a Kubernetes manifest"}, nil
	}
	m = &manifest{file: rel, doc: doc}
	m.apiVersion = m.text("apiVersion")
	m.id = identify(m.apiVersion, m.text("kind"), m.text("metadata", "name"))
	if m.id.name == "" {
		m.id.name, m.generated = m.text("metadata", "generateName"), true
	}
	if m.id.name == "" {
		return nil, nil, diag.Errorf(m.pos("kind"), "set metadata.name, and keep one object in each file", "the %s has no name", m.id.kind)
	}
	if doc.NextLine > 0 {
		warnings = append(warnings, diag.Warnf(diag.Pos{File: name, Line: doc.NextLine},
			"not labelled: OLM installs only the first document of a file; move this one to a file of its own"))
	}
	for _, e := range yamledit.Entries(yamledit.Get(doc.Root, metadataLabels...)) {
		if !yamledit.IsText(e.Value) && !yamledit.IsNull(e.Value) {
			warnings = append(warnings, diag.Warnf(doc.Pos(e.Key), "label %s is not a string, which OLM cannot install; put it in quotes", e.Key.Value))
		}
	}
	m.readBody()
	if m.id.kind != v1alpha1.ClusterServiceVersionKind && !isStandInName(rel) {
		m.doc = doc.Narrow("metadata")
	}
	return m, warnings, nil
}

// readBody keeps what the plan needs from beyond the metadata. What does not decode is left out: the
// object would not install, with or without labels.
func (m *manifest) readBody() {
	if m.id.group == rbacv1.GroupName {
		_ = yamledit.Decode(m.doc.Root, &m.rbac)
	}
	spec := yamledit.Get(m.doc.Root, "spec")
	switch m.id.kind {
	case "Service":
		m.podSelector = &metav1.LabelSelector{MatchLabels: yamledit.Strings(yamledit.Get(spec, "selector"))}
	case "PodDisruptionBudget", "PodMonitor":
		_ = yamledit.Decode(yamledit.Get(spec, "selector"), &m.podSelector)
	case "NetworkPolicy":
		_ = yamledit.Decode(yamledit.Get(spec, "podSelector"), &m.podSelector)
	}
}
