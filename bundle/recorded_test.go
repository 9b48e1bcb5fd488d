package bundle_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

func userLabels(labels map[string]string) map[string]string {
	out := map[string]string{}
	for k, v := range labels {
		if !label.Reserved(k) {
			out[k] = v
		}
	}
	return out
}

// recordedKinds are those that the recordings cover.
var recordedKinds = strings.Fields(`ServiceAccount Service Secret ConfigMap Deployment Role RoleBinding ClusterRole
	ClusterRoleBinding ValidatingWebhookConfiguration MutatingWebhookConfiguration APIService
	CustomResourceDefinition ClusterServiceVersion OperatorCondition`)

func TestRecordedInstalls(t *testing.T) {
	root, _ := testutil.PublicBundles(t)
	for _, rec := range testutil.Recordings(t) {
		t.Run(rec.Bundle, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(root, rec.Bundle)
			opts := bundle.Options{Labels: team, Namespace: rec.Namespace, ServiceAccounts: true}
			mode, err := bundle.ParseInstallMode(rec.Mode())
			testutil.Check(t, err)
			plan, err := load(t, dir).Plan(opts, mode)
			testutil.Check(t, err)
			expandDir(t, dir, opts)
			files := testutil.ReadTree(t, dir)

			recorded := map[string]testutil.Recorded{}
			var want, got []string
			for _, r := range rec.Objects {
				key := r.Kind + " " + r.Namespace + "/" + cmp.Or(r.GenerateName, r.Name)
				recorded[key] = r
				want = append(want, key)
			}
			for _, o := range plan.Objects {
				key := o.Kind + " " + o.Namespace + "/" + cmp.Or(o.GenerateName, o.Name)
				if slices.Contains(recordedKinds, o.Kind) {
					got = append(got, key)
				}
				if o.Delivery == bundle.StandIn {
					same(t, key, withLabels(recorded[key], o.Labels), asRecorded(t, files[o.File], o, plan.CSV), cmpopts.EquateEmpty())
				}
			}
			same(t, "objects", want, got, cmpopts.SortSlices(strings.Compare))
		})
	}
}

// withLabels swaps the labels that OLM adds to any object for the user's.
func withLabels(r testutil.Recorded, labels map[string]string) testutil.Recorded {
	maps.DeleteFunc(r.Labels, func(k, _ string) bool {
		return k == "olm.managed" || strings.HasPrefix(k, "operators.coreos.com/")
	})
	merged := maps.Clone(labels)
	maps.Copy(merged, r.Labels)
	r.Labels = merged
	return r
}

// asRecorded gives a stand-in the shape of a recording, with what the cluster fills in.
func asRecorded(t *testing.T, content string, o bundle.Object, csvName string) testutil.Recorded {
	t.Helper()
	var m struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta
		Rules    []rbacv1.PolicyRule
		RoleRef  rbacv1.RoleRef
		Subjects []rbacv1.Subject
		Spec     corev1.ServiceSpec
	}
	testutil.Check(t, yaml.UnmarshalStrict([]byte(content), &m))
	r := testutil.Recorded{
		Kind: m.Kind, Namespace: o.Namespace, Name: m.Metadata.Name, Labels: m.Metadata.Labels,
		Rules: m.Rules, RoleRef: m.RoleRef, Subjects: m.Subjects, Ports: m.Spec.Ports,
	}
	for _, ref := range m.Metadata.OwnerReferences {
		r.Owners = append(r.Owners, ref.Kind+"/"+ref.Name)
	}
	if m.Kind == "Service" {
		r.Owners = []string{"ClusterServiceVersion/" + csvName}
		r.Selector = m.Spec.Selector
		for i := range r.Ports {
			r.Ports[i].Protocol = corev1.ProtocolTCP
		}
	}
	return r
}

func TestRecordedOnV1(t *testing.T) {
	root, _ := testutil.PublicBundles(t)
	for _, rec := range testutil.RecordingsV1(t) {
		t.Run(rec.Bundle, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(root, rec.Bundle)
			mode, err := bundle.ParseInstallMode(rec.Mode())
			testutil.Check(t, err)
			original := testutil.ReadTree(t, dir)
			plan := expandDir(t, dir, bundle.Options{
				Labels:       team,
				Namespace:    rec.Namespace,
				OLM:          bundle.OLMv1,
				CertProvider: bundle.CertProvider(rec.CertProvider),
				InstallMode:  mode,
			}).Plan
			files := testutil.ReadTree(t, dir)

			// The renderer gives some objects twice, and a cluster holds each once.
			recorded := map[string]testutil.Recorded{}
			for _, r := range rec.Objects {
				recorded[r.Kind+" "+r.Namespace+"/"+r.Name] = r
			}
			var got []string
			for _, o := range plan.Objects {
				key := o.Kind + " " + o.Namespace + "/" + o.Name
				want := recorded[key]
				got = append(got, key)
				if o.Delivery == bundle.StandIn {
					same(t, key, withLabels(want, o.Labels), asRecorded(t, files[o.File], o, plan.CSV), cmpopts.EquateEmpty())
				} else if isRBAC := strings.Contains(o.Kind, "Role") || o.Kind == "ServiceAccount"; isRBAC &&
					o.Delivery != bundle.Edit {
					t.Errorf("%s is %s", key, o.Delivery)
				}
			}
			same(t, "objects", slices.Collect(maps.Keys(recorded)), got, cmpopts.SortSlices(strings.Compare))
			revertDir(t, dir)
			same(t, "reverted", original, testutil.ReadTree(t, dir))
		})
	}
}
