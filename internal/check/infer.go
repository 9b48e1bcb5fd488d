package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/standin"
)

// inferOptions stands in for a lost lock file: it reads off the stand-ins how the bundle was expanded.
func (c *checker) inferOptions() config.Options {
	if len(c.standIns) == 0 {
		return config.Options{}
	}
	opts := config.Options{Namespace: c.pinnedTo(), Labels: c.Current.CSV.Labels()}
	opts.AnyNamespace = opts.Namespace == ""
	for _, m := range c.standIns {
		labels := m.Labels()
		maps.DeleteFunc(opts.Labels, func(k, v string) bool {
			_, has := labels[k]
			_, declared := c.CSV.Labels[k]
			return !has || declared || label.Check(diag.Pos{}, k, v, false) != nil
		})
		opts.ServiceAccounts = opts.ServiceAccounts || m.ID.Kind == "ServiceAccount" && olm.RunsAs(c.CSV, m.ID.Name)
	}
	return opts
}

// pinnedTo returns the namespace that most stand-ins name as their owner's, or "".
func (c *checker) pinnedTo() string {
	votes := map[string]int{}
	for _, m := range c.Current.All {
		_, ns := standin.Owner(m)
		if countsAsStandIn(m) && label.CheckNamespace(diag.Pos{}, ns) == nil {
			votes[ns]++
		}
	}
	if len(votes) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Compare(votes[a], votes[b]) })
}
