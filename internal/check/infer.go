package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/owner"
)

// inferOptions stands in for a lost lock file: it reads off the stand-ins how the bundle was expanded.
func (c *checker) inferOptions() bundle.Options {
	if len(c.standIns) == 0 {
		return bundle.Options{}
	}
	opts := bundle.Options{Namespace: c.pinnedTo(), Labels: c.Set.CSV.LabelsAt(manifest.Labels)}
	opts.AnyNamespace = opts.Namespace == ""
	for _, m := range c.standIns {
		labels := m.LabelsAt(manifest.Labels)
		maps.DeleteFunc(opts.Labels, func(k, v string) bool {
			_, has := labels[k]
			_, declared := c.CSV.Labels[k]
			return !has || declared || label.Check(diag.Pos{}, k, v, false) != nil
		})
		opts.ServiceAccounts = opts.ServiceAccounts || m.ID.Kind == "ServiceAccount" && c.runsAs(m.ID.Name)
	}
	return opts
}

func (c *checker) runsAs(account string) bool {
	return slices.ContainsFunc(c.CSV.Deployments, func(d csv.Deployment) bool { return d.ServiceAccount == account })
}

// pinnedTo returns the namespace that most stand-ins name as their owner's, or "".
func (c *checker) pinnedTo() string {
	votes := map[string]int{}
	for _, m := range c.Set.All {
		ns := m.LabelsAt(manifest.Labels)[owner.NamespaceLabel]
		if countsAsStandIn(m) && label.CheckNamespace(diag.Pos{}, ns) == nil {
			votes[ns]++
		}
	}
	if len(votes) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Compare(votes[a], votes[b]) })
}
