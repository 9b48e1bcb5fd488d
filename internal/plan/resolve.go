package plan

import (
	"cmp"
	"slices"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
)

// resolver settles the values and the route of each object in turn.
type resolver struct {
	declared  Declared
	options   config.Options
	csv       *csv.CSV
	csvFile   *manifest.Manifest
	selectors *selectors
	// installedCSV is nil until it is resolved, and for an OLM that installs none.
	installedCSV *Object
}

func newResolver(p *Plan) *resolver {
	return &resolver{
		declared:  p.Declared,
		options:   p.Settings.Options,
		csv:       p.CSV,
		csvFile:   p.Original.CSV,
		selectors: newSelectors(p.Snapshot, &p.Warnings),
	}
}

func (r *resolver) resolveAll(objects []*olm.Object) (out []*Object) {
	resolved := map[*olm.Object]*Object{}
	for _, target := range objects {
		o := &Object{Object: target, SkippedBy: r.declared.skippedBy(target)}
		switch {
		case o.CopyOf != nil:
			o = r.copyOf(resolved[o.CopyOf], target)
		case o.Purpose == olm.Workload:
			r.editDeployment(o)
		case o.Obstacle != "":
			r.editFiles(o) // they are installed all the same
			r.resolveGenerated(o)
			o.giveUp(Impossible, o.Obstacle)
		case o.Files != nil:
			r.editFiles(o)
		default:
			r.standIn(o, resolved[o.StandIn.GoesWith])
		}
		if o.Purpose == olm.CSV {
			r.installedCSV = o
		}
		resolved[target] = o
		out = append(out, o)
	}
	return out
}

// resolve returns what becomes of a field's values, given those that the object has already.
func (r *resolver) resolve(o *Object, f *field.Field, own map[string]string) (out *Outcome) {
	l := r.declared.levelsFor(o.Object, f)
	if o.SkippedBy != "" {
		out = r.declared.merge(f, own, l.recovered, l.direct, l.aimed)
		out.skip(l.install, l.spread, l.inherited)
	} else {
		out = r.declared.merge(f, own, l.install, l.spread, l.recovered, l.inherited, l.direct, l.aimed)
	}
	if f.Selectable {
		r.selectors.keepSelected(o, own, out, overlay(l.direct, l.aimed))
	}
	if o.Purpose == olm.CSV && f == field.Annotations {
		r.keepOffPods(out, l)
	}
	if why := o.Drops[f]; why != "" && len(out.Added) > 0 {
		out.withhold(why)
	}
	return out
}

// copyOf returns OLM's copy of an object. It has what its original has, and nothing else can reach it.
func (r *resolver) copyOf(original *Object, target *olm.Object) *Object {
	o := *original
	o.Object = target
	o.Edits = nil
	o.Fields = map[*field.Field]*Outcome{}
	if o.Delivery == ByStandIn || o.File != "" {
		o.Delivery = Inherited
	}
	for _, f := range field.All {
		out := original.Fields[f].clone()
		if why := o.Drops[f]; why != "" {
			out.Missing = out.Wanted()
			out.Values = map[string]string{}
			out.Added = nil
			out.Reasons = []olm.Obstacle{why}
		}
		if target.Kind != original.Kind {
			out.miss(r.declared.aimedAt(target, f), olm.Obstacle("OLM makes it of a "+original.Kind+", so aim at that"))
		}
		o.Fields[f] = out
	}
	if target.Kind != original.Kind {
		o.ByItsKind = &Object{Object: target, Delivery: o.Delivery, SkippedBy: r.declared.skippedBy(target)}
		r.resolveGenerated(o.ByItsKind)
	}
	return &o
}

// editAimed resolves a CSV that no cluster holds, and so inherits nothing. It returns nil if nothing is aimed at it.
func (r *resolver) editAimed(target *olm.Object) *Object {
	o := &Object{Object: target, Delivery: ByEdit, File: r.csvFile.File, Fields: map[*field.Field]*Outcome{}}
	aimed := false
	for _, f := range field.All {
		values := r.declared.aimedAt(target, f)
		o.Fields[f] = r.declared.merge(f, f.Read(r.csvFile.Doc.Root, field.Manifest, 0), values)
		aimed = aimed || len(values) > 0
		o.addEdit(r.csvFile, field.Location{Field: f}, o.Fields[f])
	}
	if !aimed {
		return nil
	}
	return o
}

func (o *Object) addEdit(m *manifest.Manifest, at field.Location, out *Outcome) {
	if at.Field.Paths[at.Place] != nil {
		o.Edits = append(o.Edits, Edit{Manifest: m, Location: at, Add: out.Added, Replaces: out.Replaced})
	}
}

// edit resolves every field against a place in a manifest.
func (r *resolver) edit(o *Object, m *manifest.Manifest, place field.Place, deployment int) {
	o.Delivery = ByEdit
	o.File = m.File
	o.Fields = map[*field.Field]*Outcome{}
	for _, f := range field.All {
		o.Fields[f] = r.resolve(o, f, f.Read(m.Doc.Root, place, deployment))
		o.addEdit(m, field.Location{Field: f, Place: place, Deployment: deployment}, o.Fields[f])
	}
}

func (r *resolver) editFiles(o *Object) {
	for _, m := range slices.Backward(o.Files) { // OLM uses the first, so that one has the last word
		r.edit(o, m, field.Manifest, 0)
		r.selectors.warnOfMonitors(o, m.Labels(), m.Ports)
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

// standIn takes the object that the stand-in goes with, or nil.
func (r *resolver) standIn(o, partner *Object) {
	o.Blocked = cmp.Or(o.StandIn.Widens, obstacle(o.StandIn, r.options))
	if partner != nil && partner.SkippedBy != "" && partner.Delivery != ByStandIn {
		o.Blocked = olm.NeedsItsService
	}
	switch adds := r.resolveGenerated(o); {
	case !adds:
		o.Delivery = Unneeded
	case o.StandIn.Widens != "":
		o.giveUp(Impossible, o.Blocked)
	case o.Blocked != "":
		o.giveUp(Withheld, o.Blocked)
	default:
		o.Delivery = ByStandIn
		r.selectors.warnOfMonitors(o, nil, standin.Ports(o.StandIn.Manifest))
	}
}

func (o *Object) giveUp(delivery Delivery, why olm.Obstacle) {
	o.Delivery = delivery
	o.Blocked = why
	for _, outcome := range o.Fields {
		outcome.withhold(why)
	}
}
