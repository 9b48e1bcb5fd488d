// Package plan works out, for every object that an OLM creates, which values it should get, where they came from
// and how they can get there. It reads no file and changes nothing.
package plan

import (
	"errors"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Plan lists every object that an OLM creates for a bundle, with its values. Every command is a view of it.
type Plan struct {
	olm.Install
	Target   olm.Target
	Settings config.Settings
	Declared Declared
	Objects  []*Object
	// UninstalledCSV is set if values are aimed at a CSV that the OLM does not install. Only catalogs show them.
	UninstalledCSV *Object
	// PinnedTo is the only namespace that the expanded bundle installs in. It is empty if any will do.
	PinnedTo string
	// Moved names the lists that leave the CSV, for stand-ins to take their place.
	Moved []olm.List
	// Warnings holds the snapshot's too. RouteWarnings are true only of an expanded bundle.
	Warnings, RouteWarnings finding.Problems
	// Refusals are what the OLM or Kubernetes would refuse in the bundle, with or without labels.
	Refusals []finding.Problem
}

// Object is an object and what becomes of the values for it.
type Object struct {
	*olm.Object
	Delivery Delivery
	// Blocked is why the bundle can deliver nothing to the object, whether or not there is anything.
	Blocked olm.Obstacle
	// SkippedBy is set if the object inherits nothing: to SkippedByKind, or to an entry of objects.
	SkippedBy string
	// File is the manifest that carries the values, relative to the bundle.
	File string
	// Fields has every field. Pods has those with a value that is meant for a Deployment's pods.
	Fields, Pods map[*field.Field]*Outcome
	// Edits are for the bundle's own files.
	Edits []Edit
	// ByItsKind is set on a copy of another kind than its original. It holds what the copy gets from a policy for all
	// operators, which cannot tell a copy from an original.
	ByItsKind *Object
}

// Labels returns what becomes of the object's labels.
func (o *Object) Labels() *Outcome { return o.Fields[field.Labels] }

// Delivery is how values get to an object. The public bundle.Delivery describes each.
type Delivery string

// The ways of delivery.
const (
	ByEdit     Delivery = "edit"
	ByStandIn  Delivery = "stand-in"
	Inherited  Delivery = "inherited"
	Unneeded   Delivery = "unneeded"
	Withheld   Delivery = "withheld"
	Impossible Delivery = "impossible"
)

// Edit holds the values to add to one map of a manifest. There may be none.
type Edit struct {
	Manifest *manifest.Manifest
	field.Location
	// Replaces holds the values that the map has now for some keys of Add.
	Add, Replaces map[string]string
}

// New returns the plan for a bundle. It needs neither labels nor a choice of namespace.
func New(b *manifest.Snapshot, s config.Settings, mode olm.InstallMode) (*Plan, error) {
	return For(s.Target(), b, s, mode)
}

// For is New with another target than the one that the settings name.
func For(target olm.Target, b *manifest.Snapshot, s config.Settings, mode olm.InstallMode) (*Plan, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if target.Traits().OneMode {
		mode = mode.Or(s.Mode())
	}
	modes, err := target.Modes(b, mode)
	if err != nil {
		return nil, finding.Mark(finding.CannotInstall, err)
	}
	p := Empty(b)
	p.Install = olm.Install{
		Snapshot: b, Namespace: s.Namespace, Modes: modes, Targets: mode.Targets, CertProvider: s.CertProvider,
	}
	p.Target = target
	p.Settings = s
	p.Refusals = target.Refusals(p.Install)
	p.Warnings.Add(s.Warnings...)
	objects, refused := p.Target.Objects(p.Install)
	csv := p.uninstalledCSV(objects)
	p.Declared, err = declare(p, slices.Concat(objects, csv))
	if err != nil {
		return nil, err
	}
	conflicts := finding.Mark(finding.BadDeclaration, p.Declared.conflicts(b, objects))
	if err := errors.Join(conflicts, finding.Mark(finding.CannotInstall, refused),
		p.refuseLeftovers(objects)); err != nil {
		return nil, err
	}
	r := newResolver(p)
	p.Objects = r.resolveAll(objects)
	for _, o := range csv {
		p.UninstalledCSV = r.editAimed(o)
	}
	if err := p.checkValues(); err != nil {
		return nil, finding.Mark(finding.BadDeclaration, err)
	}
	p.move()
	p.nameFiles()
	p.pin()
	p.warnOfRoute()
	return p, nil
}

// uninstalledCSV returns the CSV, if it is not among the objects.
func (p *Plan) uninstalledCSV(objects []*olm.Object) []*olm.Object {
	if slices.ContainsFunc(objects, func(o *olm.Object) bool { return o.Purpose == olm.CSV }) {
		return nil
	}
	m := p.Original.CSV
	return []*olm.Object{p.Object(olm.CSV, m.APIVersion, m.ID.Kind, m.ID.Name)}
}

// Everything returns the objects, and the CSV that is not installed if it gets values.
func (p *Plan) Everything() []*Object {
	if p.UninstalledCSV == nil {
		return p.Objects
	}
	return append([]*Object{p.UninstalledCSV}, p.Objects...)
}

// Empty returns a plan without objects.
func Empty(b *manifest.Snapshot) *Plan {
	return &Plan{Install: olm.Install{Snapshot: b}, Target: config.Options{}.Target(), Warnings: slices.Clone(b.Warnings)}
}

// AllWarnings returns the plan's warnings, those of its route, and its refusals. A refusal stops no expansion, since
// labels do not cause it.
func (p *Plan) AllWarnings() []finding.Problem {
	return slices.Concat(p.Warnings, p.Refusals, p.RouteWarnings)
}

// EnabledWarnings returns those of AllWarnings that the config file does not disable.
func (p *Plan) EnabledWarnings() []finding.Problem { return p.Settings.Check.Enabled(p.AllWarnings()) }

// Expansion says what the expanded bundle is like.
func (p *Plan) Expansion() olm.Expansion {
	hasStandIns := slices.ContainsFunc(p.Objects, func(o *Object) bool { return o.Delivery == ByStandIn })
	return olm.Expansion{Install: p.Install, PinnedTo: p.PinnedTo, Moved: p.Moved, HasStandIns: hasStandIns}
}

// GoesStale reports whether a value would be wrong after an upgrade that leaves the object as it is: it states
// a version, and nothing on the object says which version that is of.
func (p *Plan) GoesStale(o *Object, f *field.Field, key, value string) bool {
	return o.Identity != olm.ByOwner && olm.VersionsOf(p.Release).States(f, key, value)
}
