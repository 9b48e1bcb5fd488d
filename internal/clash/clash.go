// Package clash finds the packages that cannot share a cluster, or a namespace.
package clash

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Footprint lists the CRDs, cluster-scoped names and selectors that a release occupies.
type Footprint struct {
	Package string
	Place   graph.Place
	// CRDs names those that the CSV owns.
	CRDs sets.Set[string]

	// names holds the shipped objects that are in no namespace, but for the owned CRDs.
	names     sets.Set[string]
	selectors []selector.Selector
	pods      []labels.Set
}

// FootprintOf reads a bundle's footprint.
func FootprintOf(b *manifest.Snapshot) *Footprint {
	f := &Footprint{Package: b.Release.Package, Place: graph.At(b.NamePos())}
	f.CRDs = sets.New[string]()
	f.names = sets.New[string]()
	for _, api := range b.CSV.CRDs {
		f.CRDs.Insert(api.Name)
	}
	for _, m := range b.Original.All {
		isOwned := m.ID.Kind == "CustomResourceDefinition" && f.CRDs.Has(m.ID.Name)
		if manifest.Kinds[m.ID.Kind].ClusterScoped && !isOwned && !m.HasGenerateName {
			f.names.Insert(m.ID.String())
		}
	}
	for _, d := range olm.Deployments(b.CSV) {
		f.selectors = append(f.selectors, d.SelectorIn(b))
		f.pods = append(f.pods, b.Current.CSV.Strings(field.Labels.Path(field.Pods, d.Position)))
	}
	return f
}

// Find returns a note for each set of packages that occupy the same CRD, name or selector. Each footprint must be of
// another package.
func Find(all []*Footprint) []finding.Problem {
	return slices.Concat(
		shared(all, finding.CRDShared, "own the CRD", func(f *Footprint) sets.Set[string] { return f.CRDs }),
		shared(all, finding.NameShared, "ship", func(f *Footprint) sets.Set[string] { return f.names }),
		sharedPods(all))
}

func packagesOf(all []*Footprint) (names []string) {
	for _, f := range all {
		names = append(names, f.Package)
	}
	return names
}

// shared has one note for all that the same packages share.
func shared(all []*Footprint, check *finding.Check, verb string, claims func(*Footprint) sets.Set[string]) (
	out []finding.Problem,
) {
	claimants := map[string][]*Footprint{}
	for _, f := range all {
		for claim := range claims(f) {
			claimants[claim] = append(claimants[claim], f)
		}
	}
	byPackages := map[string][]string{}
	for _, claim := range slices.Sorted(maps.Keys(claimants)) {
		if len(claimants[claim]) > 1 {
			packages := strings.Join(packagesOf(claimants[claim]), ", ")
			byPackages[packages] = append(byPackages[packages], claim)
		}
	}
	for _, packages := range slices.Sorted(maps.Keys(byPackages)) {
		things := byPackages[packages]
		group := claimants[things[0]]
		last := group[len(group)-1]
		out = append(out, check.At(last.Place(), fixOf(check), "the packages %s each %s %s",
			finding.Some(packagesOf(group)), verb, finding.Some(things)).
			WithDetail("OLM v0: "+check.OnV0, "OLM v1: "+check.OnV1, "packages: "+packages).
			About(finding.Subject{Package: last.Package}))
	}
	return out
}

// fixOf spells a check's usual fix as a finding's.
func fixOf(check *finding.Check) string {
	return strings.ToLower(check.Fix[:1]) + strings.TrimSuffix(check.Fix[1:], ".")
}

// sharedPods has one note for each selector that matches the pods of several packages. It tries a selector only on the
// pods that have one of its labels, so that it does not compare every pair of packages.
func sharedPods(all []*Footprint) (out []finding.Problem) {
	withLabel := map[[2]string][]*Footprint{}
	for _, f := range all {
		for _, pod := range f.pods {
			for key, value := range pod {
				withLabel[[2]string{key, value}] = append(withLabel[[2]string{key, value}], f)
			}
		}
	}
	seen := sets.New[string]()
	for _, f := range all {
		for _, s := range f.selectors {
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
			others := slices.DeleteFunc(slices.Compact(slices.Clone(candidates)), func(other *Footprint) bool {
				return other == f || !slices.ContainsFunc(other.pods, s.Matches)
			})
			if len(others) > 0 {
				out = append(out, finding.SelectorShared.At(s.Pos, fixOf(finding.SelectorShared),
					"the selector %s of %s also matches the pods of %s", spelled, f.Package, finding.Some(packagesOf(others))).
					WithDetail(finding.SelectorShared.Why, "packages: "+strings.Join(packagesOf(others), ", ")).
					About(finding.Subject{Package: f.Package}))
			}
		}
	}
	return out
}
