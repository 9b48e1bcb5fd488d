package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "conversion-dropped",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds:    "A release drops a CRD's conversion webhook, and still serves versions whose fields differ.",
	Why:      "The upgrade succeeds. From then on the API server drops the fields that the stored version lacks.",
	Fix:      "Keep the conversion webhook for as long as the CRD serves that version.",
	Example: example.Of(
		example.Insert("old/manifests/bulbs.yaml", "scope:", "  conversion: {strategy: Webhook}"),
		example.Insert(example.CRDFile, "versions:", `  - name: v1alpha1
    served: true
    storage: false
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}`)),
}, checkConversionDropped)

func checkConversionDropped(s *history.Step, report rule.Report) {
	for _, now := range s.Now.Sorted() {
		was := s.Was.Shipped[now.ID]
		if was == nil || !was.IsConverted || now.IsConverted || now.CRD == nil {
			continue
		}
		if lost := schema.LostOnWrite(now.CRD); len(lost) > 0 {
			report.Add(report.At(now.Pos, "keep the conversion webhook for as long as the CRD serves that version",
				"%s converts the CRD %s, and this release does not. The upgrade succeeds, and a write then drops %s",
				s.From.Name(), now.ID.Name, finding.Some(lost)).About(about(now.Ref)))
		}
	}
}
