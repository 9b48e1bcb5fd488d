package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

const (
	teamKey    = "example.com/team"
	versionKey = "app.kubernetes.io/version"
)

// applyPolicy applies the output of "olmlabel policy", and waits until it acts. It stays for the rest of
// the run, so every other test on that cluster would notice a label that went astray.
func applyPolicy(t *testing.T, c *cluster.Cluster, dir, csv string, flags ...string) {
	t.Helper()
	applyUntil(t, c, ownedBy(csv), func(got map[string]string) bool { return got[teamKey] != "" }, append(flags, dir)...)
}

// applyUntil applies a policy, over any of the same name, and waits until it acts on an object with the given labels.
func applyUntil(
	t testing.TB,
	c *cluster.Cluster,
	probed map[string]string,
	acts func(map[string]string) bool,
	args ...string,
) {
	t.Helper()
	out := runOlmlabel(t, slices.Concat([]string{"policy", "-o", "json", teamLabel}, engineFlags(), args)...)
	for _, u := range slices.Backward(decodeAll(t, out)) { // the one that is probed comes last
		applyObject(t, c, u)
	}
	awaitLabels(t, c, probed, acts)
}

// engineFlags asks for the policy that the clusters can run.
func engineFlags() []string {
	switch {
	case *liveKyverno != "":
		return []string{"--engine=kyverno"}
	case programs().NeedsPolicyGate():
		return []string{"--api-version=v1beta1"}
	}
	return nil
}

// applyObject applies a cluster-scoped object.
// It tries again, since Kyverno refuses policies until it has its certificate.
func applyObject(t testing.TB, c *cluster.Cluster, u *unstructured.Unstructured) {
	t.Helper()
	testutil.Check(t, cluster.Eventually(t.Context(), time.Minute, func() error {
		client := c.Client(u.GetAPIVersion(), u.GetKind(), "")
		_, err := client.Apply(t.Context(), u.GetName(), u, metav1.ApplyOptions{FieldManager: "e2e"})
		return err
	}))
}

// awaitLabels waits until admission acts on an object with the given labels.
func awaitLabels(t testing.TB, c *cluster.Cluster, probed map[string]string, acts func(map[string]string) bool) {
	t.Helper()
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "probe", Labels: probed}}
	testutil.Check(t, cluster.Eventually(t.Context(), 2*time.Minute, func() error {
		got, err := c.Kube.CoreV1().ConfigMaps("default").
			Create(t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil && !acts(got.Labels) {
			err = errors.New("the policy does not act")
		}
		return err
	}))
}

func usersLabels(all map[string]string) map[string]string {
	out := maps.Clone(all)
	maps.DeleteFunc(out, func(k, _ string) bool { return label.Reserved(k) || label.Aggregates(k) })
	return out
}

// namesNoCSV reports whether nothing on an object tells which release it is of.
func namesNoCSV(k key, o object) bool {
	return k.Kind != "CustomResourceDefinition" && k.Kind != "ClusterServiceVersion" && o.Labels["olm.owner"] == "" &&
		!slices.ContainsFunc(o.Owners, func(owner string) bool {
			return strings.HasPrefix(owner, "ClusterServiceVersion/") || strings.HasPrefix(owner, "OperatorCondition/")
		})
}

// requireAllLabelled compares every object with the plan of release i, whatever a bundle could deliver.
// mayLack says which entries' own labels a policy for an earlier release cannot know.
func (tr *trial) requireAllLabelled(i int, mayLack func(bundle.Object) bool) {
	tr.t.Helper()
	want := map[key]bundle.Object{}
	for _, o := range (release{dirs: tr.releases[i].dirs, flags: []string{teamLabel, "--namespace=" + tr.namespace}}).plan(
		tr.t, tr.mode) {
		want[key{o.Kind, o.Namespace, cmp.Or(o.Name, o.GenerateName)}] = o
	}
	tr.needless = needlessRoles(tr.t, tr.releases[i], tr.namespace)
	err := tr.settle(catchUp, func(a, b snapshot) (out []string) {
		have := [2]snapshot{a, b}[tr.sides[0]]
		for k, planned := range want {
			if _, optional := tr.needlessCopy(k); have[k].Labels == nil && !optional {
				out = append(out, fmt.Sprintf("%s (%s): absent", k, planned.Origin))
			}
		}
		for k, o := range have {
			if original, ok := tr.needlessCopy(k); ok {
				k = original
			}
			planned := want[k]
			got := usersLabels(o.Labels)
			all := labels.Merge(planned.Labels, planned.Missing)
			maps.DeleteFunc(all, func(key, _ string) bool {
				_, has := got[key]
				ofEntry := strings.Contains(planned.Sources[key], "ermissions[")
				return !has && ((key == versionKey && namesNoCSV(k, o)) || (ofEntry && mayLack(planned)))
			})
			if got[teamKey] == "" || !maps.Equal(got, all) {
				out = append(out, fmt.Sprintf("%s (%s): has %v, want %v", k, planned.Origin, got, all))
			}
		}
		return out
	})
	if err != nil {
		tr.t.Fatalf("with %s installed:\n%v", tr.csvs[i], err)
	}
}

func (tr *trial) versions() map[key]string {
	out := map[key]string{}
	for _, u := range tr.objects(tr.sides[0]) {
		out[keyOf(u)] = u.GetResourceVersion()
	}
	return out
}

// requireIdle fails unless OLM comes to rest. Tests beside this one make it look at every CSV again and again.
func (tr *trial) requireIdle() {
	tr.t.Helper()
	testutil.Check(tr.t, cluster.Eventually(tr.t.Context(), catchUp, func() error {
		before := tr.versions()
		time.Sleep(3 * quiet)
		after := tr.versions()
		if maps.DeleteFunc(after, func(k key, version string) bool { return before[k] == version }); len(after) > 0 {
			return fmt.Errorf("OLM keeps writing %v", after)
		}
		return nil
	}))
}

// The policy is made from the first release alone. The second has another version, and one entry has other rules.
func TestPolicy(t *testing.T) {
	t.Parallel()
	for n, tt := range []struct {
		name, fixture, mode string
		expand              bool
	}{
		{"pall", "shop", "AllNamespaces", false},
		{"pown", "wiki", "OwnNamespace", false},
		{"pone", "wiki", "SingleNamespace=pone-a", false},
		{"pmany", "wiki", "MultiNamespace=pmany-a,pmany-b", false},
		{"pboth", "wiki", "AllNamespaces", true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			var flags []string
			side := n % 2
			if tt.expand {
				side = expanded
				flags = []string{teamLabel, "--namespace=" + tt.name}
			}
			version := func(replacements ...string) release {
				if tt.fixture == "shop" {
					return newRelease(t, shopFixture(t, tt.name, replacements...), flags...)
				}
				return newRelease(t, fixture(t, "wiki", tt.name, replacements...), flags...)
			}
			tr := newTrialOn(t, tt.name, tt.name, tt.mode, side)
			first := version()
			applyPolicy(t, started[side], first.dirs[plain], tt.name+".v1.0.0")
			tr.subscribe(first, version("1.0.0", "1.10.0", "[get, create, update]", "[get, patch]"))

			tr.install(0)
			tr.requireAllLabelled(0, func(bundle.Object) bool { return false })
			tr.requireVerify(0, "0 errors", first.dirs[side])
			tr.install(1)
			tr.requireAllLabelled(1, func(o bundle.Object) bool {
				changed := o.Origin == map[string]string{"shop": "permissions[0]", "wiki": "permissions[1]"}[tt.fixture]
				if strings.HasSuffix(o.Kind, "Binding") { // it has only its account to go by
					changed = tt.fixture == "wiki" && (o.Origin == "permissions[0]" || o.Origin == "permissions[1]")
				}
				return changed && !tt.expand
			})
			tr.requireIdle()
		})
	}
}
