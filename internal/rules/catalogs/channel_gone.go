package catalogs

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "channel-gone",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "A channel of the previous catalog is gone. It is a note if the channel was deprecated.",
	Why:      "Its subscribers get no upgrade until they switch channels.",
	Fix:      "Keep the channel, and deprecate it first.",
	Example: example.Of(
		example.Commit(),
		example.Catalog("defaultChannel: stable", "defaultChannel: fast"),
		example.Catalog("name: stable", "name: fast"),
	).Then("check --since main catalog"),
}, checkChannelGone)

func checkChannelGone(p *history.Package, report rule.Report) {
	if p.IsGone() {
		return
	}
	known := sets.New[string]()
	for _, c := range p.Channels {
		known.Insert(c.Name)
	}
	for _, before := range p.Earlier {
		for _, c := range before.Channels {
			if known.Has(c.Name) {
				continue
			}
			known.Insert(c.Name)
			f := report.At(p.Place(), "keep the channel and deprecate it, or tell its users which to switch to",
				"the channel %s of %s is gone, so its subscribers get no upgrade", c.Name, p.Name).
				WithDetail("it had " + finding.Some(graph.NamesOf(c.Releases())))
			if c.Deprecated {
				f = f.Quietly()
			}
			report.Add(f.About(p.Subject(c, nil)))
		}
	}
}
