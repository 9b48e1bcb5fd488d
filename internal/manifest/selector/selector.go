// Package selector reads label selectors, and says what they match.
package selector

import (
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Selector is how an object selects others by their labels.
type Selector struct {
	metav1.LabelSelector
	// Kind is the kind that it selects.
	Kind  string
	Owner Owner
	Pos   finding.Pos
	// Ports names those that a ServiceMonitor scrapes. An empty name stands for any.
	Ports []string
}

// Owner is the object that has a selector, or the part of a CSV that has it.
type Owner struct{ Kind, Name string }

func (o Owner) String() string { return o.Kind + " " + o.Name }

// Scrapes reports whether a ServiceMonitor may have a use for a Service with these ports.
func (s Selector) Scrapes(ports []string) bool {
	return len(s.Ports) == 0 ||
		slices.ContainsFunc(s.Ports, func(name string) bool { return name == "" || slices.Contains(ports, name) })
}

// Matches reports whether the selector selects an object. One that is not valid selects nothing.
func (s Selector) Matches(have labels.Set) bool {
	compiled, err := metav1.LabelSelectorAsSelector(&s.LabelSelector)
	return err == nil && compiled.Matches(have)
}

// Flips reports whether the selector matches exactly one of two label sets.
func (s Selector) Flips(before, after labels.Set) bool { return s.Matches(before) != s.Matches(after) }

// Uses reports whether the selector looks at a key.
func (s Selector) Uses(key string) bool {
	_, ok := s.MatchLabels[key]
	return ok ||
		slices.ContainsFunc(s.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key })
}

// Read reads a label selector, with its values as they were typed.
func Read(n *yaml.Node) metav1.LabelSelector {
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
