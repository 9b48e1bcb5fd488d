package verify

import (
	"context"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	olmv0 "github.com/olmlabel/olmlabel/internal/olm/v0"
	"github.com/olmlabel/olmlabel/internal/plan"
)

const v0API = v1alpha1.ClusterServiceVersionAPIVersion

// subscribed returns what OLM v0 has installed.
func (c *cluster) subscribed(ctx context.Context) (out []install, err error) {
	csvs, err := list[v1alpha1.ClusterServiceVersion](ctx, c, v0API, v1alpha1.ClusterServiceVersionKind, "", "!"+v1alpha1.CopiedLabelKey)
	if err != nil {
		return nil, err
	}
	subscriptions, err := list[v1alpha1.Subscription](ctx, c, v0API, v1alpha1.SubscriptionKind, "", "")
	if err != nil {
		return nil, unexpected(err)
	}
	for _, csv := range csvs {
		if csv.Status.Phase == v1alpha1.CSVPhaseReplacing || csv.Status.Phase == v1alpha1.CSVPhaseDeleting {
			continue
		}
		in := install{pkg: packageOf(&csv, subscriptions), olm: olmv0.Name, namespace: csv.Namespace}
		in.plan = func(ctx context.Context, op *operator, s config.Settings) (*plan.Plan, error) {
			return c.planCSV(ctx, op, s, in.pkg, &csv)
		}
		out = append(out, in)
	}
	return out, nil
}

// unexpected keeps a kind that is missing from passing for an OLM that is not there.
func unexpected(err error) error {
	diag.Each(err, func(p *diag.Problem) { p.Cause = nil })
	return err
}

// packageOf falls back on the CSV's name, for one that no Subscription installed.
func packageOf(csv *v1alpha1.ClusterServiceVersion, subscriptions []v1alpha1.Subscription) string {
	for _, s := range subscriptions {
		if s.Namespace == csv.Namespace && s.Spec != nil && slices.Contains([]string{s.Status.InstalledCSV, s.Status.CurrentCSV}, csv.Name) {
			return s.Spec.Package
		}
	}
	name, _, _ := strings.Cut(csv.Name, ".v")
	return name
}

func (c *cluster) planCSV(ctx context.Context, op *operator, s config.Settings, pkg string, csv *v1alpha1.ClusterServiceVersion) (*plan.Plan, error) {
	mode, err := c.installMode(ctx, csv.Namespace)
	if err != nil {
		return nil, err
	}
	bare := &v1alpha1.ClusterServiceVersion{TypeMeta: csv.TypeMeta, ObjectMeta: metav1.ObjectMeta{Name: csv.Name}, Spec: csv.Spec}
	alone, err := snapshotOf(op.title, pkg, bare, nil)
	if err != nil {
		return nil, err
	}
	generated, _ := olmv0.Target{}.Objects(olm.Install{Snapshot: alone, Namespace: csv.Namespace}) // the plan reports any error
	shipped, err := c.shipped(ctx, op, csv, generated)
	if err != nil {
		return nil, err
	}
	b, err := snapshotOf(op.title, pkg, bare, shipped)
	if err != nil {
		return nil, err
	}
	return plan.New(b, s, mode)
}

// shipped returns the objects that the CSV's InstallPlan lists, besides those that OLM generates.
func (c *cluster) shipped(ctx context.Context, op *operator, csv *v1alpha1.ClusterServiceVersion, generated []*olm.Object) (out []*unstructured.Unstructured, err error) {
	steps, err := c.steps(ctx, op, csv)
	if err != nil {
		return nil, err
	}
	seen := map[manifest.ID]bool{}
	for _, o := range generated {
		seen[o.ID()] = true
	}
	for _, step := range steps {
		id := manifest.ID{Group: step.Group, Kind: strings.TrimPrefix(step.Kind, "Bundle"), Name: step.Name} // a shipped Secret is a BundleSecret
		if seen[id] || id.Group == v1alpha1.GroupName || step.Kind == "Secret" || id.Name == "" {
			continue
		}
		u := &unstructured.Unstructured{}
		u.SetGroupVersionKind(schema.GroupVersionKind{Group: id.Group, Version: step.Version, Kind: id.Kind})
		if u.SetName(id.Name); bodyMatters(id.Kind) {
			if u, err = c.withBody(ctx, u, csv.Namespace); err != nil {
				return nil, err
			}
		}
		seen[id], out = true, append(out, u)
	}
	return out, nil
}

// steps returns those of the latest InstallPlan that created something for a CSV.
func (c *cluster) steps(ctx context.Context, op *operator, csv *v1alpha1.ClusterServiceVersion) (out []v1alpha1.StepResource, err error) {
	plans, err := list[v1alpha1.InstallPlan](ctx, c, v0API, v1alpha1.InstallPlanKind, csv.Namespace, "")
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(plans, func(a, b v1alpha1.InstallPlan) int { return b.Spec.Generation - a.Spec.Generation })
	for _, p := range plans {
		for _, step := range p.Status.Plan {
			if step.Resolving == csv.Name && (step.Status == v1alpha1.StepStatusCreated || step.Status == v1alpha1.StepStatusPresent) {
				out = append(out, step.Resource)
			}
		}
		if len(out) > 0 {
			return out, nil
		}
	}
	op.found.Addf("install-plan-gone", diag.Pos{File: op.title}, "verify it by its bundle",
		"no InstallPlan lists the objects of %s, so of those that its bundle ships only the CRDs were looked at", csv.Name)
	for _, crd := range csv.Spec.CustomResourceDefinitions.Owned {
		out = append(out, v1alpha1.StepResource{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition", Name: crd.Name})
	}
	return out, nil
}
