package catalogs

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "channel-heads",
	Family:   finding.OfCatalog,
	Severity: finding.Error,
	Finds:    "A channel has several heads, or no entry.",
	Why:      "opm rejects the catalog, and OLM v0 resolves no subscription to the channel.",
	Fix:      "Let the highest release replace or skip the other heads.",
	Example:  example.Of(example.Catalog(", replaces: lamp.v1.0.0", "")),
}, checkChannelHeads)

func checkChannelHeads(p *history.Package, report rule.Report) {
	for _, c := range p.Channels {
		if len(c.Entries) == 0 {
			report.Add(report.At(c.Place(), "add an entry, or remove the channel", "the channel %s is empty", c.Title()).
				About(p.Subject(c, nil)))
		}
		var names []string
		for _, head := range c.Heads() {
			names = append(names, head.Name)
		}
		names = slices.Compact(names)
		if len(names) > 1 && !c.IsFromCSVs { // there the lower heads are reported as stranded
			head := c.Head()
			f := report.At(head.Edges(), "let "+head.Name+" replace or skip the others",
				"the channel %s has several heads: %s", c.Title(), strings.Join(names, ", "))
			report.Add(f.About(p.Subject(c, head.Release)).OfEach(names[:len(names)-1]))
		}
	}
}
