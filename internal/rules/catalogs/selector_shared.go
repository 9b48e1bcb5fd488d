package catalogs

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForGroup(rule.Doc{
	Name:     "selector-shared",
	Family:   finding.OfCatalog,
	Severity: finding.Note,
	Finds:    "A deployment's selector matches the pods of another package.",
	Why: "If both are installed in one namespace, a Service with that selector sends requests to the pods of " +
		"both. Both OLMs make such a Service for webhooks.",
	Fix: "In a new deployment, select by a label that names the operator.",
	Example: example.Of(
		example.Replace("old/metadata/annotations.yaml", "package.v1: lamp", "package.v1: torch"),
	).Then("check old bundle"),
}, checkSelectorShared)

// A selector is tried only on the pods that have one of its labels, so that not every pair of packages is compared.
func checkSelectorShared(packages []*history.Package, report rule.Report) {
	all := footprintsOf(packages)
	withLabel := map[[2]string][]*history.Footprint{}
	for _, f := range all {
		for _, pod := range f.Pods {
			for key, value := range pod {
				withLabel[[2]string{key, value}] = append(withLabel[[2]string{key, value}], f)
			}
		}
	}
	seen := sets.New[string]()
	for _, f := range all {
		for _, s := range f.Selectors {
			spelled := metav1.FormatLabelSelector(&s.LabelSelector)
			if seen.Has(spelled) || len(s.MatchLabels) == 0 {
				continue
			}
			seen.Insert(spelled)
			candidates := all
			for key, value := range s.MatchLabels {
				if have := withLabel[[2]string{key, value}]; len(have) < len(candidates) {
					candidates = have
				}
			}
			others := slices.DeleteFunc(slices.Compact(slices.Clone(candidates)), func(other *history.Footprint) bool {
				return other == f || !slices.ContainsFunc(other.Pods, s.Matches)
			})
			if len(others) > 0 {
				report.Add(report.At(s.Pos, usualFix(report),
					"the selector %s of %s also matches the pods of %s", spelled, f.Package, finding.Some(packagesOf(others))).
					WithDetail(report.Why, "packages: "+strings.Join(packagesOf(others), ", ")).
					About(finding.Subject{Package: f.Package}).OfEach(packagesOf(others)))
			}
		}
	}
}
