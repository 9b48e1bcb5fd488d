package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/lineage"
)

// constantsOf returns the selectors' values that look like versions, and that are the same in every release which has
// the selector's key. It takes two versions to know that.
func constantsOf(l *lineage.Lineage, previous []*lineage.Member) sets.Set[inspect.SelectorValue] {
	versions := map[inspect.SelectorValue]sets.Set[string]{}
	values := map[[2]string]sets.Set[string]{}
	for _, m := range slices.Concat(l.Members, previous) {
		for _, v := range m.VersionLike {
			if m.Package == l.Name {
				versions[v] = sets.New(m.Claim.VersionText()).Union(versions[v])
				values[[2]string{v.Owner, v.Key}] = sets.New(v.Value).Union(values[[2]string{v.Owner, v.Key}])
			}
		}
	}
	constant := sets.New[inspect.SelectorValue]()
	for v := range versions {
		if len(versions[v]) > 1 && len(values[[2]string{v.Owner, v.Key}]) == 1 {
			constant.Insert(v)
		}
	}
	return constant
}

// dropConstants takes back the warnings about values that do not follow the version after all.
func (res *result) dropConstants(constant sets.Set[inspect.SelectorValue]) {
	res.found = slices.DeleteFunc(res.found, func(f finding.Problem) bool {
		v, isOfValue := res.versionLike[f.What]
		return isOfValue && constant.Has(v)
	})
}
