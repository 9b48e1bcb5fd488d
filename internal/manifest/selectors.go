package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Aggregators returns the selectors of a ClusterRole's aggregation rule.
func (r RBAC) Aggregators(pos diag.Pos) (out []selector.Selector) {
	if r.AggregationRule != nil {
		for _, s := range r.AggregationRule.ClusterRoleSelectors {
			out = append(out, selector.Selector{LabelSelector: s, Kind: "ClusterRole", Pos: pos})
		}
	}
	return out
}

func (m *Manifest) readSelectors() {
	spec := yamledit.Get(m.Doc.Root, "spec")
	add := func(kind string, parent *yaml.Node, field string) {
		if n := yamledit.Get(parent, field); yamledit.IsMap(n) {
			m.Selectors = append(m.Selectors, selector.Selector{LabelSelector: selector.Read(n), Kind: kind, Pos: m.Doc.Pos(n)})
		}
	}
	switch m.ID.Kind {
	case "ClusterRole":
		m.Selectors = m.RBAC.Aggregators(m.Pos("aggregationRule"))
	case "Service":
		m.Ports = textsOf(yamledit.Get(spec, "ports"), "name")
		if n := yamledit.Get(spec, "selector"); yamledit.IsMap(n) {
			plain := metav1.LabelSelector{MatchLabels: yamledit.Strings(n)}
			m.Selectors = []selector.Selector{{LabelSelector: plain, Kind: "Pod", Pos: m.Doc.Pos(n)}}
		}
	case "ServiceMonitor":
		add("Service", spec, "selector")
		for i := range m.Selectors {
			m.Selectors[i].Ports = textsOf(yamledit.Get(spec, "endpoints"), "port")
		}
	case "PodDisruptionBudget", "PodMonitor":
		add("Pod", spec, "selector")
	case "NetworkPolicy":
		add("Pod", spec, "podSelector")
		for _, side := range [][2]string{{"ingress", "from"}, {"egress", "to"}} {
			for _, rule := range yamledit.Items(yamledit.Get(spec, side[0])) {
				for _, peer := range yamledit.Items(yamledit.Get(rule, side[1])) {
					add("Pod", peer, "podSelector")
				}
			}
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
