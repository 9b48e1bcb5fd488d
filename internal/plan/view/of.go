package view

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Of returns the view of a plan.
func Of(p *plan.Plan) *Plan {
	out := &Plan{
		Path: p.Tree.Name, CSV: p.CSV.Name, Package: p.Release.Package, Version: p.CSV.Version,
		InstallModes: names(p.Modes), PinnedTo: p.PinnedTo,
		Labels: p.Declared.Install[field.Labels].Texts(), SkipKinds: p.Declared.SkipKinds,
	}
	out.OLM = targets.Spelling(p.Target)
	out.Moved = names(p.Moved)
	for _, w := range p.AllWarnings() {
		out.Warnings = append(out.Warnings, Warning{w.Name(), w.Pos.File, w.Pos.Line, w.What, w.Fix})
	}
	for _, o := range p.Objects {
		out.Objects = append(out.Objects, objectOf(p, o))
	}
	if p.UninstalledCSV != nil {
		out.UninstalledCSV = new(objectOf(p, p.UninstalledCSV))
	}
	if declared := p.Declared.Install[field.Annotations]; len(declared) > 0 {
		out.Annotations = declared.Texts()
	}
	return out
}

func objectOf(p *plan.Plan, o *plan.Object) Object {
	out := Object{
		APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, GenerateName: o.GenerateName,
		NameDependsOnNamespace: o.NameHashesNamespace, InstallModes: names(o.Modes), Origin: o.Origin(),
		Delivery:    o.Delivery,
		File:        p.Tree.Real(o.File),
		LabelSet:    *labelSetOf(o.Labels()),
		Pods:        labelSetOf(o.Pods[field.Labels]),
		Annotations: valueSetOf(o.Fields[field.Annotations]), PodAnnotations: valueSetOf(o.Pods[field.Annotations]),
		ImagePullSecrets: valueSetOf(o.Fields[field.PullSecrets]),
	}
	if o.SkippedBy != plan.SkippedByKind {
		out.SkippedBy = o.SkippedBy
	}
	return out
}

func valueSetOf(o *plan.Outcome) *ValueSet {
	if o == nil || len(o.Sources)+len(o.Overridden)+len(o.Skipped) == 0 {
		return nil
	}
	s := labelSetOf(o)
	undeclared := func(k, _ string) bool { _, lost := o.Overridden[k]; return !o.Declares(k) && !lost }
	maps.DeleteFunc(s.Labels, undeclared)
	maps.DeleteFunc(s.Sources, undeclared)
	if len(s.Missing) == 0 {
		s.Reason = ""
	}
	return &ValueSet{s.Labels, s.Missing, s.Reason, s.Sources, s.Overridden, s.Skipped}
}

func labelSetOf(o *plan.Outcome) *LabelSet {
	if o == nil {
		return nil
	}
	sources := map[string]string{}
	for k := range o.Values {
		sources[k] = FromManifest
	}
	for k, source := range o.Sources {
		sources[k] = source.Name
	}
	return &LabelSet{
		Labels:    maps.Clone(o.Values),
		Missing:   maps.Clone(o.Missing),
		Reason:    o.Reason(),
		Conflicts: slices.Clone(o.Conflicts),
		Sources:   sources, Overridden: maps.Clone(o.Overridden), Skipped: maps.Clone(o.Skipped),
	}
}

func names[T ~string](list []T) (out []string) {
	for _, name := range list {
		out = append(out, string(name))
	}
	return out
}
