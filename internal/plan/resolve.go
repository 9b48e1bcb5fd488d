package plan

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// resolver settles the values and the route of each object in turn.
type resolver struct {
	declared  Declared
	options   config.Options
	csvFile   *manifest.Manifest
	selectors *selectors
}

func newResolver(p *Plan) *resolver {
	return &resolver{p.Declared, p.Settings.Options, p.Original.CSV, newSelectors(p.Snapshot, &p.Warnings)}
}

func (r *resolver) resolveAll(objects []*olm.Object) (out []*Object) {
	resolved := map[*olm.Object]*Object{}
	for _, target := range objects {
		o := &Object{Object: target, Skipped: slices.Contains(r.declared.SkipKinds, target.Kind)}
		switch {
		case o.CopyOf != nil:
			*o = *resolved[o.CopyOf]
			if o.Object, o.Edits = target, nil; o.Delivery == ByStandIn || o.File != "" {
				o.Delivery = Inherited
			}
		case o.Purpose == olm.Workload:
			r.editDeployment(o)
		case o.Obstacle != "":
			r.editFiles(o) // they are installed all the same
			r.resolveGenerated(o)
			o.giveUp(Impossible, o.Obstacle)
		case o.Files != nil:
			r.editFiles(o)
		default:
			r.standIn(o)
		}
		resolved[target], out = o, append(out, o)
	}
	return out
}

// resolve returns what becomes of a field's values, given those that the object has already.
func (r *resolver) resolve(o *Object, f *field.Field, own map[string]string) (out *Outcome) {
	l := r.declared.levelsFor(o.Object, f)
	if o.Skipped {
		out = merge(f, own, l.recovered, l.direct)
		out.Skipped = csv.Merge(l.install, l.inherited).Values()
		maps.DeleteFunc(out.Skipped, func(k, _ string) bool { _, has := out.Values[k]; return has })
	} else {
		out = merge(f, own, l.install, l.recovered, l.inherited, l.direct)
	}
	if f.Selectable && o.Aggregable {
		r.selectors.keepOutOfAggregates(o, own, out, l.direct)
	}
	return out
}

// edit resolves every field against a place in a manifest.
func (r *resolver) edit(o *Object, m *manifest.Manifest, place field.Place, deployment int) {
	o.Delivery, o.File, o.Fields = ByEdit, m.File, map[*field.Field]*Outcome{}
	for _, f := range field.All {
		o.Fields[f] = r.resolve(o, f, m.Strings(f.Path(place, deployment)))
		o.Edits = append(o.Edits, Edit{m, field.Location{Field: f, Place: place, Deployment: deployment}, o.Fields[f].Added})
	}
}

func (r *resolver) editFiles(o *Object) {
	for _, m := range slices.Backward(o.Files) { // OLM uses the first, so that one has the last word
		r.edit(o, m, field.Manifest, 0)
		r.selectors.warnOfMonitors(o, m.Labels())
	}
}

func (r *resolver) editDeployment(o *Object) {
	i := o.Deployment.Position
	r.edit(o, r.csvFile, field.Deployment, i)
	o.Pods = map[*field.Field]*Outcome{}
	for _, f := range field.All {
		direct := r.declared.pods[i][f]
		levels := []csv.Labels{direct}
		if r.options.Pods {
			levels = []csv.Labels{r.declared.Install[f], r.declared.deployments[i][f], direct}
		}
		meant, own := csv.Merge(levels...), r.csvFile.Strings(f.Path(field.Pods, i))
		if len(meant) == 0 {
			continue
		}
		if o.Pods[f] = merge(f, own, levels...); f.Selectable {
			r.selectors.keepPodsSelected(o.Deployment, own, o.Pods[f], meant, direct)
		}
		o.Edits = append(o.Edits, Edit{r.csvFile, field.Location{Field: f, Place: field.Pods, Deployment: i}, o.Pods[f].Added})
	}
}

// resolveGenerated resolves every field of an object that has no file, and reports whether there is anything to add.
func (r *resolver) resolveGenerated(o *Object) (adds bool) {
	o.Fields = map[*field.Field]*Outcome{}
	for _, f := range field.All {
		o.Fields[f] = r.resolve(o, f, nil)
		adds = adds || len(o.Fields[f].Added) > 0
	}
	return adds
}

func (r *resolver) standIn(o *Object) {
	o.Blocked = obstacle(o.StandIn, r.options)
	switch adds := r.resolveGenerated(o); {
	case !adds:
		o.Delivery = Unneeded
	case o.Blocked != "":
		o.giveUp(Withheld, o.Blocked)
	default:
		o.Delivery = ByStandIn
		r.selectors.warnOfMonitors(o, nil)
	}
}

func (o *Object) giveUp(delivery Delivery, why olm.Obstacle) {
	o.Delivery, o.Blocked = delivery, why
	for _, outcome := range o.Fields {
		outcome.withhold(why)
	}
}
