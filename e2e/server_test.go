package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// askCluster returns the output of check --cluster, with the offline judge switched off.
func askCluster(t *testing.T, namespace, dir string, flags ...string) string {
	config := testutil.Tree{"olmlabel.yaml": "formatVersion: 1\ncheck: {disable: [object-refused]}"}.Write(t, t.TempDir())
	args := []string{"check", "--cluster", "--kubeconfig=" + started[plain].Kubeconfig(),
		"--install-namespace=" + namespace,
		"--config=" + filepath.Join(config, "olmlabel.yaml"), "--verbose", dir}
	out, _ := exec.CommandContext(t.Context(), *olmlabel, append(args, flags...)...).CombinedOutput() // the text tells
	return string(out)
}

func TestTheServerRefusesEachSlip(t *testing.T) {
	testutil.Check(t, startClusters())
	c := started[plain]
	testutil.Check(t, c.CreateNamespace(t.Context(), "slips"))
	lamp := testutil.Lamp().Write(t, t.TempDir())
	_, err := c.Kube.CoreV1().ServiceAccounts("slips").Create(t.Context(),
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "any"}}, metav1.CreateOptions{})
	testutil.Check(t, err)
	testutil.Matches(t, "a sound bundle", "^0 upgrades.*\n1 bundle: 0 errors, 0 warnings", askCluster(t, "slips", lamp))
	for slip, files := range testutil.Slips(t) {
		testutil.Matches(t, slip, `error: .*\[cluster-refuses\]`, askCluster(t, "slips", files.Write(t, t.TempDir())))
	}
	for _, u := range c.Objects() {
		testutil.Same(t, "a dry run has left "+u.GetName(), false, u.GetNamespace() == "slips" && u.GetName() == "lamp")
	}

	ownKind := testutil.Lamp().With(
		"{apiVersion: monitoring.example.com/v1, kind: ServiceMonitor, metadata: {name: a}}",
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: servicemonitors.monitoring.example.com},
  spec: {group: monitoring.example.com, scope: Namespaced, names: {kind: ServiceMonitor, plural: servicemonitors},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	testutil.Matches(t, "an object whose CRD is in the bundle", `note: .*its CRD is in this bundle \[not-asked\]`,
		askCluster(t, "slips", ownKind.Write(t, t.TempDir())))
	testutil.Matches(t, "a missing namespace", `no namespace "absent".*\[cannot-run\]`, askCluster(t, "absent", lamp))
	const restricted = `{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`
	_, err = c.Kube.CoreV1().Namespaces().Patch(t.Context(),
		"slips", types.MergePatchType, []byte(restricted), metav1.PatchOptions{})
	testutil.Check(t, err)
	testutil.Check(t, cluster.Eventually(t.Context(), cluster.Patience, func() error {
		if out := askCluster(t, "slips", lamp); !strings.Contains(out, "violates PodSecurity") {
			return errors.New(out)
		}
		return nil
	}))
}

func TestManifestsAreWhatEachOLMCreates(t *testing.T) {
	t.Run("v0", func(t *testing.T) {
		t.Parallel()
		tr := newTrialOn(t, "whole", "whole", "AllNamespaces", plain)
		releases := growing(t, "whole")
		tr.subscribe(releases...)
		tr.install(0)
		requireManifests(t, tr.namespace, releases[0].dirs[plain], "--olm=v0")
	})
	t.Run("v1", func(t *testing.T) {
		t.Parallel()
		tr := newExtensionTrial(t, "entire", "AllNamespaces", plain)
		releases := growing(t, "entire")
		tr.offer(releases...)
		tr.install(0)
		requireManifests(t, tr.namespace, releases[0].dirs[plain], "--olm=v1")
	})
}

// requireManifests compares each printed object with the installed one, field by field.
func requireManifests(t *testing.T, namespace, dir, olm string) {
	c := started[plain]
	out, err := exec.CommandContext(t.Context(), *olmlabel,
		"plan", "-o", "manifests", olm, "--install-namespace="+namespace, dir).Output()
	testutil.Check(t, err)
	documents := yamledit.Split(out)
	for _, text := range documents {
		printed := &unstructured.Unstructured{}
		testutil.Check(t, yaml.Unmarshal(text, printed))
		client := c.Client(printed.GetAPIVersion(), printed.GetKind(), printed.GetNamespace())
		err := cluster.Eventually(t.Context(), cluster.Patience/6, func() error {
			list, err := client.List(t.Context(), metav1.ListOptions{})
			if err != nil {
				return err
			}
			for _, live := range list.Items {
				isGenerated := printed.GetName() == "" && live.GetGenerateName() == printed.GetGenerateName()
				if live.GetName() == printed.GetName() || isGenerated {
					return errors.Join(differences("", printed.Object, live.Object)...)
				}
			}
			return errors.New("the cluster lacks it")
		})
		if err != nil {
			t.Errorf("%s %s: %v", printed.GetKind(), printed.GetName(), err)
		}
	}
	t.Logf("%d objects are as printed", len(documents))
	testutil.Matches(t, "with the operator installed", "1 bundle: 0 errors", askCluster(t, namespace, dir, olm))
}

// differences allows the live object further keys, such as defaults, but no further items in a list.
func differences(path string, printed, live any) (errs []error) {
	switch printed := printed.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, value := range printed {
			errs = append(errs, differences(path+"."+key, value, fields[key])...)
		}
	case []any:
		items, _ := live.([]any)
		if len(items) != len(printed) {
			return []error{fmt.Errorf("%s is %v, not %v", path, live, printed)}
		}
		for i := range printed {
			errs = append(errs, differences(fmt.Sprint(path, "[", i, "]"), printed[i], items[i])...)
		}
	default:
		if printed != nil && printed != "" && printed != live { // a certificate is left empty
			return []error{fmt.Errorf("%s is %v, not %v", path, live, printed)}
		}
	}
	return errs
}
