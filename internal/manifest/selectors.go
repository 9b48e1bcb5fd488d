package manifest

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Aggregators returns the selectors of a ClusterRole's aggregation rule.
func (r RBAC) Aggregators(pos finding.Pos) (out []selector.Selector) {
	if r.AggregationRule != nil {
		for _, s := range r.AggregationRule.ClusterRoleSelectors {
			out = append(out, selector.Selector{LabelSelector: s, Kind: "ClusterRole", Pos: pos})
		}
	}
	return out
}

// monitor is the part of a ServiceMonitor or a PodMonitor that selects. Their own types are in a large module.
type monitor struct {
	Spec struct {
		Selector metav1.LabelSelector `json:"selector"`
	} `json:"spec"`
}

// selectorFields holds the selectors' fields for each kind of a bundle that has any.
var selectorFields = sync.OnceValue(func() map[string][]selector.Field {
	return map[string][]selector.Field{
		"ClusterServiceVersion": selector.FieldsOf(reflect.TypeFor[v1alpha1.ClusterServiceVersion]()),
		"NetworkPolicy":         selector.FieldsOf(reflect.TypeFor[networkingv1.NetworkPolicy]()),
		"PodDisruptionBudget":   selector.FieldsOf(reflect.TypeFor[policyv1.PodDisruptionBudget]()),
		"PodMonitor":            selector.FieldsOf(reflect.TypeFor[monitor]()),
		"ServiceMonitor":        selector.FieldsOf(reflect.TypeFor[monitor]()),
	}
})

// otherObject is the kind of a selector for objects that no bundle holds, or whose kind is not known.
const otherObject = "object"

// selectedKinds says what a field's selector selects. A selector of namespaces sees none of a bundle's labels.
func (m *Manifest) selectedKinds(f selector.Field, found selector.Found) []string {
	switch {
	case f.Name == "namespaceSelector":
		return nil
	case m.ID.Kind == "ServiceMonitor":
		return []string{"Service"}
	case m.ID.Kind != v1alpha1.ClusterServiceVersionKind:
		return []string{"Pod"}
	}
	switch f.Holder {
	case reflect.TypeFor[appsv1.DeploymentSpec](): // csv.Deployment has that one
		return nil
	case reflect.TypeFor[corev1.PodAffinityTerm](), reflect.TypeFor[corev1.TopologySpreadConstraint]():
		return []string{"Pod"}
	case reflect.TypeFor[v1alpha1.WebhookDescription]():
		return append(interceptedKinds(found.Items[0]), otherObject)
	}
	return []string{otherObject}
}

// interceptedKinds returns the kinds that a webhook's rules match, of those that olmlabel can label.
func interceptedKinds(webhook *yaml.Node) (kinds []string) {
	var rules []admissionv1.Rule
	_ = yamledit.Decode(yamledit.Get(webhook, "rules"), &rules) // rules that do not decode match nothing
	has := func(list []string, item string) bool {
		return slices.Contains(list, item) || slices.Contains(list, "*") || slices.Contains(list, "*/*")
	}
	for _, kind := range append(slices.Sorted(maps.Keys(Kinds)), "Pod") {
		resource := Resource(schema.GroupVersionKind{Group: Kinds[kind].Group, Kind: kind})
		if slices.ContainsFunc(rules, func(r admissionv1.Rule) bool {
			return has(r.APIGroups, resource.Group) && has(r.Resources, resource.Resource)
		}) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// WebhookOwner is the kind in the Owner of a webhook's objectSelector.
const WebhookOwner = "webhook"

// ownerOf names the object, or the part of a CSV, that a selector belongs to.
func (m *Manifest) ownerOf(f selector.Field, found selector.Found) selector.Owner {
	switch {
	case m.ID.Kind != v1alpha1.ClusterServiceVersionKind || len(found.Items) == 0:
		return selector.Owner{Kind: m.ID.Kind, Name: m.ID.Name}
	case f.Holder == reflect.TypeFor[v1alpha1.WebhookDescription]():
		return selector.Owner{Kind: WebhookOwner, Name: yamledit.Text(yamledit.Get(found.Items[0], "generateName"))}
	}
	return selector.Owner{Kind: "Deployment", Name: yamledit.Text(yamledit.Get(found.Items[0], "name"))}
}

func (m *Manifest) readSelectors() {
	spec := yamledit.Get(m.Doc.Root, "spec")
	for _, f := range selectorFields()[m.ID.Kind] {
		for _, found := range f.In(m.Doc.Root) {
			for _, kind := range m.selectedKinds(f, found) {
				m.Selectors = append(m.Selectors, selector.Selector{
					LabelSelector: selector.Read(found.Node),
					Kind:          kind,
					Owner:         m.ownerOf(f, found),
					Pos:           m.Doc.Pos(found.Node),
					Ports:         textsOf(yamledit.Get(spec, "endpoints"), "port"),
				})
			}
		}
	}
	self := selector.Owner{Kind: m.ID.Kind, Name: m.ID.Name}
	switch m.ID.Kind {
	case "ClusterRole":
		for _, s := range m.RBAC.Aggregators(m.Pos("aggregationRule")) {
			s.Owner = self
			m.Selectors = append(m.Selectors, s)
		}
	case "Service": // its selector is a plain map
		m.Ports = textsOf(yamledit.Get(spec, "ports"), "name")
		if n := yamledit.Get(spec, "selector"); yamledit.IsMap(n) {
			plain := metav1.LabelSelector{MatchLabels: yamledit.Strings(n)}
			m.Selectors = []selector.Selector{{LabelSelector: plain, Kind: "Pod", Owner: self, Pos: m.Doc.Pos(n)}}
		}
	}
}

func textsOf(list *yaml.Node, key string) (out []string) {
	for _, item := range yamledit.Items(list) {
		out = append(out, yamledit.Text(yamledit.Get(item, key)))
	}
	return out
}

// MayAggregate reports whether a key on a role can feed its rules into another role: one of the bundle's,
// or by the usual spelling of such keys, one of the cluster's.
func (s *Set) MayAggregate(key string) bool {
	return label.Aggregates(key) ||
		slices.ContainsFunc(s.aggregators, func(a selector.Selector) bool { return a.Uses(key) })
}
