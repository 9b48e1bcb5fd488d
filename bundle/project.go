package bundle

import (
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/plan/view"
)

// PlanOf returns the public form of an internal plan.
//
// Deprecated: no other program can make its argument. Call Bundle.Plan.
func PlanOf(p *plan.Plan) *Plan { return planOf(p) }

func planOf(p *plan.Plan) *Plan {
	v := view.Of(p)
	out := &Plan{
		Path:         v.Path,
		CSV:          v.CSV,
		Package:      v.Package,
		Version:      v.Version,
		OLM:          OLM(v.OLM),
		InstallModes: v.InstallModes,
		PinnedTo:     v.PinnedTo,
		Moved:        v.Moved,
		Labels:       v.Labels,
		SkipKinds:    v.SkipKinds,
		Annotations:  v.Annotations,
	}
	if v.UninstalledCSV != nil {
		out.UninstalledCSV = new(objectOf(*v.UninstalledCSV))
	}
	for _, o := range v.Objects {
		out.Objects = append(out.Objects, objectOf(o))
	}
	for _, w := range v.Warnings {
		out.Warnings = append(out.Warnings, Warning(w))
	}
	return out
}

func objectOf(o view.Object) Object {
	return Object{
		APIVersion:             o.APIVersion,
		Kind:                   o.Kind,
		Namespace:              o.Namespace,
		Name:                   o.Name,
		GenerateName:           o.GenerateName,
		NameDependsOnNamespace: o.NameDependsOnNamespace,
		InstallModes:           o.InstallModes,
		Origin:                 o.Origin,
		Delivery:               Delivery(o.Delivery),
		File:                   o.File,
		LabelSet:               LabelSet(o.LabelSet),
		Pods:                   (*LabelSet)(o.Pods),
		Annotations:            (*ValueSet)(o.Annotations),
		PodAnnotations:         (*ValueSet)(o.PodAnnotations),
		ImagePullSecrets:       (*ValueSet)(o.ImagePullSecrets),
		SkippedBy:              o.SkippedBy,
	}
}
