package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// spread works out how far each deployment's values travel.
func (d *declarer) spread(how string, section *config.Section) {
	stays := func(key string, v Value) bool {
		return v.Source.WasOnDeployment && (how == config.SpreadNone || !section.Spreads(key))
	}
	byAccount := map[string][]Values{}
	for i, deployment := range d.b.CSV.Deployments {
		shared := maps.Clone(d.deployments[i])
		shared[field.Labels] = maps.Clone(shared[field.Labels])
		maps.DeleteFunc(shared[field.Labels], stays)
		account := accountOf(deployment)
		d.shared = append(d.shared, shared)
		byAccount[account] = append(byAccount[account], shared)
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

func accountOf(d csv.Deployment) string { return cmp.Or(d.ServiceAccount, "default") }

// agreed returns what all of an account's deployments have, and notes what stays behind.
func (d *declarer) agreed(account string, f *field.Field, deployments []Values) Level {
	var all []Level
	for _, values := range deployments {
		all = append(all, values[f])
	}
	out := common(all)
	pos := d.b.InstallPos("deployments")
	for _, k := range slices.Sorted(maps.Keys(overlay(all...))) {
		switch _, agreed := out[k]; {
		case f.Selectable && label.Aggregates(k):
			delete(out, k)
			d.notes.Add(label.LabelNotSpread.At(pos,
				"if you mean to share an entry's rules, declare it on that clusterPermissions entry",
				"label %s is not carried to the roles of %s: it would hand their rights to other roles", k, account).AsNote())
		case !agreed:
			d.notes.Add(label.LabelNotSpread.At(pos,
				"declare it for the account's entries, or give its deployments one value",
				"%s %s is not carried to the account %s and its roles: its deployments do not agree on it", f.Noun, k, account).
				AsNote())
		}
	}
	return out
}

// SpreadHint returns a note if "spread: rbac" would give roles a declared or a recommended label.
func (p *Plan) SpreadHint() []finding.Problem {
	if p.Settings.Spread != "" {
		return nil
	}
	byAccount := map[string][]Level{}
	for i, deployment := range p.CSV.Deployments {
		account := accountOf(deployment)
		byAccount[account] = append(byAccount[account], p.Declared.shared[i][field.Labels])
	}
	keys := sets.New[string]()
	for _, o := range p.Objects {
		if o.Purpose != olm.Grant {
			continue
		}
		for key, value := range common(byAccount[o.Entries[0].ServiceAccount]) {
			isWorthIt := !value.Source.WasOnDeployment || strings.HasPrefix(key, label.Recommended)
			if isWorthIt && !o.Labels().Declares(key) {
				keys.Insert(key)
			}
		}
	}
	if len(keys) == 0 {
		return nil
	}
	fix := `to carry them there, set "spread: rbac" in the config file; spreadKeys says which travel`
	return []finding.Problem{label.LabelNotSpread.At(p.InstallPos("deployments"), fix,
		"the deployments have labels that their roles and bindings do not get: %s", finding.Some(sets.List(keys))).AsNote()}
}
