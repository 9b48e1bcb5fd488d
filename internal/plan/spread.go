package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

// spread works out how far each deployment's values travel.
func (d *declarer) spread(how string) {
	byAccount := map[string][]Values{}
	for i, deployment := range d.b.CSV.Deployments {
		shared := maps.Clone(d.deployments[i])
		if how == config.SpreadNone {
			shared[field.Labels] = maps.Clone(shared[field.Labels])
			maps.DeleteFunc(shared[field.Labels], func(_ string, v Value) bool { return v.Source.WasOnDeployment })
		}
		account := cmp.Or(deployment.ServiceAccount, "default")
		d.shared, byAccount[account] = append(d.shared, shared), append(byAccount[account], shared)
	}
	if how != config.SpreadRBAC {
		return
	}
	d.accounts = map[string]Values{}
	for _, account := range slices.Sorted(maps.Keys(byAccount)) {
		d.accounts[account] = Values{}
		for _, f := range field.All {
			d.accounts[account][f] = d.agreed(account, f, byAccount[account])
		}
	}
}

// agreed returns what all of an account's deployments have, and notes what stays behind.
func (d *declarer) agreed(account string, f *field.Field, deployments []Values) Level {
	var all []Level
	for _, values := range deployments {
		all = append(all, values[f])
	}
	out, pos := common(all), d.b.InstallPos("deployments")
	for _, k := range slices.Sorted(maps.Keys(overlay(all...))) {
		switch _, agreed := out[k]; {
		case f.Selectable && label.Aggregates(k):
			delete(out, k)
			d.notes.Add(diag.Named("label-not-spread", pos, "if you mean to share an entry's rules, declare it on that clusterPermissions entry",
				"label %s is not carried to the roles of %s: it would hand their rights to other roles", k, account).AsNote())
		case !agreed:
			d.notes.Add(diag.Named("label-not-spread", pos, "declare it for the account's entries, or give its deployments one value",
				"%s %s is not carried to the account %s and its roles: its deployments do not agree on it", f.Noun, k, account).AsNote())
		}
	}
	return out
}
