package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Selector is how an object picks others by their labels.
type Selector struct {
	metav1.LabelSelector
	// Picks is the kind that it picks.
	Picks string
	Pos   diag.Pos
}

// Matches reports whether the selector picks an object. One that is not valid picks nothing.
func (s Selector) Matches(have labels.Set) bool {
	compiled, err := metav1.LabelSelectorAsSelector(&s.LabelSelector)
	return err == nil && compiled.Matches(have)
}

// Flips reports whether the selector matches exactly one of two label sets.
func (s Selector) Flips(before, after labels.Set) bool { return s.Matches(before) != s.Matches(after) }

// Uses reports whether the selector looks at a key.
func (s Selector) Uses(key string) bool {
	_, ok := s.MatchLabels[key]
	return ok || slices.ContainsFunc(s.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key })
}

// Aggregators returns the selectors of a ClusterRole's aggregation rule.
func (r RBAC) Aggregators(pos diag.Pos) (out []Selector) {
	if r.AggregationRule != nil {
		for _, s := range r.AggregationRule.ClusterRoleSelectors {
			out = append(out, Selector{s, "ClusterRole", pos})
		}
	}
	return out
}

// ReadSelector reads a label selector, with its values as they were typed.
func ReadSelector(n *yaml.Node) metav1.LabelSelector {
	out := metav1.LabelSelector{MatchLabels: yamledit.Strings(yamledit.Get(n, "matchLabels"))}
	for _, e := range yamledit.Items(yamledit.Get(n, "matchExpressions")) {
		r := metav1.LabelSelectorRequirement{
			Key:      yamledit.Text(yamledit.Get(e, "key")),
			Operator: metav1.LabelSelectorOperator(yamledit.Text(yamledit.Get(e, "operator"))),
		}
		for _, v := range yamledit.Items(yamledit.Get(e, "values")) {
			r.Values = append(r.Values, yamledit.Text(v))
		}
		out.MatchExpressions = append(out.MatchExpressions, r)
	}
	return out
}

func (m *Manifest) readSelectors() {
	spec := yamledit.Get(m.Doc.Root, "spec")
	add := func(picks string, parent *yaml.Node, field string) {
		if n := yamledit.Get(parent, field); yamledit.IsMap(n) {
			m.Selectors = append(m.Selectors, Selector{ReadSelector(n), picks, m.Doc.Pos(n)})
		}
	}
	switch m.ID.Kind {
	case "ClusterRole":
		m.Selectors = m.RBAC.Aggregators(m.Pos("aggregationRule"))
	case "Service":
		if n := yamledit.Get(spec, "selector"); yamledit.IsMap(n) {
			m.Selectors = []Selector{{metav1.LabelSelector{MatchLabels: yamledit.Strings(n)}, "Pod", m.Doc.Pos(n)}}
		}
	case "ServiceMonitor":
		add("Service", spec, "selector")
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

// MayAggregate reports whether a key on a role can feed its rules into another role: one of the bundle's,
// or by the usual spelling of such keys, one of the cluster's.
func (s *Set) MayAggregate(key string) bool {
	return strings.Contains(key, "aggregate-to") || slices.ContainsFunc(s.aggregators, func(a Selector) bool { return a.Uses(key) })
}
