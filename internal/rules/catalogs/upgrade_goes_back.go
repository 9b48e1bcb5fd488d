package catalogs

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "upgrade-goes-back",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds: "The OLM goes from a release to one with a lower version. It is a note if only the suffixes of the " +
		"versions differ.",
	Why: "An operator seldom copes with the objects of a later version.",
	Fix: "Correct the edges, or give the later release a higher version.",
	Example: example.Of(
		example.Catalog("{name: lamp.v1.1.0, replaces: lamp.v1.0.0}", "{name: lamp.v1.1.0}"),
		example.Catalog("{name: lamp.v1.0.0}", "{name: lamp.v1.0.0, replaces: lamp.v1.1.0}")),
}, checkUpgradeGoesBack)

func checkUpgradeGoesBack(p *history.Package, report rule.Report) {
	for _, w := range allWays(p) {
		seen := sets.New[*graph.Entry]()
		for _, from := range slices.Backward(w.From) {
			to := w.Next[from]
			if to == nil || !to.IsBelow(from) || seen.Has(to) {
				continue
			}
			seen.Insert(to)
			f := report.At(to.Edges(), "correct the edges of "+to.Name+", or give it a higher version",
				"on OLM %s, the channel %s goes from %s to %s, which has a lower version", w.OLM, w.Title(), from.Name, to.Name)
			// A suffix such as -1 makes a rebuild sort below its original.
			if w.IsFromCSVs || w.Deprecated || from.Version.FinalizeVersion() == to.Version.FinalizeVersion() {
				f = f.AsNote()
			}
			report.Add(f.About(onWays(p, w, to.Release)).About(finding.Subject{Earlier: from.Name}))
		}
	}
}
