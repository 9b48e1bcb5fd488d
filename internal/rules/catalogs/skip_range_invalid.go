package catalogs

import (
	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// SkipRangeInvalid is for a catalog's entries, and for CSVs.
var SkipRangeInvalid = rule.ForPackage(rule.Doc{
	Name:     "skip-range-invalid",
	Family:   finding.OfCatalog,
	Severity: finding.Error,
	Finds:    "A skipRange cannot be read. It is a warning in a CSV.",
	Why:      "opm rejects such a catalog. Both OLMs drop the range without a word, which may strand releases.",
	Fix:      `Write a range such as ">=1.0.0 <1.2.0".`,
	Example:  example.Of(example.Catalog("replaces: lamp.v1.0.0", "replaces: lamp.v1.0.0, skipRange: below 1.1")),
}, checkSkipRangeInvalid)

func checkSkipRangeInvalid(p *history.Package, report rule.Report) {
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if e.RangeError() != nil && !c.IsFromCSVs { // there the bundle's own check has it
				report.Add(badRange(e, report).About(p.Subject(c, e.Release)))
			}
		}
	}
}

var _ = rule.Bundles.Add(SkipRangeInvalid, func(b *history.Bundle, report rule.Report) {
	if claim := catalog.ClaimOf(b.Snapshot, b.Disk, ""); claim.RangeError() != nil {
		report.Add(badRange(&claim.Entry, report).As(finding.Warning))
	}
})

func badRange(e *graph.Entry, report rule.Report) finding.Problem {
	return report.At(e.Edges(), `write a range such as ">=1.0.0 <1.2.0"`,
		"the skipRange %q of %s cannot be read: %v", e.SkipRange, e.Name, e.RangeError())
}
