package catalogs

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

func footprintsOf(packages []*history.Package) (all []*history.Footprint) {
	if len(packages) < 2 {
		return nil
	}
	for _, p := range packages {
		if f := p.Footprint(); f != nil {
			all = append(all, f)
		}
	}
	return all
}

func packagesOf(all []*history.Footprint) (names []string) {
	for _, f := range all {
		names = append(names, f.Package)
	}
	return names
}

// reportShared has one note for all that the same packages claim.
func reportShared(
	packages []*history.Package, verb string, claims func(*history.Footprint) sets.Set[string], report rule.Report,
) {
	claimants := map[string][]*history.Footprint{}
	for _, f := range footprintsOf(packages) {
		for claim := range claims(f) {
			claimants[claim] = append(claimants[claim], f)
		}
	}
	byPackages := map[string][]string{}
	for _, claim := range slices.Sorted(maps.Keys(claimants)) {
		if len(claimants[claim]) > 1 {
			names := strings.Join(packagesOf(claimants[claim]), ", ")
			byPackages[names] = append(byPackages[names], claim)
		}
	}
	for _, names := range slices.Sorted(maps.Keys(byPackages)) {
		things := byPackages[names]
		group := claimants[things[0]]
		last := group[len(group)-1]
		var fields []string
		for _, thing := range things {
			for _, other := range packagesOf(group[:len(group)-1]) {
				fields = append(fields, thing+" "+other)
			}
		}
		f := report.At(last.Place(), usualFix(report), "the packages %s each %s %s",
			finding.Some(packagesOf(group)), verb, finding.Some(things))
		f = f.WithDetail("OLM v0: "+report.OnV0, "OLM v1: "+report.OnV1, "packages: "+names)
		report.Add(f.About(finding.Subject{Package: last.Package}).OfEach(fields))
	}
}

// usualFix spells the check's fix as a finding's.
func usualFix(report rule.Report) string {
	return strings.ToLower(report.Fix[:1]) + strings.TrimSuffix(report.Fix[1:], ".")
}
