package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "versions-differ",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds:    "A CRD serves a version with a field that the stored version lacks, and no webhook converts them.",
	Why:      "The API server drops that field from every object that is written in that version.",
	Fix:      "Add a conversion webhook, or stop serving that version.",
	Example: example.Of(example.Insert(example.CRDFile, "versions:", `  - name: v1alpha1
    served: true
    storage: false
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}`)),
}, checkVersionsDiffer)

func checkVersionsDiffer(b *history.Bundle, report rule.Report) {
	for _, c := range crdsOf(b) {
		lost := schema.LostOnWrite(c.decoded.Outline)
		if len(lost) == 0 || c.decoded.Outline.Converts || kube.IsConverted(b.Snapshot, c.Name) {
			continue
		}
		report.Add(finding.Listing(lost, func(fields []string) finding.Problem {
			return report.At(c.file.Pos("metadata", "name"), "add a conversion webhook, or stop serving that version",
				"nothing converts the CRD %s, and its stored version lacks fields of another, so a write drops them: %s",
				c.Name, finding.Some(fields))
		}))
	}
}
