package labels

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/install"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "shipped-account",
	Family:   finding.OfLabels,
	Severity: finding.Warning,
	Finds: "The bundle ships a deployment's account, as --service-accounts asked. It is a note on OLM v1, which " +
		"needs the account shipped.",
	Why:     `OLM installs the bundle, but "operator-sdk bundle validate" rejects it.`,
	Fix:     "Validate before you expand, or expand without --service-accounts.",
	Example: example.Of(example.Expand(), example.Run("expand --service-accounts --namespace lamp --label team=a bundle")),
}, checkShippedAccount)

func checkShippedAccount(b *history.Bundle, report rule.Report) {
	const rejects = `"operator-sdk bundle validate" rejects the account %s, which a deployment uses; `
	for _, account := range install.ShippedAccounts(b) {
		pos := account.Pos("metadata", "name")
		if len(b.Moved) > 0 {
			note := report.At(pos, "run that validation before expand", rejects+"OLM v1 needs it shipped", account.ID.Name)
			report.Add(note.AsNote())
		} else if b.Lock.Settings().ServiceAccounts {
			report.Addf(pos, "expand without --service-accounts if the bundle must pass that validation",
				rejects+"OLM installs it all the same", account.ID.Name)
		}
	}
}
