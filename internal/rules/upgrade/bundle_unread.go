package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "bundle-unread",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds:    "A bundle in the tree that --bundles names cannot be read, and the catalog may need it.",
	Why:      "The upgrades to and from that release were not checked.",
	Fix:      "Repair the bundle.",
	Example:  example.Of(example.Write("old/manifests/extra.yaml", "kind: [")).Then("check --bundles . catalog"),
}, checkBundleUnread)

func checkBundleUnread(p *history.Package, report rule.Report) {
	if p.Catalog == nil { // a tree's bundles are checked themselves
		return
	}
	for _, r := range p.Unreadable() {
		for _, cause := range finding.FromError(report.Check, r.Ref.Name, r.Err) {
			report.Add(report.At(cause.Pos, cause.Fix,
				"the bundle %s cannot be read, so its upgrades are not checked: %s", r.Ref.Name, cause.What).In(r.Ref.Name))
		}
	}
}
