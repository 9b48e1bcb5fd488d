package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

func fixturePath(name string) string { return filepath.Join("..", "..", "testdata", name) }

// object reads a manifest, and gives it the apiVersion of its kind if it has none.
func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	testutil.Check(t, yaml.Unmarshal([]byte(text), &u.Object))
	u.SetAPIVersion(cmp.Or(u.GetAPIVersion(), strings.TrimPrefix(manifest.Kinds[u.GetKind()].Group+"/v1", "/")))
	return u
}

// spell returns the user's labels without their prefixes, as in "team=a,version=1".
func spell(all map[string]string) string {
	var pairs []string
	for k, v := range all {
		if !label.Reserved(k) {
			pairs = append(pairs, k[strings.LastIndex(k, "/")+1:]+"="+v)
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ",")
}

func TestWhatThePolicyAdds(t *testing.T) {
	a := newAdmitter(t, "--label=team=a", fixturePath("shop"))
	const (
		managed  = `olm.managed: "true"`
		owned    = managed + ", olm.owner: shop.v1.0.0"
		later    = managed + ", olm.owner: shop.v2.10.3"
		hashed   = ", olm.permissions.hash: other"
		all      = "part-of=shop,team=a,version=1.0.0"
		timeless = "part-of=shop,team=a"
	)
	for _, tt := range []struct{ object, want string }{
		{`{kind: ClusterServiceVersion, metadata: {name: shop.v1.0.0, labels: {` + managed + `}}}`, all},
		{`{kind: ClusterServiceVersion, metadata: {name: shop.v1.0.0, labels: {` + managed + `, olm.copiedFrom: ns}}}`, ""},
		{`{kind: Deployment, metadata: {name: shop-reports, labels: {` + owned + `}}}`, "component=reports," + all},
		{
			`{kind: ValidatingWebhookConfiguration, metadata: {generateName: validate.shop.example.com-, labels: {` + owned +
				`}}}`,
			"component=controller," + all,
		},
		{
			`{kind: OperatorCondition, metadata: {name: shop.v1.0.0, ownerReferences: [{kind: ClusterServiceVersion, name: ` +
				`shop.v1.0.0}]}}`,
			all,
		},
		{
			`{kind: CustomResourceDefinition, metadata: {name: x, labels: {` + managed +
				`}, annotations: {operatorframework.io/installed-alongside-1: ` +
				`ns/shop.v1.9.0, operatorframework.io/installed-alongside-2: ns/shop.v1.10.0}}}`,
			timeless + ",version=1.10.0",
		},
		{
			`{kind: ClusterRoleBinding, metadata: {name: x, labels: {` + owned + hashed +
				`}}, subjects: [{name: shop-reports}]}`,
			"component=reports," + all,
		},

		// Objects that name no CSV get no version.
		{
			`{kind: ClusterRole, metadata: {name: x, labels: {` + managed +
				`}, ownerReferences: [{kind: CustomResourceDefinition, name: carts.shop.example.com}]}}`,
			timeless,
		},
		{
			`{kind: RoleBinding, metadata: {name: shop-manager-service-auth-reader, namespace: kube-system, labels: {` +
				managed + `}}}`,
			"component=controller," + timeless,
		},

		// Later versions.
		{`{kind: ConfigMap, metadata: {name: x, labels: {` + later + `}}}`, timeless + ",version=2.10.3"},
		{`{kind: ConfigMap, metadata: {name: x, labels: {` + managed + `, olm.owner: shop.v2.0.0-1}}}`, timeless},
		{
			`{kind: RoleBinding, metadata: {name: x, labels: {` + later + hashed + `}}, subjects: [{name: shop-migrator}]}`,
			"component=migrations," + timeless + ",version=2.10.3",
		},

		// What is not ours.
		{
			`{kind: ConfigMap, metadata: {name: x, labels: {` + owned + `, team: theirs}}}`,
			"part-of=shop,team=theirs,version=1.0.0",
		},
		{`{kind: ConfigMap, metadata: {name: x, labels: {` + managed + `, olm.owner: shop-extra.v1.0.0}}}`, ""},
		{`{kind: ConfigMap, metadata: {name: x, labels: {olm.owner: shop.v1.0.0}}}`, ""},
		{`{kind: ConfigMap, metadata: {name: x}}`, ""},
	} {
		if got := spell(a.admit(object(t, tt.object), nil).GetLabels()); got != tt.want {
			t.Errorf("%s\ngot %q, want %q", tt.object, got, tt.want)
		}
	}
}

func TestThePolicyUpdatesOnlyItsOwnVersionLabels(t *testing.T) {
	a := newAdmitter(t, fixturePath("shop"))
	old := a.admit(object(t,
		`{kind: Service, metadata: {name: x, labels: {olm.managed: "true", olm.owner: shop.v1.0.0}}}`), nil)
	for manager, want := range map[string]string{"olmlabel": "2.0.0", "kubectl": "1.0.0"} {
		next := old.DeepCopy()
		next.SetLabels(labels.Merge(old.GetLabels(), labels.Set{"olm.owner": "shop.v2.0.0"}))
		fields := metav1.NewFieldsV1(`{"f:metadata": {"f:labels": {"f:app.kubernetes.io/version": {}}}}`)
		next.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: manager, FieldsV1: fields}})
		same(t, "set by "+manager, "part-of=shop,version="+want, spell(a.admit(next, old).GetLabels()))
	}
}

func TestAShippedAccountNeedsASubscriptionBesideIt(t *testing.T) {
	a := newAdmitter(t, fixturePath("wiki"))
	account := object(t,
		`{kind: ServiceAccount, metadata: {name: wiki-renderer, namespace: ns, labels: {olm.managed: "true"}}}`)
	same(t, "without one", "", spell(a.admit(account, nil).GetLabels()))
	for pkg, want := range map[string]string{"wiki": "audited=true,schema=1.10,tier=pages", "other": ""} {
		a.param = object(t, `{kind: Subscription, spec: {name: `+pkg+`}}`)
		same(t, "with one to "+pkg, want, spell(a.admit(account, nil).GetLabels()))
	}
}

func TestThePolicyKnowsAShippedRoleWithoutAnAPIVersion(t *testing.T) {
	files := testutil.ReadTree(t, fixturePath("backup"))
	files["manifests/bare.yaml"] = "kind: ClusterRole\nmetadata:\n  name: bare\n"
	a := newAdmitter(t, "--label=team=a", files.Write(t, t.TempDir()))
	role := object(t, `{kind: ClusterRole, metadata: {name: bare, labels: {olm.managed: "true"}}}`)
	same(t, "labels", "team=a", spell(a.admit(role, nil).GetLabels()))
}

func TestThePolicyLabelsWhatARealOLMCreated(t *testing.T) {
	root, _ := testutil.PublicBundles(t)
	for _, rec := range testutil.Recordings(t) {
		t.Run(rec.Bundle, func(t *testing.T) {
			t.Parallel()
			a := newAdmitter(t, "--label=example.com/team=a", filepath.Join(root, rec.Bundle))
			i := slices.IndexFunc(rec.Objects, func(r testutil.Recorded) bool { return r.Kind == "ClusterServiceVersion" })
			csv := rec.Objects[i].Name
			a.param = object(t, `{kind: Subscription, spec: {name: x}, status: {currentCSV: "`+csv+`"}}`)
			for _, r := range rec.Objects {
				if a.admit(fromRecording(t, r, csv), nil).GetLabels()["example.com/team"] != "a" {
					t.Errorf("%s %s got no label", r.Kind, r.Name)
				}
			}
		})
	}
}

// fromRecording adds the one annotation that matters, since recordings have none.
func fromRecording(t *testing.T, r testutil.Recorded, csv string) *unstructured.Unstructured {
	u := object(t, "kind: "+r.Kind)
	u.SetName(r.Name)
	u.SetGenerateName(r.GenerateName)
	u.SetNamespace(r.Namespace)
	u.SetLabels(maps.Clone(r.Labels))
	for _, owner := range r.Owners {
		kind, name, _ := strings.Cut(owner, "/")
		u.SetOwnerReferences(append(u.GetOwnerReferences(), metav1.OwnerReference{Kind: kind, Name: name}))
	}
	if r.Kind == "CustomResourceDefinition" {
		u.SetAnnotations(map[string]string{"operatorframework.io/installed-alongside-1": "ns/" + csv})
	}
	return u
}

func TestAChangedOrDroppedValueConverges(t *testing.T) {
	policy := func(flags ...string) *admitter { return newAdmitter(t, append(flags, fixturePath("backup"))...) }
	u := object(t,
		`{kind: Service, metadata: {name: x, labels: {olm.managed: "true", olm.owner: backup.v1.0.0, theirs: a, same: a}}}`)
	u.SetManagedFields([]metav1.ManagedFieldsEntry{
		{Manager: "kubectl", FieldsV1: metav1.NewFieldsV1(`{"f:metadata": {"f:labels": {"f:theirs": {}, "f:same": {}}}}`)},
	})
	for _, step := range []struct {
		flags []string
		want  string
	}{
		{
			[]string{"--label=cc=1", "--label=gone=1", "--label=same=a", "--annotation=note=1"},
			"cc=1,gone=1,same=a,theirs=a note=1",
		},
		{[]string{"--label=cc=2", "--label=theirs=b", "--annotation=note=2"}, "cc=2,same=a,theirs=a note=2"},
		{[]string{"--label=other=3"}, "other=3,same=a,theirs=a "},
	} {
		a := policy(step.flags...)
		u = a.admit(u, u)
		same(t, "values", step.want, spell(u.GetLabels())+" "+spell(u.GetAnnotations()))
		same(t, "after another write", u.Object, a.admit(u.DeepCopy(), u).Object)
	}
}

func TestThePolicyFollowsANameWithARelease(t *testing.T) {
	released := testutil.ReadTree(t, fixturePath("shop"))
	const csv = "manifests/shop.clusterserviceversion.yaml"
	released[csv] = strings.Replace(released[csv], "name: shop.v1.0.0", "name: shop-v1.0.0-1", 1)
	for _, dir := range []string{fixturePath("shop"), released.Write(t, t.TempDir())} {
		a := newAdmitter(t, dir)
		for owner, want := range map[string]string{
			"shop-v1.0.0-2": "1.0.0",
			"shop-v1.2.0-1": "1.2.0",
			"shop.v1.3.0":   "1.3.0",
		} {
			u := object(t, `{kind: ConfigMap, metadata: {name: x, labels: {olm.managed: "true", olm.owner: `+owner+`}}}`)
			same(t, owner, "part-of=shop,version="+want, spell(a.admit(u, nil).GetLabels()))
		}
	}
}

func TestThePolicyOnOLMv1WithEveryField(t *testing.T) {
	config := `{formatVersion: 1, extension: docs, annotations: {example.com/note: "a\n\"b\" + é"}, objects: [
		{kind: ServiceAccount, imagePullSecrets: [key]}, {kind: ServiceAccount, name: "*-renderer", labels: {aimed: here}},
		{kind: Service, skip: true}]}`
	a := newAdmitter(t, "--olm=v1", "--config",
		filepath.Join(testutil.Tree{"c": config}.Write(t, t.TempDir()), "c"), fixturePath("wiki"))
	admit := func(kind, name, extension, rest string) *unstructured.Unstructured {
		return a.admit(object(t,
			fmt.Sprintf(`{kind: %s, metadata: {name: %s, labels: {olm.operatorframework.io/owner-kind: ClusterExtension,
			olm.operatorframework.io/owner-name: %s}}, %s}`, kind, name, extension, rest)), nil)
	}
	account := admit("ServiceAccount", "wiki-renderer", "docs", "imagePullSecrets: [{name: own}]")
	same(t, "labels", "aimed=here,audited=true,schema=1.10,tier=pages", spell(account.GetLabels()))
	same(t, "annotations", "note=a\n\"b\" + é", spell(account.GetAnnotations()))
	same(t, "pull secrets", "[map[name:own] map[name:key]]", fmt.Sprint(account.Object["imagePullSecrets"]))
	same(t, "a skipped Service", "", spell(admit("Service", "new", "docs", "").GetLabels()))
	same(t, "another extension", "", spell(admit("ConfigMap", "x", "wiki", "").GetLabels()))
	later := admit("ClusterRoleBinding", "wiki.v9-"+strings.Repeat("a", 44), "docs", "subjects: [{name: wiki-renderer}]")
	same(t, "a later version's binding", "pages", later.GetLabels()["example.com/tier"])
}

func TestAPolicyIsShortEnoughToReview(t *testing.T) {
	root, dirs := testutil.PublicBundles(t)
	var lengths []int
	for _, dir := range dirs {
		stdout, _, err := olmlabel(t, "policy", "--label=cost-centre=4711", "--spread=none", dir)
		testutil.Check(t, err)
		lengths = append(lengths, strings.Count(stdout, "\n"))
		if strings.HasPrefix(dir, filepath.Join(root, "jaeger")) && lengths[len(lengths)-1] > 170 {
			t.Errorf("%s: %d lines", dir, lengths[len(lengths)-1])
		}
	}
	if slices.Sort(lengths); lengths[len(lengths)*9/10] > 170 {
		t.Errorf("a tenth of the policies have over 170 lines: %v", lengths)
	}
}
