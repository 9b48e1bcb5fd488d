package catalogs

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.Packages.Add(catalog.Invalid, func(p *history.Package, report rule.Report) {
	if p.Catalog != nil {
		report.Add(p.Catalog.Rejections()...)
	}
	for _, c := range p.Channels {
		if c.IsFromCSVs || len(c.Heads()) != 1 { // other checks report the heads
			continue
		}
		var names []string
		for _, e := range c.OffTheChain() {
			names = append(names, e.Name)
		}
		if len(names) == 0 {
			continue
		}
		report.Add(finding.Listing(slices.Sorted(slices.Values(names)), func(names []string) finding.Problem {
			return report.At(c.Head().Edges(), "add them to the skips of "+c.Head().Name+", or take them out of the channel",
				"opm rejects the channel %s: no entry skips %s, and the head's chain of replaces ends before that",
				c.Title(), finding.Some(names))
		}).About(p.Subject(c, nil)).In("stranded"))
	}
})
