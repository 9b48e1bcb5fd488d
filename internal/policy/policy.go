// Package policy makes the policies that label operators' objects as OLM writes them.
package policy

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/kyverno"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// Engine writes rules as the objects of one sort of policy.
type Engine interface {
	ForOne(*rules.Rules) ([]metav1.Object, error)
	// ForAll returns those for every operator of one OLM. Their names start with the given one.
	ForAll(name string, f *rules.Fleet, target olm.Target) ([]metav1.Object, error)
	// IdleLookups returns what switches off the lookups that an earlier output of ForAll had.
	IdleLookups(name string, target olm.Target) []metav1.Object
}

// Engines holds each engine's constructor by the name that --engine takes.
var Engines = map[string]func(apiVersion string) Engine{
	"admission": func(apiVersion string) Engine { return admission.Engine{APIVersion: apiVersion} },
	"kyverno":   func(apiVersion string) Engine { return kyverno.Engine{APIVersion: apiVersion} },
}

// Policy is what to apply for one operator, or for all of one OLM.
type Policy struct {
	Name    string
	Objects []metav1.Object
	// source is the bundle that it was made from, if any. whose and keys say what it adds.
	source, whose string
	keys          map[field.Slot][]string
}

// Options say how to write a policy.
type Options struct {
	Engine Engine
	// PodTemplates also delivers the values for pods.
	PodTemplates bool
}

// Compile returns the policy for a bundle. Of the settings, only those that declare labels count, and a
// namespace, which tells more entries apart but does not confine the policy.
func Compile(b *manifest.Snapshot, s config.Settings, opts Options) (*Policy, []finding.Problem, error) {
	if s.Extension != "" && !s.Target().Marks().IsByRequest() {
		other := targets.With(func(t olm.Target) bool { return t.Marks().IsByRequest() })
		return nil, nil,
			finding.Errorf(finding.Pos{File: "--extension"}, "add --olm "+other.Traits().Name+", or leave it out",
				"the flag has no meaning for OLM %s", s.Target().Traits().Name)
	}
	s.AnyNamespace = false
	s.EditOnly = false
	s.ForCluster = true
	p, err := plan.New(b, s, olm.InstallMode{})
	if err != nil {
		return nil, nil, err
	}
	r, err := rules.From(p, opts.PodTemplates)
	if err != nil {
		return nil, nil, err
	}

	whose := fmt.Sprintf("%+q and its other versions", r.Versions.Name)
	if kind := p.Target.Marks().Request; kind != "" {
		whose = fmt.Sprintf("the %s %+q", kind, r.Extension)
	}
	out := &Policy{Name: r.Name, source: b.Tree.Name, whose: createdFor(p.Target, whose), keys: map[field.Slot][]string{}}
	for slot, table := range r.Tables {
		for _, row := range table.All() {
			out.keys[slot] = slices.AppendSeq(out.keys[slot], maps.Keys(row))
		}
	}
	out.Objects, err = opts.Engine.ForOne(r)
	if err == nil {
		err = out.checkSize(p.InstallPos(), &r.Warnings)
	}
	return out, s.Check.Enabled(r.Warnings), err
}

func createdFor(target olm.Target, whom string) string {
	return "OLM " + target.Traits().Name + " creates for " + whom
}

// CompileAll returns the policies for every operator: of the OLM that the inputs name, or else of each.
func CompileAll(in config.Inputs, opts Options) (out []*Policy, warnings []finding.Problem, err error) {
	chosen := in.OLMs()
	fleet, err := rules.FleetOf(in, chosen, opts.PodTemplates)
	if err != nil {
		return nil, nil, err
	}
	for _, target := range chosen {
		p := &Policy{
			Name:  rules.NameForAll(target),
			whose: createdFor(target, "any operator"),
			keys:  map[field.Slot][]string{},
		}
		for _, slot := range field.Slots {
			if fleet.Declares(slot) {
				p.keys[slot] = fleet.Keys(slot.Field)
			}
		}
		p.Objects, err = opts.Engine.ForAll(p.Name, fleet, target)
		if err == nil {
			err = p.checkSize(finding.Pos{File: "--all"}, &fleet.Warnings)
		}
		if err != nil {
			return nil, nil, err
		}
		out = append(out, p)
	}
	for _, other := range targets.All {
		if !slices.Contains(chosen, other) {
			out[0].Objects = append(out[0].Objects, opts.Engine.IdleLookups(rules.NameForAll(other), other)...)
		}
	}
	return out, in.Check(config.Settings{}).Enabled(fleet.Warnings), nil
}
