package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "kind-needs-crd",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds:    "With --portable: the bundle ships a kind, such as ServiceMonitor, that some clusters lack.",
	Why:      "The install fails on those clusters.",
	Fix:      "Let the operator create the object where the kind exists, or say that it is required.",
	Example: example.Of(
		example.Manifest("{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: lamp}}"),
		example.Pass("--portable")),
}, checkKindNeedsCRD)

func checkKindNeedsCRD(b *history.Bundle, report rule.Report) {
	for _, m := range b.Current.All {
		if kind := manifest.Kinds[m.ID.Kind]; kind.NeedsCRD() && b.Checks.IsPortable() {
			report.Addf(m.Pos("kind"), "let the operator create it where the kind exists, or say that it is required",
				"the install fails on a cluster that lacks the kind %s of %s", m.ID.Kind, kind.Group)
		}
	}
}
