// Package scaffold drafts a first config file for a bundle, with Kubernetes' recommended labels.
package scaffold

import (
	"cmp"
	"errors"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

const (
	nameKey      = label.Recommended + "name"
	partOfKey    = label.Recommended + "part-of"
	versionKey   = label.Recommended + "version"
	managedByKey = label.Recommended + "managed-by"
	componentKey = label.Recommended + "component"
)

// Draft is a config file that has not been written yet.
type Draft struct {
	// Plan is what expand will do with it.
	Plan *plan.Plan

	bundle  *rewrite.Bundle
	choices config.Choices
	File
	labels []offer
	// leftOut says why each other key would draw a warning.
	leftOut []offer
}

// offer is a recommended key, and its value.
type offer struct{ key, text string }

// File is what the user says of the config file, besides its choices.
type File struct {
	Name string
	// StaysPlain asks for "inPlace: false".
	StaysPlain bool
}

// New drafts a file. Without a route among the choices, it takes the one that is right everywhere.
func New(b *rewrite.Bundle, choices config.Choices, file File) (*Draft, error) {
	isPinned := choices.Namespace != nil && choices.Namespace.Value != ""
	needsStandIns := config.IsOn(choices.ServiceAccounts)
	if !isPinned && !config.IsOn(choices.AnyNamespace) {
		choices.AnyNamespace = new(needsStandIns)
		choices.EditOnly = new(!needsStandIns)
	}
	d := Draft{bundle: b, choices: choices, File: file}

	// Plan with a dummy label, to find the warnings that the bundle and the route have anyway.
	probe, err := d.with(offer{"example.com/probe", "probe"})
	if err != nil {
		return nil, err
	}
	known := probe.Plan.AllWarnings()

	offers := d.offers(probe.Plan)
	if all, err := d.with(offers...); objection(all, err, known) == "" {
		return all, nil
	}
	return d.oneByOne(offers, known)
}

// oneByOne takes each offer that draws no warning beside those before it.
func (d Draft) oneByOne(offers []offer, known []finding.Problem) (*Draft, error) {
	for _, o := range offers {
		next, err := d.with(o)
		if why := objection(next, err, known); why != "" {
			d.leftOut = append(d.leftOut, offer{o.key, why})
		} else {
			d = *next
		}
	}
	if d.Plan == nil {
		return nil, finding.Errorf(d.bundle.NamePos(), "write "+d.Name+" yourself, with keys of your own",
			"none of the recommended labels fits this bundle: %s", d.leftOut[0].text)
	}
	return &d, nil
}

// with returns the draft with further labels, after a trial of it.
func (d Draft) with(offers ...offer) (*Draft, error) {
	d.labels = slices.Concat(d.labels, offers)
	file, err := config.Parse(d.Name, []byte(d.Text()))
	if err != nil {
		return nil, err
	}
	settings, err := config.Inputs{File: file}.Resolve(d.bundle.Release.Package, config.Settings{})
	if err != nil {
		return nil, err
	}
	result, err := d.bundle.Expand(settings)
	if err != nil {
		return nil, err
	}
	d.Plan = result.Plan
	return &d, nil
}

// objection returns the error of a trial, or its first new warning, or "".
func objection(trial *Draft, err error, known []finding.Problem) string {
	if problem, isProblem := errors.AsType[*finding.Problem](err); isProblem {
		return problem.What
	}
	if err != nil {
		return err.Error()
	}
	for _, w := range trial.Plan.AllWarnings() {
		isKnown := slices.ContainsFunc(known, func(k finding.Problem) bool { return k.Check == w.Check && k.What == w.What })
		if !isKnown && (w.Level() != finding.Note || w.Check == olm.LabelTaken) {
			return w.What
		}
	}
	return ""
}

// offers leaves out app.kubernetes.io/instance: a bundle does not know its installs, and Argo CD prunes by that key.
func (d Draft) offers(p *plan.Plan) []offer {
	var own []map[string]string
	hasComponents := false
	for i := range d.bundle.CSV.Deployments {
		own = append(own, d.labelsOf(field.Deployment, i))
		hasComponents = hasComponents || own[i][componentKey]+d.labelsOf(field.Pods, i)[componentKey] != ""
	}
	offers := []offer{
		{nameKey, nameLike(p, usualValue(p, nameKey))},
		{partOfKey, nameLike(p, cmp.Or(label.Agreed(own...)[partOfKey], usualValue(p, partOfKey)))},
		{versionKey, versionLike(p, usualValue(p, versionKey))},
		{managedByKey, "olm"},
	}
	if hasComponents {
		offers = append(offers, offer{key: componentKey})
	}
	return offers
}

func (d Draft) labelsOf(place field.Place, deployment int) map[string]string {
	return field.Labels.Read(d.bundle.Original.CSV.Doc.Root, place, deployment)
}
