// Package sdk recovers the labels, annotations and pull secrets that operator-sdk drops when it folds roles, bindings
// and accounts into a CSV, and leaves the Namespace out.
package sdk

import (
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Stream is the part of kustomize's output that matters here.
type Stream struct {
	name string
	// byName holds roles and accounts, by kind and name.
	byName                            map[[2]string]*object
	bindings, deployments, namespaces []*object
	// aggregators are the selectors of all aggregated ClusterRoles.
	aggregators []selector.Selector
}

type object struct {
	kind, name, namespace string
	pos                   finding.Pos
	values                map[*field.Field]map[string]string
	manifest.RBAC
}

// Parse reads a stream of YAML documents, JSON objects or Lists.
func Parse(name string, data []byte) (*Stream, error) {
	s := &Stream{name: name, byName: map[[2]string]*object{}}
	for root, err := range yamledit.ParseAll(name, data) {
		if err == nil {
			err = s.add(root)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(s.byName)+len(s.bindings) == 0 {
		return nil, finding.Errorf(finding.Pos{File: name}, `give what "kustomize build config/manifests" prints`,
			"the file holds no role, binding or service account")
	}
	return s, nil
}

func (s *Stream) add(n *yaml.Node) error {
	o := &object{
		kind: yamledit.Text(yamledit.Get(n, "kind")), name: yamledit.Text(yamledit.Get(n, "metadata", "name")),
		pos: finding.Pos{File: s.name, Line: n.Line}, values: map[*field.Field]map[string]string{},
	}
	o.namespace = yamledit.Text(yamledit.Get(n, "metadata", "namespace"))
	for _, f := range field.All {
		o.values[f] = f.Read(n, field.Manifest, 0)
	}
	switch o.kind {
	case "List":
		for _, item := range yamledit.Items(yamledit.Get(n, "items")) {
			if err := s.add(item); err != nil {
				return err
			}
		}
	case "Deployment":
		s.deployments = append(s.deployments, o)
	case NamespaceKind:
		delete(o.values[field.Labels], corev1.LabelMetadataName) // the API server sets it
		s.namespaces = append(s.namespaces, o)
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", rbacv1.ServiceAccountKind:
		if err := yamledit.Decode(n, &o.RBAC); err != nil {
			return finding.Errorf(o.pos, "correct it to match the Kubernetes API", "cannot read %s %s: %v", o.kind, o.name, err)
		}
		s.aggregators = append(s.aggregators, o.Aggregators(o.pos)...)
		if o.RoleRef.Name != "" {
			s.bindings = append(s.bindings, o)
		} else {
			s.byName[[2]string{o.kind, o.name}] = o
		}
	}
	return nil
}
