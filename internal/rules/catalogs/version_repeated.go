package catalogs

import (
	"cmp"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "version-repeated",
	Family:   finding.OfCatalog,
	Severity: finding.Error,
	Finds:    "Two releases of a package have the same version. It is a warning in a tree of bundles.",
	Why:      "opm rejects such a catalog, and a cluster that has the one release never gets the other.",
	Fix:      "Give each release a version of its own.",
	Example:  example.Of(example.Catalog("version: 1.1.0", "version: 1.0.0")),
}, checkVersionRepeated)

func checkVersionRepeated(p *history.Package, report rule.Report) {
	first := map[string]*graph.Release{}
	for _, r := range p.Sorted() {
		key := r.VersionText() + "-" + r.Build.String()
		severity := finding.Warning
		if p.Catalog != nil && p.Catalog.Bundles[r.Name] != nil {
			key = p.Catalog.Bundles[r.Name].VersionString()
			severity = finding.Error
		}
		if first[key] != nil && r.Version != nil {
			report.Add(report.At(r.Place(), "give each release a version of its own",
				"%s has the version %s, as %s does", r.Name, r.VersionText(),
				first[key].Name).About(p.Subject(nil, r)).As(severity))
		}
		first[key] = cmp.Or(first[key], r)
	}
	// Two folders that are named after versions should not hold one CSV. Other folders may be copies.
	for _, r := range p.Members {
		if other := p.Named(r.Name()); other != r && r.HasOwnFolder() && other.HasOwnFolder() {
			f := report.At(r.Claim.Place(), "raise the CSV's name and version",
				"%s is also in %s, so no upgrade leads from the one to the other", r.Name(), other.Ref.Name)
			report.Add(f.About(p.Subject(nil, r.Claim.Release)).In(r.Ref.Name).As(finding.Warning))
		}
	}
}
