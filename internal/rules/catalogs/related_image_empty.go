package catalogs

import (
	"cmp"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "related-image-empty",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "A catalog's entry has a related image without a reference.",
	Why:      "Mirroring the catalog stops there.",
	Fix:      "Give it a reference, or remove it.",
	Example: example.Of(example.Insert(example.CatalogFile,
		"lamp-bundle:1.1.0", `relatedImages: [{name: bulb, image: ""}]`)),
}, checkRelatedImageEmpty)

func checkRelatedImageEmpty(p *history.Package, report rule.Report) {
	for _, r := range p.Sorted() {
		b := cmp.Or(p.Catalog, &catalog.Package{}).Bundles[r.Name]
		if b == nil || b.Image == "" { // opm lists the bundle's own image too, even if it has none
			continue
		}
		for _, related := range b.RelatedImages() {
			if related.Image == "" {
				report.Add(report.At(r.Place(), "give it a reference, or remove it",
					"the related image %q of %s has no reference", related.Name, r.Name).About(p.Subject(nil, r)).In(related.Name))
			}
		}
	}
}
