package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "owned-version-unserved",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds:    "The CSV's last owned entry for a CRD names a version that the CRD does not serve.",
	OnV0:     "OLM checks only that entry, so the CSV stays Pending.",
	OnV1:     "It does not arise.",
	Fix:      "List a served version last for that CRD.",
	Example:  example.Of(example.CRD("served: true", "served: false")),
}, checkOwnedVersionUnserved)

// checkOwnedVersionUnserved mirrors OLM v0's requirement check, which keeps only the last owned entry for each CRD.
func checkOwnedVersionUnserved(b *history.Bundle, report rule.Report) {
	if !onV0(b) {
		return
	}
	last := map[string]int{}
	for i, owned := range b.CSV.CRDs {
		last[owned.Name] = i
	}
	for _, crd := range crdsOf(b) {
		i, isOwned := last[crd.Name]
		for _, v := range crd.Spec.Versions {
			if isOwned && v.Name == b.CSV.CRDs[i].Version && !v.Served {
				report.Addf(finding.Pos{File: b.CSV.File, Line: b.CSV.CRDs[i].Line},
					"list a served version last for this CRD, or remove this entry",
					"the last owned entry for %s names %s, which the CRD does not serve. On OLM v0 the CSV stays Pending",
					crd.Name, v.Name)
			}
		}
	}
}
