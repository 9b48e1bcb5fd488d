package catalogs

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "channel-cycle",
	Family:   finding.OfCatalog,
	Severity: finding.Error,
	Finds:    "The replaces of a channel lead in a circle.",
	Why:      "OLM v0 resolves no subscription to the channel. opm rejects most such catalogs.",
	Fix:      "Let each release replace an earlier one.",
	Example:  example.Of(example.Catalog("{name: lamp.v1.0.0}", "{name: lamp.v1.0.0, replaces: lamp.v1.1.0}")),
}, checkChannelCycle)

func checkChannelCycle(p *history.Package, report rule.Report) {
	const fix = "let each release replace an earlier one"
	for _, c := range p.Channels {
		if chain, isCycle := c.Chain(); isCycle {
			last := chain[len(chain)-1]
			report.Add(report.At(last.Edges(), fix, "in the channel %s, %s replaces %s, which leads back to it",
				c.Title(), last.Name, last.Replaces).About(p.Subject(c, last.Release)))
		} else if len(chain) == 0 && len(c.Entries) > 0 {
			report.Add(report.At(c.Place(), fix, "in the channel %s, every entry is replaced or skipped by another",
				c.Title()).About(p.Subject(c, nil)))
		}
	}
}
