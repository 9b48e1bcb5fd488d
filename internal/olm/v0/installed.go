package v0

import (
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// installed is OLM v0 for an operator on a cluster.
type installed struct {
	Target
	claims []olm.Claim
}

// Objects implements olm.Target. Whether OLM copies a Role can depend on its timing, so the cluster has the last word.
func (t installed) Objects(in olm.Install) ([]*olm.Object, error) {
	objects, err := t.Target.Objects(in)
	originals := map[[2]string]*olm.Object{}
	for _, o := range objects {
		if o.Purpose == olm.Grant && o.CopyOf == nil && o.Namespace != "" {
			originals[[2]string{o.Kind, o.Name}] = o
		}
	}
	for _, o := range olm.Unpredicted(t.claims, objects) {
		if original := originals[[2]string{strings.TrimPrefix(o.Kind, "Cluster"), o.Name}]; original != nil {
			o = copyOf(original, o.Kind, o.Namespace)
		}
		objects = append(objects, o)
	}
	return objects, err
}

func (op *operator) rebuild(name string, _ []olm.DeclaredEntry) (out olm.Rebuilt, err error) {
	bare := &v1alpha1.ClusterServiceVersion{TypeMeta: op.csv.TypeMeta, Spec: op.csv.Spec}
	bare.Name = op.CSV
	alone, err := olm.BundleOf(name, op.Package, bare, nil)
	if err != nil {
		return out, err
	}
	generated, _ := Target{}.Objects(olm.Install{Snapshot: alone, Namespace: op.Namespace}) // the plan reports any error

	steps := op.steps
	if op.hasLostItsPlan() {
		out.Gaps = append(out.Gaps, olm.InstallPlanGone.At(finding.Pos{File: name}, "pass the operator's bundle to verify",
			"no InstallPlan lists the objects of %s, so shipped accounts and RBAC may be missed", op.CSV))
		for _, crd := range op.csv.Spec.CustomResourceDefinitions.Owned {
			steps = append(steps, v1alpha1.StepResource{
				Group:   apiextv1.GroupName,
				Version: "v1",
				Kind:    "CustomResourceDefinition",
				Name:    crd.Name,
			})
		}
	}
	out.Target = op.Target
	out.Snapshot, err = olm.BundleOf(name, op.Package, bare, op.shipped(steps, generated))
	return out, err
}

// shipped returns the objects of the steps, besides those that OLM generates. One that is gone has only its name.
func (op *operator) shipped(steps []v1alpha1.StepResource, generated []*olm.Object) (out []*olm.Live) {
	seen := map[olm.Place]bool{}
	for _, o := range generated {
		seen[o.Place()] = true
	}
	live := map[olm.Place]*olm.Live{}
	for _, c := range op.Claims {
		live[olm.PlaceOf(c.Object)] = c.Object
	}
	for _, step := range steps {
		place := op.placeOf(step)
		isPullSecret := step.Kind == "Secret" // the catalog's, which OLM copies
		if seen[place] || step.Group == v1alpha1.GroupName || isPullSecret || step.Name == "" {
			continue
		}
		seen[place] = true
		u := live[place]
		if u == nil {
			u = &olm.Live{}
			u.SetGroupVersionKind(schema.GroupVersionKind{Group: step.Group, Version: step.Version, Kind: place.Kind})
			u.SetName(step.Name)
		}
		out = append(out, u)
	}
	return out
}
