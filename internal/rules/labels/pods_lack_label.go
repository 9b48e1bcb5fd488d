package labels

import (
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "pods-lack-label",
	Family:   finding.OfLabels,
	Severity: finding.Note,
	Finds:    "A deployment's pods lack a required key. A required key is not required of pods.",
	Why:      "Costs are often billed by pod.",
	Fix:      "If pods need the key too, expand with --pods.",
	Example:  example.Of(example.Expand(), example.Pass("--require team")),
}, checkPodsLackLabel)

// checkPodsLackLabel only notes: pods are no object of the bundle's, but a cluster's own rules often look at them.
func checkPodsLackLabel(b *history.Bundle, report rule.Report) {
	for _, key := range requiredKeys(b) {
		var lacking []string
		for i, d := range b.CSV.Deployments {
			if _, has := b.Current.CSV.Strings(field.Labels.Path(field.Pods, i))[key]; !has {
				lacking = append(lacking, d.Name)
			}
		}
		if len(lacking) > 0 {
			report.Add(report.At(b.InstallPos("deployments"), "if pods need it too, declare it and expand with --pods",
				"the pods of %s lack %s, which is no error: --require does not apply to pods", finding.Some(lacking), key).In(key))
		}
	}
}
