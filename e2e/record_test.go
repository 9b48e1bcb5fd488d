package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// TestRecord saves what the real OLMs make of the fixtures, for the tests that have no cluster.
// internal/dev/replay says what each file holds.
func TestRecord(t *testing.T) {
	if !*record {
		t.Skip(`run "make record"`)
	}
	testdata := filepath.Join("..", "testdata")
	shop := newTrial(t, "shop", "shop-system", "AllNamespaces")
	shop.subscribe(release{dirs: [2]string{filepath.Join(testdata, "shop"), filepath.Join(testdata, "golden", "shop")}})
	wiki := newTrialOn(t, "wiki", "docs", "OwnNamespace", plain)
	wiki.subscribe(newRelease(t, fixture(t, "wiki", "wiki")))
	backup := newTrialOn(t, "backup", "vault", "OwnNamespace", plain)
	backup.subscribe(newRelease(t, fixture(t, "backup", "backup")))
	lamp := newExtensionTrial(t, "lamp", "AllNamespaces", plain)
	lamp.offer(newRelease(t, testutil.Lamp()))

	shop.install(0)
	wiki.install(0)
	backup.install(0)
	lamp.install(0)
	backup.uninstall()
	time.Sleep(3 * quiet) // for the garbage collector
	shop.requireIdle()
	for side, c := range started {
		file := filepath.Join(testdata, "recorded", sideNames[side]+".jsonl")
		testutil.Check(t, os.MkdirAll(filepath.Dir(file), 0o755))
		testutil.Check(t, os.WriteFile(file, recording(t, c), 0o644))
	}
}

func recording(t *testing.T, c *cluster.Cluster) []byte {
	objects := slices.DeleteFunc(c.Objects(), func(u *unstructured.Unstructured) bool {
		labels := u.GetLabels()
		isOLMs := labels["olm.managed"] != "" || labels["olm.operatorframework.io/owner-kind"] != ""
		return labels["olm.copiedFrom"] != "" || (!isOLMs && u.GroupVersionKind().Group != "operators.coreos.com")
	})
	for apiVersion, kinds := range map[string][]string{
		"operators.coreos.com/v1alpha1": {"Subscription", "InstallPlan"},
		"operators.coreos.com/v1":       {"OperatorGroup", "Operator"},
		"olm.operatorframework.io/v1":   {"ClusterExtension"},
	} {
		for _, kind := range kinds {
			list, err := c.Client(apiVersion, kind, "").List(t.Context(), metav1.ListOptions{})
			testutil.Check(t, err)
			for _, u := range list.Items {
				objects = append(objects, &u)
			}
		}
	}
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
		return strings.Compare(keyOf(a).String(), keyOf(b).String())
	})
	var lines bytes.Buffer
	for _, u := range objects {
		testutil.Check(t, unstructured.UnstructuredJSONScheme.Encode(trimmed(u.DeepCopy()), &lines))
	}
	return lines.Bytes()
}

// trimmed leaves out keys, certificates, and what is large and of no use.
func trimmed(u *unstructured.Unstructured) *unstructured.Unstructured {
	u.SetManagedFields(slices.DeleteFunc(u.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource != ""
	}))
	keepOnlyMetadata(u.Object["metadata"])
	dropKeys(u.Object, "data", "binaryData", "caBundle", "conditions", "requirementStatus", "manifest",
		"time", "creationTimestamp")
	return u
}

// keepOnlyMetadata cuts each entry of managedFields down to the object's metadata.
func keepOnlyMetadata(metadata any) {
	entries, _ := metadata.(map[string]any)["managedFields"].([]any)
	for _, e := range entries {
		entry := e.(map[string]any)
		fields := map[string]any{}
		if own, has := entry["fieldsV1"].(map[string]any)["f:metadata"]; has {
			dropKeys(own, "f:ownerReferences")
			fields["f:metadata"] = own
		}
		entry["fieldsV1"] = fields
	}
}

func dropKeys(node any, keys ...string) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			if slices.Contains(keys, key) {
				delete(node, key)
			}
			dropKeys(child, keys...)
		}
	case []any:
		for _, child := range node {
			dropKeys(child, keys...)
		}
	}
}
