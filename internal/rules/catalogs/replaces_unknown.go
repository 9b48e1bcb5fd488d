package catalogs

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "replaces-unknown",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "An entry replaces a release that the package does not have, while nothing follows an earlier release.",
	Why:      "The name is most likely mistyped, and the earlier release gets no upgrade.",
	Fix:      "Correct the name.",
	Example:  example.Of(example.Catalog("replaces: lamp.v1.0.0", "replaces: lamp.1.0.0")),
}, checkReplacesUnknown)

func checkReplacesUnknown(p *history.Package, report rule.Report) {
	for _, m := range p.Mistakes() {
		report.Add(report.At(m.Edges(), "if "+m.Meant.Name+" is meant, correct the name",
			"%s replaces %s, which the package does not have, and in the channel %s nothing follows %s",
			m.Name, m.Replaces, m.Channel.Title(), m.Meant.Name).About(p.Subject(m.Channel, m.Release)))
	}
}
