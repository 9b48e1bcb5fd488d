package catalogs

import (
	"fmt"
	"slices"
	"sync"

	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForGroup(rule.Doc{
	Name:     "dependency-unmet",
	Family:   finding.OfCatalog,
	Severity: finding.Note,
	Finds: "The head of a channel requires a package, a version or an API that the catalog lacks, as after a " +
		"filter for a mirror.",
	OnV0: "The Subscription gets ResolutionFailed, unless another catalog has it.",
	OnV1: "OLM refuses every bundle with a dependency.",
	Fix:  "Add what is required to the catalog.",
	Example: example.Of(example.Insert(example.CatalogFile, "version: 1.1.0",
		"- {type: olm.package.required, value: {packageName: plug, versionRange: '>=2.0.0'}}")),
}, checkDependencyUnmet)

// This is a lookup, and no resolver: it does not ask whether all requirements can be met at once.
func checkDependencyUnmet(packages []*history.Package, report rule.Report) {
	if len(packages) == 0 || !packages[0].IsInWholeCatalog() {
		return
	}
	byName := map[string]*history.Package{}
	for _, p := range packages {
		byName[p.Name] = p
	}
	provided := sync.OnceValue(func() sets.Set[property.GVK] {
		all := sets.New[property.GVK]()
		for _, p := range packages {
			all.Insert(p.Catalog.APIs().UnsortedList()...)
		}
		return all
	})
	for _, p := range packages {
		for _, head := range p.Catalog.HeadBundles() {
			add := func(what string) {
				report.Add(report.At(head.Place(), "add it to the catalog, unless clusters have another catalog with it",
					"%s requires %s, which the catalog lacks", head.Name,
					what).About(p.Subject(nil, head.Release)).OfEach([]string{what}))
			}
			needs := head.Relations()
			for _, need := range needs.PackagesRequired {
				if !hasVersionIn(byName[need.PackageName], need.VersionRange) {
					add(fmt.Sprintf("the package %s in %q", need.PackageName, need.VersionRange))
				}
			}
			for _, need := range needs.GVKsRequired {
				if !provided().Has(property.GVK(need)) {
					add(fmt.Sprintf("the API %s of %s/%s", need.Kind, need.Group, need.Version))
				}
			}
		}
	}
}

func hasVersionIn(p *history.Package, versions string) bool {
	inRange, err := graph.ParseRange(versions)
	return p != nil && err == nil && slices.ContainsFunc(p.Sorted(), func(r *graph.Release) bool {
		return r.Version != nil && inRange(*r.Version)
	})
}
