package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
)

// These tests run Kyverno's admission controller beside both OLMs. Run them with "make e2e-kyverno".

func needLiveKyverno(t *testing.T) *cluster.Cluster {
	t.Helper()
	if *liveKyverno == "" {
		t.Skip(`run "make e2e-kyverno"`)
	}
	testutil.Check(t, startClusters())
	return started[plain]
}

// unseenByKyverno is the table in docs/admin/kyverno.md.
func unseenByKyverno(k key) bool {
	return strings.HasSuffix(k.Kind, "WebhookConfiguration") || k.Kind == "APIService" || k.Namespace == "kube-system"
}

func hasCost(value string) func(map[string]string) bool {
	return func(got map[string]string) bool { return got[teamKey] != "" && got[costKey] == value }
}

func parse(t testing.TB, manifest string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	testutil.Check(t, yaml.Unmarshal([]byte(manifest), u))
	return u
}

// requireKyvernoReaches counts from the cluster. What Kyverno does not see, verify must then label.
func (tr *trial) requireKyvernoReaches(value string) {
	tr.t.Helper()
	tr.exempt = unseenByKyverno
	tr.requireEverywhere(value)
	all := tr.snapshot(plain)
	labelled := 0
	for _, o := range all {
		if o.Labels[costKey] == value {
			labelled++
		}
	}
	tr.t.Logf("%d of %d objects have the cost centre %s", labelled, len(all), value)

	tr.exempt = nil
	tr.requireVerify(0, `0 errors`, append(cost(value), "--package="+tr.namespace, "--fix")...)
	tr.requireEverywhere(value)
}

// changeCostWithKyverno changes the value, and drops it. A write by verify is what lets the policy act.
func (tr *trial) changeCostWithKyverno(applyCost func(value string)) {
	tr.t.Helper()
	pkg := "--package=" + tr.namespace
	tr.exempt = unseenByKyverno
	applyCost("2")
	tr.requireVerify(1, `WebhookConfiguration \S+ has `+costKey+`=1, not 2`, append(cost("2"), pkg, "--fix")...)
	tr.requireEverywhere("2")
	applyCost("")
	tr.requireVerify(0, `removed `+costKey+`=2 from`, pkg, "--fix")
	tr.requireEverywhere("")
	tr.requireIdle()
}

func TestLiveKyvernoOnV0(t *testing.T) {
	t.Parallel()
	c := needLiveKyverno(t)
	const name, other = "live", "beside"
	tr := newTrialOn(t, name, name, "AllNamespaces", plain)
	second := newTrialOn(t, other, other, "AllNamespaces", plain)
	first := newRelease(t, shopFixture(t, name))
	applyCost := func(value string) {
		applyUntil(t, c, ownedBy(name+".v1.0.0"), hasCost(value), append(cost(value), first.dirs[plain])...)
	}
	applyCost("1")
	tr.subscribe(first, newRelease(t, shopFixture(t, name, "1.0.0", "1.1.0", "[get, create, update]", "[get]")))
	second.subscribe(newRelease(t, shopFixture(t, other)))
	applyUntil(t, c, ownedBy(other+".v1.0.0"), hasCost("7"), append(cost("7"), second.releases[0].dirs[plain])...)

	tr.install(0)
	second.install(0)
	tr.requireKyvernoReaches("1")
	tr.install(1)
	tr.requireKyvernoReaches("1")
	tr.requireIdle()
	tr.changeCostWithKyverno(applyCost)
	second.requireKyvernoReaches("7")
}

// The admin's own policy has no match condition, and so is on Kyverno's shared webhook.
const adminsPolicy = `
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: admins-own}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        object.metadata.name == "probe" ? [JSONPatch{op: "add", path: "/metadata/labels/admins", value: "yes"}] : []
`

func TestLiveKyvernoOnV1(t *testing.T) {
	t.Parallel()
	c := needLiveKyverno(t)
	requireAdminsPolicyActs := func() {
		awaitLabels(t, c, map[string]string{"any": "thing"}, func(got map[string]string) bool { return got["admins"] != "" })
	}
	applyObject(t, c, parse(t, adminsPolicy))
	requireAdminsPolicyActs()

	const name, other = "xlive", "xaside"
	tr := newExtensionTrial(t, name, "AllNamespaces", plain)
	second := newExtensionTrial(t, other, "AllNamespaces", plain)
	first := newRelease(t, shopForV1(t, name))
	applyCost := func(value string) {
		applyUntil(t, c, olmv1.OwnerLabels(name), hasCost(value), append(cost(value), "--olm=v1", first.dirs[plain])...)
	}
	applyCost("1")
	tr.offer(first, newRelease(t, shopForV1(t, name, "1.0.0", "2.0.0", "[get, create, update]", "[get]")))
	second.offer(newRelease(t, wikiForV1(t, other)))
	applyUntil(t, c, olmv1.OwnerLabels(other), hasCost("7"),
		append(cost("7"), "--olm=v1", second.releases[0].dirs[plain])...)

	tr.install(0)
	second.install(0)
	tr.requireKyvernoReaches("1")
	tr.install(1)
	tr.requireKyvernoReaches("1")
	tr.requireIdle()
	tr.changeCostWithKyverno(applyCost)
	second.requireKyvernoReaches("7")
	requireAdminsPolicyActs()
}

func TestLiveKyvernoShowsAPolicyAsReadyWithTheDocumentedRole(t *testing.T) {
	t.Parallel()
	c := needLiveKyverno(t)
	const name = "ready"
	applyPolicy(t, c, shopFixture(t, name).Write(t, t.TempDir()), name+".v1.0.0")
	awaitReady := func(want bool) {
		t.Helper()
		policies := c.Client("policies.kyverno.io/v1", "MutatingPolicy", "")
		testutil.Check(t, cluster.Eventually(t.Context(), cluster.Patience, func() error {
			// Kyverno looks at the rights again only when the policy is written.
			nudge := fmt.Appendf(nil, `{"metadata": {"annotations": {"nudged": "%d"}}}`, time.Now().Unix()/5)
			policy, err := policies.Patch(t.Context(), "olmlabel-"+name, types.MergePatchType, nudge, metav1.PatchOptions{})
			if err != nil {
				return err
			}
			ready, found, _ := unstructured.NestedBool(policy.Object, "status", "conditionStatus", "ready")
			if !found || ready != want {
				return fmt.Errorf("want ready to be %v: %v", want, policy.Object["status"])
			}
			return nil
		}))
	}
	awaitReady(false)

	role, err := os.ReadFile(filepath.Join("..", "examples", "kyverno-reports-role.yaml"))
	testutil.Check(t, err)
	applyObject(t, c, parse(t, string(role)))
	awaitReady(true)
}
