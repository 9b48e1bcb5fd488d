package plan

import (
	"errors"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/csv"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Values holds what is declared for one place, by field.
type Values map[*field.Field]Level

func (v Values) isEmpty() bool {
	return !slices.ContainsFunc(field.All, func(f *field.Field) bool { return len(v[f]) > 0 })
}

// Declared joins what the CSV, the config file, the flags and operator-sdk's input declare.
type Declared struct {
	Install Values
	// SkipKinds lists the kinds that inherit nothing, in order.
	SkipKinds []string
	Aims      []Aim
	// Overwrite lists the keys whose declared values replace the bundle's own.
	Overwrite []string
	// SuggestsNamespace is the name in the template that the CSV gets for the project's Namespace, if it gets one.
	SuggestsNamespace string
	// HasDeclarations is set if anything is declared besides the labels of the CSV's deployments, which need no olmlabel.
	HasDeclarations bool

	// deployments, pods and shared are in the CSV's order. shared is the part of a deployment's values that may travel.
	deployments, pods, shared []Values
	// accounts holds what travels to each account and its entries.
	accounts  map[string]Values
	entries   map[olm.List][]Values
	recovered map[recoveredKey]Values
	apis      []forAPI
}

// recoveredKey names a generated object the way a lock file does.
type recoveredKey struct {
	kind, account string
	index         int
}

// RequireLabels returns an error if nothing at all is declared.
func (p *Plan) RequireLabels() error {
	if d := p.Declared; d.HasDeclarations || anyIn(d.deployments) {
		return nil
	}
	return p.NothingDeclared()
}

// NothingDeclared returns the error for a plan without any declared value.
func (p *Plan) NothingDeclared() error {
	err := finding.Mark(finding.NothingDeclared, finding.Problemf(p.InstallPos(),
		"pass --label key=value, or declare labels in olmlabel.yaml or in the CSV's spec.install.spec.labels",
		"no labels are declared").
		ForLibrary(finding.Words{Fix: "set Options.Labels, or declare labels in a Config or in the CSV"}))
	return p.withLikelyCauses(err)
}

// withLikelyCauses adds to an error the warnings of settings that were meant, and do not count.
func (p *Plan) withLikelyCauses(err error) error {
	for _, w := range p.Settings.Warnings {
		err = errors.Join(err, &w)
	}
	return err
}

func anyIn(places []Values) bool {
	return slices.ContainsFunc(places, func(v Values) bool { return !v.isEmpty() })
}

// declarer puts each source over those before it.
type declarer struct {
	Declared
	b *manifest.Snapshot
	// install fills in the templates.
	install label.Install
	errs    []error
	notes   *finding.Problems
	// lenient lets every declaration match nothing.
	lenient bool
}

func declare(p *Plan, objects []*olm.Object) (Declared, error) {
	s := p.Settings
	flags, err := s.Install(p.Release)
	d := &declarer{b: p.Snapshot, errs: []error{err}, notes: &p.Warnings, lenient: s.Lenient}
	d.install = label.Install{Release: p.Release, Namespace: s.Namespace}
	for _, key := range slices.Sorted(maps.Keys(s.Annotations)) {
		d.noteUnfilled(field.Annotations, key, strict.Text{Value: s.Annotations[key], Pos: finding.Pos{File: "--annotation"}})
	}
	d.fromCSV()
	if s.Section != nil {
		d.fromConfig(s.Section, objects)
	}
	d.fromPlaces(s.Places, "options ", objects)
	for f, values := range flags {
		d.Install[f] = overlay(d.Install[f], levelOf(values))
	}
	for _, kind := range s.SkipKinds {
		d.skip(strict.Text{Value: kind, Pos: finding.Pos{File: "--skip-kind"}})
	}
	d.SkipKinds = slices.Compact(slices.Sorted(slices.Values(d.SkipKinds)))
	if s.Manifests != nil {
		var warnings []finding.Problem
		p.Settings.Recovered, warnings = s.Manifests.Recover(p.CSV, d.declares)
		p.Warnings.Add(warnings...)
	}
	d.fromRecovered(p.Settings.Recovered)
	if !s.ForCluster {
		d.suggestNamespace(p.Settings.Recovered)
	}
	d.yieldToInstall()
	d.spread(s.Spread, s.Section)
	travels := s.Pods || d.accounts != nil
	d.HasDeclarations = d.HasDeclarations || len(d.recovered) > 0 || (travels && anyIn(d.shared)) ||
		anyIn(slices.Concat([]Values{d.Install}, d.pods, d.entries[olm.Permissions], d.entries[olm.ClusterPermissions]))
	return d.Declared, finding.Mark(finding.BadDeclaration, errors.Join(d.errs...))
}

func (d *declarer) fromCSV() {
	c := d.b.CSV
	d.Install = Values{field.Labels: levelOf(c.Labels)}
	d.entries = map[olm.List][]Values{}
	for _, e := range olm.Entries(c, olm.Permissions, olm.ClusterPermissions) {
		d.entries[e.List] = append(d.entries[e.List], Values{field.Labels: levelOf(e.Labels)})
	}
	d.refuseAggregation(c.Labels)
	for _, e := range c.Permissions {
		d.refuseAggregation(e.Labels)
	}
	for i, deployment := range c.Deployments {
		own := field.Labels.Read(d.b.Original.CSV.Doc.Root, field.Deployment, i)
		level := levelOf(deployment.Labels)
		for k, v := range level {
			_, v.Source.WasOnDeployment = own[k]
			level[k] = v
		}
		d.deployments = append(d.deployments, Values{field.Labels: level})
		d.pods = append(d.pods, Values{field.Labels: levelOf(deployment.PodLabels)})
	}
}

func (d *declarer) refuseAggregation(labels csv.Labels) {
	for _, k := range slices.Sorted(maps.Keys(labels)) {
		problem := label.Check(finding.Pos{File: d.b.CSV.File, Line: labels[k].Line}, k, labels[k].Value, false)
		if problem != nil {
			d.errs = append(d.errs, problem)
		}
	}
}

// kinds lists all that an OLM may create for the bundle.
func (d *declarer) kinds() []string {
	known := manifest.OperatorKinds()
	for _, m := range d.b.Original.All {
		known = append(known, m.ID.Kind)
	}
	return known
}

// kindOf returns "" for an unknown one.
func (d *declarer) kindOf(word string) string {
	if kind := manifest.KindOf(word); kind != "" {
		return kind
	}
	var shipped []manifest.ID
	for _, m := range d.b.Original.All {
		shipped = append(shipped, m.ID)
	}
	return manifest.KindOf(word, shipped...)
}

func (d *declarer) skip(word strict.Text) {
	if kind := d.kindOf(word.Value); kind != "" {
		d.SkipKinds = append(d.SkipKinds, kind)
		return
	}
	d.errs = append(d.errs,
		finding.Errorf(word.Pos, finding.Suggest(word.Value, d.kinds()), "OLM installs no kind %q", word.Value))
}
