package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Installation is a plan for one namespace and one install mode, so that each object can be made whole.
type Installation struct {
	olm.Install
	Objects []*olm.Object

	plan *Plan
	// planned holds the plan's object for each. A namespace can bring about an object that the plan lacks.
	planned map[*olm.Object]*Object
	// labelledCSV is nil until withValues has made it. All deployments share it.
	labelledCSV *v1alpha1.ClusterServiceVersion
}

// In returns the plan's installation in a namespace, which pins nothing. The plan's own namespace wins.
// Of several install modes it takes the widest, with the install namespace as the target unless the plan has others.
func (p *Plan) In(namespace string) *Installation {
	in := &Installation{Install: p.Install, plan: p, planned: map[*olm.Object]*Object{}}
	in.Namespace = cmp.Or(p.Namespace, p.PinnedTo, namespace)
	in.Modes = p.Modes[:min(len(p.Modes), 1)]
	for _, mode := range []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace,
		v1alpha1.InstallModeTypeAllNamespaces} {
		if slices.Contains(p.Modes, mode) {
			in.Modes = []v1alpha1.InstallModeType{mode}
		}
	}
	in.Targets = in.Watched()
	in.Objects, _ = p.Target.Objects(in.Install) // the plan has been made of the same bundle

	type identity struct{ kind, origin, name string }
	identify := func(o *olm.Object) identity {
		if o.Purpose == olm.Grant { // its name may hash the namespace
			return identity{o.Kind, o.Origin(), fmt.Sprint(o.CopyOf != nil)}
		}
		return identity{o.Kind, o.Origin(), o.ID().Name}
	}
	byIdentity := map[identity]*Object{}
	for _, o := range p.Objects {
		byIdentity[identify(o.Object)] = o
	}
	for _, o := range in.Objects {
		in.planned[o] = cmp.Or(byIdentity[identify(o)], byIdentity[identify(cmp.Or(o.CopyOf, o))])
	}
	return in
}

// RequireNamespace returns an error if the user has asked for another namespace than the bundle is pinned to.
func (in *Installation) RequireNamespace(asked string) error {
	if asked == "" || asked == in.Namespace {
		return nil
	}
	return finding.Errorf(finding.Pos{File: "--install-namespace"}, "leave it out",
		"%s is pinned to %q, and does not install in %q", in.Tree.Name, in.Namespace, asked)
}

// Whole returns one of the objects as the OLM sends it, with the values that the bundle delivers.
func (in *Installation) Whole(o *olm.Object) (*olm.Whole, error) {
	csv, err := in.TypedCSV()
	if err != nil {
		return nil, finding.Errorf(in.NamePos(), `run "olmlabel check" for the field`, "the CSV does not decode")
	}
	w, err := in.Begin(o)
	if err != nil {
		return nil, finding.Errorf(w.File.Pos(), `run "olmlabel check" for the cause`, "%s does not decode", o.ID())
	}
	if o.Purpose == olm.CSV || o.Purpose == olm.Workload {
		csv = in.withValues(csv)
	}
	in.plan.Target.Complete(in.Install, csv, w)
	if planned := in.planned[o]; planned != nil {
		w.AddLabels(planned.Labels().Values)
		w.Add(planned.Fields[field.Annotations].Values, "metadata", "annotations")
		var secrets []corev1.LocalObjectReference
		for _, name := range slices.Sorted(maps.Keys(planned.Fields[field.PullSecrets].Values)) {
			secrets = append(secrets, corev1.LocalObjectReference{Name: name})
		}
		w.Set(secrets, "imagePullSecrets")
	}
	return w, nil
}

// withValues returns the CSV with the values for its deployments and their pods.
func (in *Installation) withValues(csv *v1alpha1.ClusterServiceVersion) *v1alpha1.ClusterServiceVersion {
	if in.labelledCSV != nil {
		return in.labelledCSV
	}
	csv = csv.DeepCopy()
	deployments := csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
	for _, o := range in.plan.Objects {
		if o.Purpose != olm.Workload || o.Deployment.Position >= len(deployments) {
			continue
		}
		d := &deployments[o.Deployment.Position]
		d.Label = labels.Merge(d.Label, o.Labels().Values)
		pods := &d.Spec.Template.ObjectMeta
		pods.Labels = labels.Merge(pods.Labels, cmp.Or(o.Pods[field.Labels], &Outcome{}).Values)
		pods.Annotations = labels.Merge(pods.Annotations, cmp.Or(o.Pods[field.Annotations], &Outcome{}).Values)
	}
	in.labelledCSV = csv
	return csv
}
