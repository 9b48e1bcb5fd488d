package catalogs

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "openshift-stranded",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds: "In the catalog of some OpenShift versions, releases cannot reach the head, because " +
		"com.redhat.openshift.versions leaves out a release on the way. It is a note unless ci.yaml says " +
		"replaces-mode.",
	Why: "Clusters of those versions get no upgrade.",
	Fix: "Let a release that is offered there skip the stranded one.",
}, checkOpenShiftStranded)

// A range takes a release out of the catalogs of the other versions, and with it the edges that lead through it.
func checkOpenShiftStranded(p *history.Package, report rule.Report) {
	for _, all := range p.Walk(p.Target).Ways {
		if !all.IsFromCSVs {
			continue
		}
		var order, lastStranded []string
		var lastOffered []*graph.Entry
		versions := map[string][]int{}
		for minor := openshift.Oldest; minor <= openshift.Newest; minor++ {
			offered := slices.DeleteFunc(slices.Clone(all.Entries), func(e *graph.Entry) bool {
				return !p.Named(e.Name).Claim.OpenShift.Has(minor)
			})
			if !slices.Equal(offered, lastOffered) {
				lastOffered = offered
				lastStranded = strandedAmong(offered, all, p.Target)
			}
			key := strings.Join(lastStranded, " ")
			if versions[key] == nil && key != "" {
				order = append(order, key)
			}
			versions[key] = append(versions[key], minor)
		}
		for _, key := range order {
			for _, run := range openshift.Runs(versions[key]) {
				report.Add(listStrandedOn(run, all, strings.Fields(key), report).About(p.Subject(all.Channel, nil)))
			}
		}
	}
}

// strandedAmong names the releases that reach the head only through some that are not offered.
func strandedAmong(offered []*graph.Entry, all *graph.Ways, target olm.Target) (names []string) {
	if len(offered) == len(all.Entries) {
		return nil
	}
	ways := (&graph.Channel{Entries: offered}).Ways(olm.Follower(target))
	for _, r := range ways.From {
		if !ways.ReachesHead(r) && all.ReachesHead(r) {
			names = append(names, r.Name)
		}
	}
	return names
}

func listStrandedOn(run openshift.Range, all *graph.Ways, names []string, report rule.Report) finding.Problem {
	f := finding.Listing(names, func(names []string) finding.Problem {
		return report.At(all.Head.Edges(), "add "+names[len(names)-1]+" to the skips of a release that is offered there",
			"on %s, %s of the channel %s cannot reach its head, since a release on the way is not offered there: %s",
			run, finding.Count(len(names), "release"), all.Name, finding.Some(names))
	})
	if !all.IsFinal {
		return f.AsNote()
	}
	return f
}
