package bundle

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/strict"
)

// recoveredKey names a generated object the way a lock file does.
type recoveredKey struct {
	kind, account string
	index         int
}

// declare joins the labels from all sources, so that the rest of the planner sees one CSV.
func (p *planner) declare() error {
	flags, err := p.opts.flagLabels(p.b.release)
	errs := []error{err}
	p.csv = p.b.csv
	if s := p.opts.config; s != nil {
		p.csv, err = s.Declare(p.csv, p.b.release)
		errs = append(errs, err)
		for _, kind := range s.SkipKinds {
			errs = append(errs, p.skip(kind))
		}
	}
	for _, kind := range p.opts.SkipKinds {
		errs = append(errs, p.skip(strict.Text{Value: kind, Pos: diag.Pos{File: "--skip-kind"}}))
	}
	p.install = csv.Merge(p.csv.Labels, flags)
	p.Labels, p.SkipKinds = p.install.Values(), slices.Sorted(maps.Keys(p.skipped))
	p.warn(p.opts.warnings...)

	if m := p.opts.FromManifests; m != nil {
		var warnings []diag.Problem
		p.opts.recovered, warnings = m.stream.Recover(p.csv)
		p.warn(warnings...)
	}
	for _, r := range p.opts.recovered {
		labels := csv.Labels{}
		for _, k := range slices.Sorted(maps.Keys(r.Labels)) {
			labels[k] = csv.Label{Value: r.Labels[k], Source: "--from-manifests"}
			if problem := label.Check(diag.Pos{File: p.b.tree.Path(lock.Path)}, k, r.Labels[k], false); problem != nil {
				errs = append(errs, problem)
			}
		}
		p.recovered[recoveredKey{r.Kind, r.ServiceAccount, r.Index}] = labels
	}
	return errors.Join(errs...)
}

func (p *planner) declaresLabels() bool {
	n := len(p.install) + len(p.recovered)
	for _, entry := range slices.Concat(p.csv.Permissions, p.csv.ClusterPermissions) {
		n += len(entry.Labels)
	}
	for _, d := range p.csv.Deployments {
		n += len(d.Labels) + len(d.PodLabels)
	}
	return n > 0
}

// skip accepts a kind as kubectl does: in any case, and in the plural.
func (p *planner) skip(kind strict.Text) error {
	known := slices.Sorted(maps.Keys(manifest.Kinds))
	for _, m := range p.b.manifests {
		known = append(known, m.ID.Kind)
	}
	for _, k := range known {
		spellings := []string{k, k + "s", k + "es", strings.TrimSuffix(k, "y") + "ies", shortNames[k], shortNames[k] + "s"}
		if len(kind.Value) > 1 && slices.ContainsFunc(spellings, func(s string) bool { return strings.EqualFold(s, kind.Value) }) {
			p.skipped[k] = true
			return nil
		}
	}
	return diag.Errorf(kind.Pos, diag.Suggest(kind.Value, known), "OLM installs no kind %q", kind.Value)
}

var shortNames = map[string]string{"CustomResourceDefinition": "crd", "ClusterServiceVersion": "csv"}
