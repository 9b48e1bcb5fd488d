package catalogs

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "upgrade-stranded",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds: "Some releases have no way to the head of their channel. It is a note for a deprecated release or " +
		"channel, and for the edges of CSVs, unless ci.yaml says replaces-mode.",
	OnV0: "OLM installs only what is on the chain of replaces from the head and is not skipped. A release that " +
		"only other entries follow stays as it is.",
	OnV1:    "OLM never goes to a lower version. A release that only lower versions follow stays as it is.",
	Fix:     "Add the release at which the way ends to the skips of the head.",
	Example: example.Of(example.CSV("  replaces: lamp.v1.0.0\n", "")).Then("check ."),
}, checkUpgradeStranded)

func checkUpgradeStranded(p *history.Package, report rule.Report) {
	reported := map[*graph.Channel][]*graph.Release{}
	for target, w := range allWays(p) {
		stranded := strandedIn(p, w, target)
		if slices.Equal(reported[w.Channel], stranded) { // none, or the same as on the other OLM
			continue
		}
		reported[w.Channel] = stranded
		isDeprecated := func(r *graph.Release) bool { return r.Deprecated || w.Deprecated || w.Head.Deprecated }
		current := slices.DeleteFunc(slices.Clone(stranded), isDeprecated)
		deprecated := slices.DeleteFunc(slices.Clone(stranded), func(r *graph.Release) bool { return !isDeprecated(r) })
		if len(current) > 0 {
			f := listStranded(p, w, current, "release", report)
			if w.IsFromCSVs && !w.IsFinal {
				f = f.AsNote()
			}
			report.Add(f)
		}
		if len(deprecated) > 0 {
			report.Add(listStranded(p, w, deprecated, "deprecated release", report).Quietly())
		}
	}
}

// strandedIn leaves out a way that ends at a release of unknown version, since a skipRange may hold that release.
func strandedIn(p *history.Package, w *graph.Ways, target olm.Target) []*graph.Release {
	wasStranded := sets.New[string]()
	for _, old := range w.In(p.EarlierGraphs()) {
		ways := old.Ways(olm.Follower(target))
		for _, r := range ways.From {
			if !ways.ReachesHead(r) {
				wasStranded.Insert(r.Name)
			}
		}
	}
	listed := sets.New(w.Releases()...)
	return slices.DeleteFunc(slices.Clone(w.From), func(from *graph.Release) bool {
		end := w.End(from)
		isGivenUp := wasStranded.Has(from.Name) && !listed.Has(from)
		return w.Head == nil || end == nil || end.Version == nil || w.ReachesHead(from) || isGivenUp
	})
}

func listStranded(p *history.Package, w *graph.Ways, all []*graph.Release, noun string, report rule.Report) (
	f finding.Problem,
) {
	f = finding.Listing(graph.NamesOf(all), func(names []string) finding.Problem {
		var stranded []*graph.Release
		for _, name := range names {
			stranded = append(stranded, w.Named(name))
		}
		return explainStranded(w, stranded, noun, report)
	})
	return f.About(onWays(p, w, w.End(all[len(all)-1])))
}

// mostReasons bounds the dead ends that a finding explains, since each takes a pass over the channel.
const mostReasons = 20

func explainStranded(w *graph.Ways, stranded []*graph.Release, noun string, report rule.Report) finding.Problem {
	var ends []*graph.Release
	var lines []string
	seen := sets.New[*graph.Release]()
	for _, r := range slices.Backward(stranded) {
		end := w.End(r)
		if !seen.Has(end) {
			seen.Insert(end)
			ends = append(ends, end)
		}
		switch {
		case r != end:
			lines = append(lines, r.Name+": its way ends at "+end.Name)
		case len(ends) <= mostReasons:
			lines = append(lines, r.Name+": "+w.WhyStays(r))
		default:
			lines = append(lines, r.Name+": its way ends there")
		}
	}
	fix := fmt.Sprintf("add %s to the skips of %s", strings.Join(graph.NamesOf(ends), ", "), w.Head.Name)
	if len(ends) > mostReasons {
		fix = fmt.Sprintf("give %s a skipRange that holds these releases", w.Head.Name)
	}
	highest := slices.MaxFunc(ends, (*graph.Release).Compare)
	if highest.Compare(w.Head.Release) > 0 { // an edge from there would be a downgrade
		fix = fmt.Sprintf("publish a head with a higher version than %s that skips it", highest.Name)
	}
	return report.At(w.Head.Edges(), fix, "on OLM %s, %s of the channel %s cannot reach its head %s: %s",
		w.OLM, finding.Count(len(stranded), noun), w.Title(), w.Head.Name, finding.Some(graph.NamesOf(stranded))).
		WithDetail(lines...)
}
