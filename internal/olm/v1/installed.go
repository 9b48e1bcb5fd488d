package v1

import (
	"maps"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Installed is OLM v1 for an extension whose bundle is not at hand. It goes from the objects back to their causes.
type Installed struct {
	Target
	Live []*unstructured.Unstructured
}

func decode[T any](u *unstructured.Unstructured) (out T) {
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &out) // the API server has checked it
	return out
}

// entryOf returns the entry that caused a role or a binding. ok is false for a shipped one.
func (t Installed) entryOf(u *unstructured.Unstructured) (list olm.List, entry v1alpha1.StrategyDeploymentPermissions, ok bool) {
	roleKind := strings.TrimSuffix(u.GetKind(), "Binding")
	if !strings.HasSuffix(roleKind, "Role") || !hashedName.MatchString(u.GetName()) {
		return "", entry, false
	}
	for _, other := range t.Live {
		switch {
		case other.GetName() != u.GetName():
		case other.GetKind() == roleKind:
			entry.Rules = decode[rbacv1.Role](other).Rules
		case other.GetKind() == roleKind+"Binding":
			for _, subject := range decode[rbacv1.RoleBinding](other).Subjects {
				entry.ServiceAccountName = subject.Name
			}
		}
	}
	list = olm.ClusterPermissions
	if n := len(entry.Rules); roleKind == "Role" || n > 0 && reflect.DeepEqual(entry.Rules[n-1], olm.ReadNamespaces) {
		list = olm.Permissions
	}
	return list, entry, entry.ServiceAccountName != ""
}

// Bundle returns a CSV with the deployments and entries that the objects tell of, and the other objects.
func (t Installed) Bundle(name, version string) (csv *v1alpha1.ClusterServiceVersion, rest []*unstructured.Unstructured, err error) {
	csv = &v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{Name: name}}
	csv.APIVersion, csv.Kind = v1alpha1.ClusterServiceVersionAPIVersion, v1alpha1.ClusterServiceVersionKind
	install := &csv.Spec.InstallStrategy.StrategySpec
	for _, u := range t.Live {
		switch list, entry, isGrant := t.entryOf(u); {
		case u.GetKind() == "Deployment":
			install.DeploymentSpecs = append(install.DeploymentSpecs,
				v1alpha1.StrategyDeploymentSpec{Name: u.GetName(), Spec: decode[appsv1.Deployment](u).Spec, Label: labelsFromCSV(u)})
		case !isGrant:
			rest = append(rest, u)
		case strings.HasSuffix(u.GetKind(), "Binding"):
		case list == olm.Permissions:
			install.Permissions = append(install.Permissions, entry)
		default:
			install.ClusterPermissions = append(install.ClusterPermissions, entry)
		}
	}
	return csv, rest, csv.Spec.Version.UnmarshalJSON([]byte(strconv.Quote(version)))
}

// labelsFromCSV returns the labels that OLM wrote on a Deployment, less its own and Helm's.
func labelsFromCSV(u *unstructured.Unstructured) labels.Set {
	out, written := u.GetLabels(), field.Labels.WrittenBy(u.GetManagedFields(), managers...)
	maps.DeleteFunc(out, func(k, v string) bool { return !written[k] || label.Reserved(k) || v == "Helm" })
	return out
}

// Modes implements olm.Target.
func (Installed) Modes(_ *manifest.Snapshot, asked olm.InstallMode) ([]v1alpha1.InstallModeType, error) {
	return []v1alpha1.InstallModeType{asked.Type}, nil
}

// Objects implements olm.Target. The snapshot must be of what Bundle returned.
func (t Installed) Objects(in olm.Install) (out []*olm.Object, _ error) {
	for _, u := range t.Live {
		o := in.Object(olm.Shipped, u.GetAPIVersion(), u.GetKind(), u.GetName())
		o.Namespace, o.Identity, o.Obstacle = u.GetNamespace(), olm.ByExtension, "no bundle is at hand"
		list, entry, isGrant := t.entryOf(u)
		for _, e := range olm.Entries(in.CSV, olm.Lists...) {
			if isGrant && e.List == list && e.ServiceAccount == entry.ServiceAccountName && equality.Semantic.DeepEqual(e.Rules, entry.Rules) {
				o.Purpose, o.Entries = olm.Grant, []olm.Entry{e}
			} else if o.Kind == rbacv1.ServiceAccountKind && e.ServiceAccount == o.Name {
				o.Purpose, o.Entries = olm.Account, append(o.Entries, e)
			}
		}
		for _, d := range olm.Deployments(in.CSV) {
			if purpose := purposeFor(d, u); purpose != olm.Shipped {
				o.Purpose, o.Deployment = purpose, d
			}
		}
		out = append(out, o)
	}
	return out, nil
}

// purposeFor returns what an object does for a deployment, or olm.Shipped.
func purposeFor(d *olm.Deployment, u *unstructured.Unstructured) olm.Purpose {
	service, certificate, issuer := servingNames(d.Name)
	switch id := u.GetKind() + " " + u.GetName(); id {
	case "Deployment " + d.Name:
		return olm.Workload
	case "Service " + service:
		return olm.Serving
	case "Certificate " + certificate, "Issuer " + issuer:
		return olm.Certificate
	}
	if strings.HasSuffix(u.GetKind(), "WebhookConfiguration") {
		for _, hook := range decode[admissionv1.ValidatingWebhookConfiguration](u).Webhooks {
			if called := hook.ClientConfig.Service; called != nil && called.Name == service {
				return olm.Serving
			}
		}
	}
	return olm.Shipped
}
