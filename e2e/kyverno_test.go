package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// Kyverno's controller does not run here. Its CLI applies the policy to what each real OLM created.
func TestKyverno(t *testing.T) {
	t.Parallel()
	t.Run("v0", func(t *testing.T) {
		t.Parallel()
		const name = "kyv"
		tr := newTrialOn(t, name, name, "AllNamespaces", plain)
		tree := shopFixture(t, name)
		tree["manifests/account.yaml"] = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: shipped}\n"
		tr.subscribe(newRelease(t, tree))
		tr.install(0)
		tr.requireKyvernoLabelsAll()
	})
	t.Run("v1", func(t *testing.T) {
		t.Parallel()
		tr := newExtensionTrial(t, "xkaa", "AllNamespaces", expanded)
		tr.offer(newRelease(t, shopForV1(t, "xkaa")))
		tr.install(0)
		tr.requireKyvernoLabelsAll("--olm=v1")
	})
}

func (tr *trial) requireKyvernoLabelsAll(flags ...string) {
	t := tr.t
	testutil.Check(t, tr.settle(catchUp, func(_, _ snapshot) []string { return nil }))
	stranger := &unstructured.Unstructured{}
	testutil.Check(t,
		yaml.Unmarshal([]byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: stranger, namespace: default, labels: `+
			`{olm.managed: "true", olm.owner: other.v1.0.0}}}`), stranger))
	// From files, the CLI takes only the kinds that Kubernetes itself has. It reads the others from the cluster.
	objects := []*unstructured.Unstructured{stranger}
	custom := []*unstructured.Unstructured{}
	for _, u := range tr.objects(tr.sides[0]) {
		if group := u.GroupVersionKind().Group; strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
			custom = append(custom, u)
		} else if !strings.HasSuffix(u.GetKind(), "WebhookConfiguration") {
			objects = append(objects, u)
		}
	}
	for _, value := range []string{"1", "2", ""} {
		policy := runOlmlabel(t,
			slices.Concat([]string{"policy", "--engine=kyverno", teamLabel, tr.releases[0].dirs[plain]}, cost(value), flags)...)
		objects = kyvernoApply(t, policy, objects)
		live := kyvernoApply(t, slices.Concat(policy, fetcher(custom)), custom, "--cluster", "--kubeconfig",
			started[tr.sides[0]].Kubeconfig(), "--namespace", tr.namespace)
		for _, u := range slices.Concat(objects, live) {
			ours := u.GetName() != stranger.GetName()
			annotated := u.GetAnnotations()[costKey] == value || u.GetKind() == "ClusterServiceVersion"
			if (u.GetLabels()[teamKey] != "") != ours || (ours && (u.GetLabels()[costKey] != value || !annotated)) {
				t.Errorf("with the cost centre %q, %s has %v", value, keyOf(u), u.GetLabels())
			}
		}
	}
	t.Logf("Kyverno labelled %d objects", len(objects)-1+len(custom))
}

// fetcher is a policy that accepts every object of these kinds. The CLI reads from a cluster the kinds
// that a ValidatingPolicy names, but not those of a MutatingPolicy.
func fetcher(objects []*unstructured.Unstructured) []byte {
	text := []byte(`---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: fetcher}
spec:
  validations: [{expression: "true"}]
  matchConstraints:
    resourceRules:
`)
	for _, u := range objects {
		r, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
		text = fmt.Appendf(text,
			"    - {operations: [CREATE], apiGroups: [%s], apiVersions: [%s], resources: [%s]}\n",
			r.Group, r.Version, r.Resource)
	}
	return text
}

// kyvernoApply returns each object as the CLI leaves it.
// Without flags that say otherwise, it gives them to it in a file.
func kyvernoApply(
	t *testing.T, policy []byte, objects []*unstructured.Unstructured, from ...string,
) []*unstructured.Unstructured {
	t.Helper()
	files := testutil.Tree{"policy.yaml": string(policy)}
	for _, u := range objects {
		data, err := yaml.Marshal(u)
		testutil.Check(t, err)
		files["objects.yaml"] += "---\n" + string(data)
	}
	dir := files.Write(t, t.TempDir())
	if from == nil {
		from = []string{"--resource", filepath.Join(dir, "objects.yaml")}
	}
	stdout := runProgram(t, *kyverno,
		append([]string{"apply", filepath.Join(dir, "policy.yaml"), "--remove-color"}, from...)...)
	if !bytes.Contains(stdout, []byte("error: 0")) {
		t.Fatalf("kyverno apply: %s", stdout)
	}
	out := slices.Clone(objects)
	for _, match := range regexp.MustCompile(`(?s)applied to \S+:\n(.*?)\n---\n`).FindAllSubmatch(stdout, -1) {
		u := &unstructured.Unstructured{}
		testutil.Check(t, yaml.Unmarshal(match[1], &u.Object))
		if i := slices.IndexFunc(out, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == u.GetKind() && o.GetName() == u.GetName()
		}); i >= 0 {
			out[i] = u
		}
	}
	return out
}
