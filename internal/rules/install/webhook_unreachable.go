package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "webhook-unreachable",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds:    "A deployment serves webhooks or an API, and its selector has no matchLabels.",
	Why:      "OLM ignores matchExpressions for the Service. The install succeeds, and no call arrives.",
	Fix:      "Select the pods by matchLabels.",
	Example: example.Of(
		example.CSV("matchLabels: {app: lamp}", "matchExpressions: [{key: app, operator: In, values: [lamp]}]")),
}, checkWebhookUnreachable)

func checkWebhookUnreachable(b *history.Bundle, report rule.Report) {
	for _, w := range wholes(b) {
		d := w.Deployment
		if w.Kind == "Service" && d != nil && len(d.Selector.MatchLabels) == 0 && len(d.Selector.MatchExpressions) > 0 {
			report.Addf(d.SelectorIn(b.Snapshot).Pos,
				"add matchLabels. In a published operator, rename the deployment too, since a selector cannot change",
				"OLM gives the Service %s only the matchLabels of Deployment %s, which has none, so it selects no pod",
				w.Name, d.Name)
		}
	}
}
