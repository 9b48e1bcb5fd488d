package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// These tests put single objects to the API server, as OLM would write them.

var dryRun = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

func ownedBy(csv string) map[string]string {
	return map[string]string{"olm.managed": "true", "olm.owner": csv, "olm.owner.kind": "ClusterServiceVersion"}
}

func TestPolicyAtAdmission(t *testing.T) {
	t.Parallel()
	testutil.Check(t, startClusters())
	// RBAC names may hold nearly anything.
	const name, hostile = "admit", `a"]+[object.x+"\\ ' é ~0`
	quoted, err := json.Marshal(hostile)
	testutil.Check(t, err)
	tree := fixture(t, "wiki", name)
	tree["manifests/odd.yaml"] = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: " +
		string(quoted) + "}}"
	applyPolicy(t, started[plain], tree.Write(t, t.TempDir()), name+".v1.0.0", "--label=since=1.0.0")
	roles := started[plain].Kube.RbacV1().ClusterRoles()

	const rest = "example.com/audited=true example.com/schema=1.10 example.com/team=payments"
	spell := func(all map[string]string) string {
		var pairs []string
		for _, k := range slices.Sorted(maps.Keys(usersLabels(all))) {
			pairs = append(pairs, k+"="+all[k])
		}
		return strings.Join(pairs, " ")
	}
	own := ownedBy(name + ".v1.0.0")
	own[teamKey] = "theirs"
	own[versionKey] = "9.9.9"
	for _, tt := range []struct {
		why, name string
		labels    map[string]string
		want      string
	}{
		{"this version", "x", ownedBy(name + ".v1.0.0"), versionKey + "=1.0.0 " + rest + " since=1.0.0"},
		{"a later one", "x", ownedBy(name + ".v2.10.3"), versionKey + "=2.10.3 " + rest},
		{"a name that may not spell its version", "x", ownedBy(name + ".v2.0.0-1"), rest},
		{
			"labels from elsewhere",
			"x",
			own,
			versionKey + "=9.9.9 " + strings.Replace(rest, "payments", "theirs", 1) + " since=1.0.0",
		},
		{"a shipped name", hostile, map[string]string{"olm.managed": "true"}, rest},
		{"that name, from a user", hostile, nil, ""},
		{"that name, of another operator", hostile, ownedBy("other.v1.0.0"), ""},
		{"an operator that starts the same", "x", ownedBy(name + "-extra.v1.0.0"), ""},
		{"a user's copy of the owner label", "x", map[string]string{"olm.owner": name + ".v1.0.0"}, ""},
	} {
		got, err := roles.Create(t.Context(),
			&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: tt.name, Labels: tt.labels}}, dryRun)
		if testutil.Check(t, err); spell(got.Labels) != tt.want {
			t.Errorf("%s: got %q, want %q", tt.why, spell(got.Labels), tt.want)
		}
	}

	// When the owner changes, the policy's own version labels follow or go. A client's stay.
	for object, want := range map[string]string{
		"ours": versionKey + "=2.0.0 " + rest,
		"set":  versionKey + "=1.0.0 " + rest,
	} {
		labels := ownedBy(name + ".v1.0.0")
		labels["olm.owner.namespace"] = "nowhere"
		if object == "set" {
			labels[versionKey] = "1.0.0"
		}
		delete(labels, "olm.owner.kind") // or OLM would collect it
		_, err := roles.Create(t.Context(),
			&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name + object, Labels: labels}}, metav1.CreateOptions{})
		testutil.Check(t, err)
		got, err := roles.Patch(t.Context(), name+object, types.MergePatchType,
			[]byte(`{"metadata": {"labels": {"olm.owner": "`+name+`.v2.0.0"}}}`), metav1.PatchOptions{})
		if testutil.Check(t, err); spell(got.Labels) != want {
			t.Errorf("%s: got %q, want %q", object, spell(got.Labels), want)
		}
	}
}

// OLM now and then applies a step twice, and the second time it patches away all labels but its own.
func TestPolicyWhenOLMAppliesALaterEntryAgain(t *testing.T) {
	t.Parallel()
	testutil.Check(t, startClusters())
	const name = "again"
	applyPolicy(t, started[plain], fixture(t, "wiki", name).Write(t, t.TempDir()), name+".v1.0.0")
	roles := started[plain].Kube.RbacV1().ClusterRoles()
	olms := map[string]string{"olm.managed": "true", "olm.owner": name + ".v2.0.0", "olm.permissions.hash": "unknown"}
	twins := labels.Merge(olms, labels.Set{teamKey: "payments"})
	for object, tt := range map[string]struct {
		labels map[string]string
		tier   string
	}{"entry": {olms, "control"}, "twin": {twins, ""}} {
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name + object, Labels: tt.labels}}
		created, err := roles.Create(t.Context(), role, metav1.CreateOptions{})
		testutil.Check(t, err)
		updated, err := roles.Update(t.Context(), role, metav1.UpdateOptions{})
		testutil.Check(t, err)
		if created.Labels["example.com/tier"] != tt.tier || !maps.Equal(created.Labels, updated.Labels) {
			t.Errorf("%s: had %v, and then %v", object, created.Labels, updated.Labels)
		}
	}
}

// requireAdmitted checks each planned ClusterRole that OLM creates without an owner label. Those pass
// through the longest lists. A policy over the cost limit fails without a word, and adds nothing.
func requireAdmitted(t *testing.T, dir string) {
	t.Helper()
	var out struct{ Bundles []bundle.Plan }
	testutil.Check(t, json.Unmarshal(runOlmlabel(t, "plan", "-o", "json", teamLabel, dir), &out))
	plan := out.Bundles[0]
	c := started[expanded]
	applyPolicy(t, c, dir, plan.CSV)
	for _, o := range slices.Backward(plan.Objects) {
		if o.Origin == "owned API" && strings.HasSuffix(o.Name, "-crdview") {
			crd := o.Name[:strings.LastIndex(strings.TrimSuffix(o.Name, "-crdview"), "-")]
			got, err := c.Kube.RbacV1().ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{
				Name: o.Name, Labels: map[string]string{"olm.managed": "true"},
				OwnerReferences: []metav1.OwnerReference{
					{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: crd, UID: "1"},
				},
			}}, dryRun)
			if testutil.Check(t, err); got.Labels[teamKey] == "" {
				t.Errorf("%s got no label", o.Name)
			}
			return
		}
	}
	t.Error("the bundle owns no CRD, so this shows nothing")
}

// The largest public bundle has about 100 CRDs.
func TestPolicyForAHugeBundle(t *testing.T) {
	t.Parallel()
	testutil.Check(t, startClusters())
	var crds, entries strings.Builder
	for i := range 500 {
		fmt.Fprintf(&crds, "    - {name: kind%d.a.rather.long.group.example.com, version: v1, kind: K}\n", i)
		if i < 100 {
			fmt.Fprintf(&entries, "      - {serviceAccountName: a%d, labels: {n: n%[1]d}, rules: [{verbs: [v%[1]d]}]}\n", i)
		}
	}
	tree := shopFixture(t, "huge", "    owned:\n    - name: carts", "    owned:\n"+crds.String()+"    - name: carts",
		"      permissions:\n", "      permissions:\n"+entries.String())
	requireAdmitted(t, tree.Write(t, t.TempDir()))
}

func TestPolicyForTheLargestPublicBundles(t *testing.T) {
	if *public {
		t.Skip("these policies would stay, and label the public bundles that are installed later")
	}
	t.Parallel()
	_, dirs := testutil.PublicBundles(t)
	testutil.Check(t, startClusters())
	files := func(dir string) int {
		names, _ := filepath.Glob(filepath.Join(dir, "manifests", "*"))
		return len(names)
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return cmp.Compare(files(b), files(a)) })
	dirs = slices.CompactFunc(dirs, func(a, b string) bool { return filepath.Dir(a) == filepath.Dir(b) })
	for _, dir := range dirs[:3] {
		requireAdmitted(t, dir)
	}
}
