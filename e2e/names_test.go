package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-registry/pkg/registry"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// These tests need no cluster. They compare the stand-ins with what OLM's own code generates, so that a
// change to its names or hashes shows when the dependency is bumped.

func TestNamesOfRandomCSVs(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 11))
	for round := range 5 {
		var dirs []string
		for range 100 {
			dirs = append(dirs, testutil.Tree{"manifests/csv.yaml": randomCSV(t, r)}.Write(t, t.TempDir()))
		}
		compareWithResolver(t, dirs, fmt.Sprint(randomName(r, 60), round))
	}
}

func TestNamesOfPublicBundles(t *testing.T) {
	_, dirs := testutil.PublicBundles(t)
	compareWithResolver(t, dirs, "my-ns")
}

func randomName(r *rand.Rand, maxLen int) string {
	name := make([]byte, 1+r.IntN(maxLen))
	for i := range name {
		name[i] = byte('a' + r.IntN(26))
	}
	return string(name)
}

func randomCSV(t *testing.T, r *rand.Rand) string {
	// JSON escapes some of these, and YAML quotes others.
	words := []string{"", "*", "get", "pods/log", "<a&b>", "ü", "on", "1.10", "null", "a b", `"`}
	list := func() (out []string) {
		for range r.IntN(4) {
			out = append(out, words[r.IntN(len(words))])
		}
		return out
	}
	accounts := []string{"default", randomName(r, 8), randomName(r, 60)}
	entries := func() (out []v1alpha1.StrategyDeploymentPermissions) {
		for range r.IntN(4) {
			e := v1alpha1.StrategyDeploymentPermissions{ServiceAccountName: accounts[r.IntN(len(accounts))]}
			if r.IntN(2) == 0 {
				e.Rules = []rbacv1.PolicyRule{} // hashes differently from null
			}
			for range r.IntN(3) {
				e.Rules = append(e.Rules, rbacv1.PolicyRule{
					Verbs:           list(),
					APIGroups:       list(),
					Resources:       list(),
					ResourceNames:   list(),
					NonResourceURLs: list(),
				})
			}
			out = append(out, e)
		}
		return out
	}
	var c v1alpha1.ClusterServiceVersion
	c.APIVersion = v1alpha1.ClusterServiceVersionAPIVersion
	c.Kind = v1alpha1.ClusterServiceVersionKind
	c.Name = randomName(r, 40) + ".v1.0.0"
	c.Spec.InstallStrategy = v1alpha1.NamedInstallStrategy{
		StrategyName: v1alpha1.InstallStrategyNameDeployment,
		StrategySpec: v1alpha1.StrategyDetailsDeployment{Permissions: entries(), ClusterPermissions: entries()},
	}
	data, err := yaml.Marshal(c)
	if r.IntN(2) == 0 {
		data, err = json.MarshalIndent(c, "", " ")
	}
	testutil.Check(t, err)
	return string(data)
}

// rbacObject is an account, a role or a binding.
type rbacObject struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name            string
		Labels          map[string]string
		OwnerReferences []metav1.OwnerReference
	}
	Rules    []rbacv1.PolicyRule
	RoleRef  rbacv1.RoleRef
	Subjects []rbacv1.Subject
}

func compareWithResolver(t *testing.T, dirs []string, namespace string) {
	t.Helper()
	flags := []string{"expand", "--verbose", teamLabel, "--service-accounts", "--namespace", namespace}
	_, messages, code := tryProgram(t, *olmlabel, append(flags, dirs...)...)
	if code != 0 {
		t.Fatalf("expand: %s", messages)
	}
	compared := 0
	for _, dir := range dirs {
		want := resolverObjects(t, dir, namespace)
		// expand says so where it leaves the Roles to OLM.
		if regexp.MustCompile(regexp.QuoteMeta(dir) + `/.*\[covered-permissions\]`).Match(messages) {
			maps.DeleteFunc(want, func(_ string, o rbacObject) bool { return strings.HasPrefix(o.Kind, "Role") })
		}
		got := map[string]rbacObject{}
		for file, content := range testutil.ReadTree(t, filepath.Join(dir, "manifests")) {
			if !strings.HasPrefix(file, "olmlabel_") && !strings.Contains(content, "kind: ServiceAccount\n") {
				continue
			}
			var o rbacObject
			testutil.Check(t, yaml.Unmarshal([]byte(content), &o))
			switch id := o.Kind + " " + o.Metadata.Name; {
			case !strings.HasPrefix(file, "olmlabel_"):
				delete(want, id) // the author's own account takes the place of OLM's
			case o.Kind != "Service" && !strings.HasSuffix(id, ":auth-delegator"):
				delete(o.Metadata.Labels, "example.com/team")
				got[id] = o
			}
		}
		diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(metav1.OwnerReference{}, "UID"))
		if diff != "" {
			t.Errorf("%s (-OLM +stand-ins):\n%s", dir, diff)
		}
		compared += len(want)
	}
	if compared < len(dirs) {
		t.Errorf("compared only %d objects of %d bundles", compared, len(dirs))
	}
}

// resolverObjects reads the CSV as OLM's catalog operator does, and generates its RBAC.
func resolverObjects(t *testing.T, dir, namespace string) map[string]rbacObject {
	t.Helper()
	u, err := registry.DecodeUnstructured(bytes.NewReader(csvOf(t, dir)))
	testutil.Check(t, err)
	var c v1alpha1.ClusterServiceVersion
	convert(t, u, &c)
	c.Namespace = namespace
	accounts, err := resolver.RBACForClusterServiceVersion(&c)
	testutil.Check(t, err)

	out := map[string]rbacObject{}
	for p := range maps.Values(accounts) {
		for kind, list := range map[string]any{
			"ServiceAccount": []metav1.Object{p.ServiceAccount},
			"Role":           p.Roles, "RoleBinding": p.RoleBindings,
			"ClusterRole": p.ClusterRoles, "ClusterRoleBinding": p.ClusterRoleBindings,
		} {
			var objects []rbacObject
			convert(t, list, &objects)
			for _, o := range objects {
				o.Kind = kind
				out[kind+" "+o.Metadata.Name] = o
			}
		}
	}
	delete(out, "ServiceAccount default") // OLM makes no step for it
	return out
}

func convert(t *testing.T, from, to any) {
	t.Helper()
	data, err := json.Marshal(from)
	testutil.Check(t, err)
	testutil.Check(t, json.Unmarshal(data, to))
}
