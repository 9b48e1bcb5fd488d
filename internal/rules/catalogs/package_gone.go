package catalogs

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "package-gone",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "A package of the previous catalog is gone. It is a note if the package was deprecated.",
	Why:      "Its subscribers get no upgrade.",
	Fix:      "Keep the package, and deprecate it first.",
	Example:  example.Of(example.Commit(), example.Delete("catalog")).Then("check --since main ."),
}, checkPackageGone)

func checkPackageGone(p *history.Package, report rule.Report) {
	if !p.IsGone() {
		return
	}
	f := report.At(p.Place(), "keep the package and deprecate it, or tell its users what replaces it",
		"the package %s is gone, so its subscribers get no upgrade", p.Name)
	if !slices.ContainsFunc(p.Earlier[0].Channels, func(c *graph.Channel) bool { return !c.Deprecated }) {
		f = f.Quietly()
	}
	report.Add(f)
}
