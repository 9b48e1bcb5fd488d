package catalogs

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForGroup(rule.Doc{
	Name:     "crd-shared",
	Family:   finding.OfCatalog,
	Severity: finding.Note,
	Finds:    "Two packages own one CRD.",
	OnV0:     "If both watch all namespaces, the second CSV fails.",
	OnV1:     "OLM refuses the second extension.",
	Fix:      "Let one package own the CRD, and the other require it.",
	Example: example.Of(
		example.Replace("old/metadata/annotations.yaml", "package.v1: lamp", "package.v1: torch"),
	).Then("check old bundle"),
}, checkCRDShared)

func checkCRDShared(packages []*history.Package, report rule.Report) {
	reportShared(packages, "own the CRD", func(f *history.Footprint) sets.Set[string] { return f.CRDs }, report)
}
