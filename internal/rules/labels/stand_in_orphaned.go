package labels

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "stand-in-orphaned",
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds:    "A stand-in is for an object that OLM would not generate, as after a rename or a change of rules.",
	Why:      "OLM installs it on top of what the CSV asks for, so it can grant rights that no reviewer has seen.",
	Fix:      `Delete the file, and run "olmlabel expand" again.`,
	Example:  example.Of(example.Expand(), example.CSV("[list, watch]", "[list]")),
}, checkStandInOrphaned)

func checkStandInOrphaned(b *history.Bundle, report rule.Report) {
	for m, want := range standIns(b) {
		if want == nil {
			report.Addf(m.Pos("metadata", "name"), expandAgain,
				"OLM would not generate %s from this CSV, so it would be installed on top of what the CSV asks for", m.ID)
		}
	}
}
