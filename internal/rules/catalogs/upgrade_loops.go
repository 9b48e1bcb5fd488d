package catalogs

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "upgrade-loops",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "The way through a channel goes in a circle.",
	Why: "The operator is upgraded again and again. The usual cause is a skipRange of an earlier entry that " +
		"holds the head.",
	Fix:     "End that skipRange below the entry's own version.",
	Example: example.Of(example.Catalog("{name: lamp.v1.0.0}", "{name: lamp.v1.0.0, skipRange: <2.0.0}")),
}, checkUpgradeLoops)

func checkUpgradeLoops(p *history.Package, report rule.Report) {
	for _, w := range allWays(p) {
		circle := circleIn(w)
		if circle == nil {
			continue
		}
		lowest := w.Next[slices.MaxFunc(circle, (*graph.Release).Compare)]
		f := report.At(lowest.Edges(), "take the later release out of the edges of "+lowest.Name,
			"on OLM %s, the channel %s never settles: %s -> %s",
			w.OLM, w.Title(), strings.Join(graph.NamesOf(circle), " -> "), circle[0].Name)
		report.Add(f.About(onWays(p, w, lowest.Release)))
	}
}

// circleIn returns the releases of a way that goes in a circle. A head that the OLM leaves again is the usual cause.
func circleIn(w *graph.Ways) []*graph.Release {
	starts := slices.DeleteFunc(slices.Clone(w.From), func(r *graph.Release) bool { return w.End(r) != nil })
	if w.Head != nil && w.Next[w.Head.Release] != nil {
		starts = slices.Insert(starts, 0, w.Head.Release)
	}
	for _, start := range starts[:min(len(starts), 2)] {
		way := w.Way(start)
		if again := w.Next[way[len(way)-1]]; again != nil {
			return way[slices.Index(way, again.Release):]
		}
	}
	return nil
}
