package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// extension is the part of a ClusterExtension that matters here.
type extension struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Namespace string
		Source    struct{ Catalog struct{ PackageName string } }
		Config    struct {
			Inline struct{ WatchNamespace string }
		}
	}
	Status struct {
		Install struct {
			Bundle struct{ Name, Version string }
		}
	}
}

func (e *extension) mode() olm.InstallMode {
	switch watched := cmp.Or(e.Spec.Config.Inline.WatchNamespace, e.Annotations["olm.operatorframework.io/watch-namespace"]); watched {
	case "":
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces}
	case e.Spec.Namespace:
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeOwnNamespace}
	default:
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeSingleNamespace, Targets: []string{watched}}
	}
}

// over returns the settings for this very install.
func (e *extension) over(s config.Settings) config.Settings {
	s.OLM, s.Extension, s.Namespace, s.AnyNamespace = olmv1.Name, e.Name, e.Spec.Namespace, false
	return s
}

func (c *cluster) extensions(ctx context.Context) ([]extension, error) {
	return list[extension](ctx, c, "olm.operatorframework.io/v1", olmv1.OwnerKind, "", "")
}

// extensionOf returns the one for a package that fits the settings, or nil.
func (c *cluster) extensionOf(ctx context.Context, pkg string, s config.Settings) (*extension, error) {
	all, err := c.extensions(ctx)
	for _, e := range all {
		named := s.Extension == e.Name || s.Extension == "" && e.Spec.Source.Catalog.PackageName == pkg
		if named && cmp.Or(s.Namespace, e.Spec.Namespace) == e.Spec.Namespace {
			return &e, nil
		}
	}
	return nil, err
}

// extended returns what OLM v1 has installed.
func (c *cluster) extended(ctx context.Context) (out []install, err error) {
	all, err := c.extensions(ctx)
	for _, e := range all {
		in := install{pkg: e.Spec.Source.Catalog.PackageName, olm: olmv1.Name, namespace: e.Spec.Namespace, extension: e.Name}
		in.plan = func(ctx context.Context, op *operator, s config.Settings) (*plan.Plan, error) {
			return c.planExtension(ctx, op, e.over(s), &e)
		}
		out = append(out, in)
	}
	return out, err
}

func (c *cluster) planExtension(ctx context.Context, op *operator, s config.Settings, e *extension) (*plan.Plan, error) {
	bundle := e.Status.Install.Bundle
	if bundle.Name == "" {
		return nil, diag.Errorf(diag.Pos{File: op.title}, "wait for it, or see its status", "the ClusterExtension %s has installed nothing yet", e.Name)
	}
	if section := s.Section; section != nil {
		for _, entry := range slices.Concat(section.Permissions, section.ClusterPermissions) {
			if entry.Index != nil {
				return nil, diag.Errorf(entry.Pos, "verify this operator by its bundle", "OLM v1 keeps no CSV, so the cluster does not say which entry has this index")
			}
		}
	}
	objects, err := c.ownedBy(ctx, e.Name)
	if err != nil {
		return nil, err
	}
	installed := olmv1.Installed{Live: objects}
	csv, shipped, err := installed.Bundle(bundle.Name, bundle.Version)
	if err != nil {
		return nil, err
	}
	b, err := snapshotOf(op.title, e.Spec.Source.Catalog.PackageName, csv, shipped)
	if err != nil {
		return nil, err
	}
	return plan.For(installed, b, s, e.mode())
}

// ownedBy returns an extension's objects. A kind that the cluster does not know has none.
func (c *cluster) ownedBy(ctx context.Context, extension string) (out []*unstructured.Unstructured, err error) {
	selector := olmv1.OwnerLabels(extension).String()
	for _, kind := range (olmv1.Target{}).Marks().Kinds {
		apiVersion := schema.GroupVersion{Group: manifest.Kinds[kind].Group, Version: "v1"}.String()
		found, err := c.metadata.Resource(resource(apiVersion, kind)).List(ctx, metav1.ListOptions{LabelSelector: selector})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, c.explain("list", kind, err)
		}
		for _, item := range found.Items {
			u := &unstructured.Unstructured{}
			u.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
			u.SetNamespace(item.Namespace)
			if u.SetName(item.Name); bodyMatters(kind) {
				if u, err = c.withBody(ctx, u, item.Namespace); err != nil {
					return nil, err
				}
			}
			out = append(out, u)
		}
	}
	return out, nil
}
