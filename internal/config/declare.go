package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
)

// Declare returns a copy of c that declares the settings' labels too, over its own.
func (s Settings) Declare(c *csv.CSV, release label.Release) (*csv.CSV, error) {
	d := &declarer{release: release}
	out := *c
	out.Labels = d.over(c.Labels, s.Labels, "labels", false)
	out.Permissions = d.entries(c.Permissions, s.Permissions, "permissions", false)
	out.ClusterPermissions = d.entries(c.ClusterPermissions, s.ClusterPermissions, "clusterPermissions", true)
	out.Deployments = d.deployments(c.Deployments, s.Deployments)
	return &out, errors.Join(d.errs...)
}

type declarer struct {
	release label.Release
	errs    []error
}

func (d *declarer) over(base csv.Labels, labels Labels, field string, mayAggregate bool) csv.Labels {
	out := csv.Merge(base)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		value, err := d.release.Fill(labels[key].Pos, key, labels[key].Value, mayAggregate)
		d.errs = append(d.errs, err)
		out[key] = csv.Label{Value: value, Source: "config " + field}
	}
	return out
}

func (d *declarer) deployments(have []csv.Deployment, want []Deployment) []csv.Deployment {
	out := slices.Clone(have)
	var names []string
	for _, dep := range have {
		names = append(names, dep.Name)
	}
	for n, w := range want {
		i := slices.Index(names, w.Name)
		if i < 0 {
			d.errs = append(d.errs, diag.Errorf(w.Pos, diag.Suggest(w.Name, names), "%s has no deployment with the name %q", d.release.Name, w.Name))
			continue
		}
		out[i].Labels = d.over(out[i].Labels, w.Labels, fmt.Sprintf("deployments[%d].labels", n), true)
		out[i].PodLabels = d.over(out[i].PodLabels, w.PodLabels, fmt.Sprintf("deployments[%d].podLabels", n), true)
	}
	return out
}

func (d *declarer) entries(have []csv.Permission, want []Entry, field string, mayAggregate bool) []csv.Permission {
	out := slices.Clone(have)
	byAccount := map[string][]int{}
	for i, p := range have {
		byAccount[p.ServiceAccount] = append(byAccount[p.ServiceAccount], i)
	}
	// What names one entry is more specific than what names all of an account's, so it goes last.
	for _, indexed := range []bool{false, true} {
		for n, w := range want {
			if (w.Index != nil) != indexed {
				continue
			}
			picked := d.pick(byAccount, w, field)
			for _, i := range picked {
				out[i].Labels = d.over(out[i].Labels, w.Labels, fmt.Sprintf("%s[%d].labels", field, n), mayAggregate && len(picked) == 1)
			}
		}
	}
	return out
}

func (d *declarer) pick(byAccount map[string][]int, w Entry, field string) []int {
	switch all := byAccount[w.ServiceAccount]; {
	case len(all) == 0:
		d.errs = append(d.errs, diag.Errorf(w.Pos, diag.Suggest(w.ServiceAccount, slices.Collect(maps.Keys(byAccount))),
			"%s has no %s entry with the serviceAccountName %q", d.release.Name, field, w.ServiceAccount))
	case w.Index == nil:
		return all
	case *w.Index < 0 || *w.Index >= len(all):
		d.errs = append(d.errs, diag.Errorf(w.Pos, fmt.Sprintf("did you mean %d? The index counts this account's entries, from 0", len(all)-1),
			"%s has no index %d among the %d %s entries of %s", d.release.Name, *w.Index, len(all), field, w.ServiceAccount))
	default:
		return all[*w.Index : *w.Index+1]
	}
	return nil
}
