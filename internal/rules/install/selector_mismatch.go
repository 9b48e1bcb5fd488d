package install

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// SelectorMismatch keeps every OLM from installing.
var SelectorMismatch = rule.ForBundle(rule.Doc{
	Name:     "selector-mismatch",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds:    "A Deployment's selector does not match its pod template.",
	Why:      "Kubernetes refuses the Deployment.",
	Fix:      "Give the pod template the selector's labels.",
	Example:  example.Of(example.CSV("matchLabels: {app: lamp}", "matchLabels: {app: light}")),
}, checkSelectorMismatch)

func checkSelectorMismatch(b *history.Bundle, report rule.Report) {
	file := b.Current.CSV
	for i, d := range b.CSV.Deployments {
		pos := file.Pos(slices.Concat(field.Deployments, []string{strconv.Itoa(i), "spec", "selector"})...)
		s := selector.Selector{LabelSelector: d.Selector}
		if len(d.Selector.MatchLabels)+len(d.Selector.MatchExpressions) == 0 {
			report.Addf(pos, "set spec.selector.matchLabels to labels of the pod template",
				"Deployment %s has no selector", d.Name)
		} else if !s.Matches(file.Strings(field.Labels.Path(field.Pods, i))) {
			report.Addf(pos, "give the pod template the selector's labels",
				"the selector of Deployment %s (%s) does not match its pod template, so Kubernetes would refuse it",
				d.Name, metav1.FormatLabelSelector(&d.Selector))
		}
	}
}
