package catalogs

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "rebuilds-tie",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "Two bundles of a channel differ only in the release of their olm.package property.",
	OnV0:     "It does not arise: OLM follows the edges.",
	OnV1: "They tie unless the alpha gate BundleReleaseSupport is on, so a cluster may stay on the first, or go " +
		"back and forth.",
	Fix: "Give the rebuild a version of its own.",
	Example: example.Of(
		example.Catalog("version: 1.1.0}", "version: 1.0.0, release: '2'}"),
	).Then("check --olm v1 catalog"),
}, checkRebuildsTie)

func checkRebuildsTie(p *history.Package, report rule.Report) {
	if p.Catalog == nil || !slices.ContainsFunc(p.Targets(), func(t olm.Target) bool { return t.Traits().TiesRebuilds }) {
		return
	}
	for _, c := range p.Channels {
		releases := c.Releases()
		for i, r := range releases {
			b := p.Catalog.Bundles[r.Name]
			if i == 0 || b == nil || !b.HasRelease() || releases[i-1].VersionText() != r.VersionText() {
				continue
			}
			report.Add(report.At(r.Place(), "give the rebuild a version of its own, or build metadata such as +2",
				"%s differs from %s only in its release. Without the alpha gate BundleReleaseSupport, OLM v1 takes either",
				r.Name, releases[i-1].Name).About(p.Subject(nil, r)))
		}
	}
}
