package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

func (d *declarer) fromConfig(s *config.Section, objects []*olm.Object) {
	earlier := len(d.errs)
	d.put(d.Install, s.Fields(), "config ", false)
	d.overwrite(s.Overwrite)
	d.fromPlaces(s.Places, "config ", objects)
	for _, kind := range s.SkipKinds {
		d.skip(kind)
	}
	// One file may serve many bundles.
	finding.Each(errors.Join(d.errs[earlier:]...),
		func(p *finding.Problem) { p.What += " (bundle " + d.b.Tree.Name + ")" })
}

// fromPlaces declares what is below the install level. source starts the name of each declaration.
func (d *declarer) fromPlaces(p config.Places, source string, objects []*olm.Object) {
	d.putEntries(olm.Permissions, p.Permissions, source)
	d.putEntries(olm.ClusterPermissions, p.ClusterPermissions, source)
	d.putDeployments(p.Deployments, source)
	d.putAPIs(p.APIs, source, objects)
	d.putObjects(p.Objects, source, objects)
}

func (d *declarer) noMatch(pos finding.Pos, fix, format string, args ...any) {
	if !d.lenient {
		d.errs = append(d.errs, finding.Mark(finding.NoMatch, finding.Errorf(pos, fix, format, args...)))
	}
}

// put declares values over those that a place has. The field's name completes source.
func (d *declarer) put(place Values, fields config.Fields, source string, mayAggregate bool) {
	for _, f := range field.All {
		name := f.Name
		if fields.ForPods {
			name = f.PodName
		}
		place[f] = overlay(place[f])
		for _, key := range slices.Sorted(maps.Keys(fields.Values[f])) {
			template := fields.Values[f][key]
			value, err := f.Fill(d.install, template.Pos, key, template.Value, mayAggregate)
			d.noteUnfilled(f, key, template)
			place[f][key] = Value{Text: value, Source: Source{Name: source + name}}
			d.errs = append(d.errs, err)
			d.HasDeclarations = true
		}
	}
}

// noteUnfilled tells of an annotation whose {{.Namespace}} stays as it is typed. In a label, that is an error.
func (d *declarer) noteUnfilled(f *field.Field, key string, template strict.Text) {
	if f == field.Annotations && d.install.Namespace == "" && label.Uses(template.Value, label.NamespaceVariable) {
		d.notes.Addf(NamespaceUnknown, template.Pos, label.NameTheNamespace,
			"the annotation %s keeps its {{.Namespace}} as text, because the install namespace is not known", key)
	}
}

func (d *declarer) putDeployments(declared []config.Deployment, source string) {
	var names []string
	for _, deployment := range d.b.CSV.Deployments {
		names = append(names, deployment.Name)
	}
	for n, c := range declared {
		i := slices.Index(names, c.Name)
		if i < 0 && c.Optional {
			continue
		}
		if i < 0 {
			d.noMatch(c.Pos, finding.Suggest(c.Name, names), "%s has no deployment with the name %q", d.b.CSV.Name, c.Name)
			continue
		}
		own, pods := c.Fields()
		d.put(d.deployments[i], own, fmt.Sprintf("%sdeployments[%d].", source, n), true)
		d.put(d.pods[i], pods, fmt.Sprintf("%sdeployments[%d].", source, n), true)
	}
}

func (d *declarer) putEntries(list olm.List, declared []config.Entry, source string) {
	// In AllNamespaces mode a Role's labels reach a ClusterRole, so only clusterPermissions may aggregate.
	mayAggregate := list == olm.ClusterPermissions
	byAccount := map[string][]int{}
	for _, e := range olm.Entries(d.b.CSV, list) {
		byAccount[e.ServiceAccount] = append(byAccount[e.ServiceAccount], e.Position)
	}
	// What names one entry is more specific than what names all of an account's, so it goes last.
	for _, indexed := range []bool{false, true} {
		for n, c := range declared {
			if (c.Index != nil) != indexed {
				continue
			}
			named := d.entriesNamedBy(c, list, byAccount)
			for _, i := range named {
				d.put(d.entries[list][i], c.Fields(), fmt.Sprintf("%s%s[%d].", source, list, n), mayAggregate && len(named) == 1)
			}
		}
	}
}

func (d *declarer) entriesNamedBy(c config.Entry, list olm.List, byAccount map[string][]int) []int {
	all := byAccount[c.ServiceAccount]
	switch {
	case len(all) > 0 && c.Index == nil:
		return all
	case c.Index != nil && *c.Index >= 0 && *c.Index < len(all):
		return all[*c.Index : *c.Index+1]
	case c.Optional:
		return nil
	case len(all) == 0:
		d.noMatch(c.Pos, finding.Suggest(c.ServiceAccount, slices.Collect(maps.Keys(byAccount))),
			"%s has no %s entry with the serviceAccountName %q", d.b.CSV.Name, list, c.ServiceAccount)
	default:
		d.noMatch(c.Pos, fmt.Sprintf("did you mean %d? The index counts this account's entries, from 0", len(all)-1),
			"%s has no index %d among the %d %s entries of %s", d.b.CSV.Name, *c.Index, len(all), list, c.ServiceAccount)
	}
	return nil
}
