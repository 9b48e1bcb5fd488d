package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// inferOptions stands in for a lost lock file: it reads off the stand-ins how the bundle was expanded.
func (c *checker) inferOptions() config.Options {
	if len(c.standIns)+len(c.moved) == 0 {
		return config.Options{}
	}
	opts := config.Options{Namespace: c.pinnedTo(), Labels: c.Current.CSV.Labels()}
	opts.AnyNamespace = opts.Namespace == ""
	if len(c.moved) > 0 { // on v1 the CSV gets no labels, but the deployments do
		opts.OLM = c.madeFor().Traits().Name
		opts.InstallMode = string(c.movedFor())
		opts.Labels = c.Current.CSV.Strings(field.Labels.Path(field.Deployment, 0))
	}
	for _, m := range c.standIns {
		labels := m.Labels()
		maps.DeleteFunc(opts.Labels, func(k, v string) bool {
			_, has := labels[k]
			_, declared := c.CSV.Labels[k]
			return !has || declared || label.Check(diag.Pos{}, k, v, false) != nil
		})
		opts.ServiceAccounts = opts.ServiceAccounts || (m.ID.Kind == "ServiceAccount" && olm.RunsAs(c.CSV, m.ID.Name))
	}
	return opts
}

// madeFor returns the OLM that the stand-ins are for. The lock file is believed if the CSV fits it.
func (c *checker) madeFor() olm.Target {
	fits := func(t olm.Target) bool { return t.Traits().MovesLists == (len(c.moved) > 0) }
	if recorded := c.Lock.Settings().Target(); fits(recorded) {
		return recorded
	}
	return targets.With(fits)
}

// movedFor returns the install mode that the moved lists fit.
func (c *checker) movedFor() v1alpha1.InstallModeType {
	supports := func(mode v1alpha1.InstallModeType) bool { return slices.Contains(c.CSV.InstallModes, mode) }
	shipsRole := slices.ContainsFunc(c.Current.All, func(m *manifest.Manifest) bool {
		return m.ID.Kind == "Role" && c.countsAsStandIn(m)
	})
	switch {
	case supports(v1alpha1.InstallModeTypeSingleNamespace) && !slices.Contains(c.moved, olm.Permissions):
		return v1alpha1.InstallModeTypeSingleNamespace
	case supports(v1alpha1.InstallModeTypeAllNamespaces) && !shipsRole:
		return v1alpha1.InstallModeTypeAllNamespaces
	}
	return v1alpha1.InstallModeTypeOwnNamespace
}

// pinnedTo returns the namespace that most stand-ins name, or "".
func (c *checker) pinnedTo() string {
	votes := map[string]int{}
	for _, m := range c.Current.All {
		_, ns := standin.Owner(m)
		if c.countsAsStandIn(m) && label.CheckNamespace(diag.Pos{}, ns) == nil {
			votes[ns]++
		}
	}
	if len(votes) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int {
		return cmp.Compare(votes[a], votes[b])
	})
}
