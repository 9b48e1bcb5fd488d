package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
)

const (
	tenantCount = 30
	// plansPerTenant is what two upgrades leave in a namespace.
	plansPerTenant = 3
)

func tenantName(i int) string { return fmt.Sprintf("team-%02d", i) }

// tenantConfig gives each namespace its own name as its cost centre.
func tenantConfig(t testing.TB, namespaces ...string) string {
	text := "formatVersion: 1\nspread: none\npods: true\n" +
		"labels: {" + costKey + ": nobody, " + packageKey + ": '{{.Package}}'}\nnamespaces:\n"
	for _, name := range namespaces {
		text += fmt.Sprintf("  %s: {labels: {%s: %[1]s}}\n", name, costKey)
	}
	return filepath.Join(testutil.Tree{"olmlabel.yaml": text}.Write(t, t.TempDir()), "olmlabel.yaml")
}

// withLargeCRD grows the lamp's CRD to 2 MB of YAML, as large as the largest public one and as deeply nested.
func withLargeCRD(files testutil.Tree) testutil.Tree {
	var crd strings.Builder
	crd.WriteString(files["manifests/bulbs.yaml"])
	for group := 0; crd.Len() < 2_000_000; group++ {
		fmt.Fprintf(&crd, "%14sgroup%d:\n%16stype: object\n%16sproperties:\n", "", group, "", "")
		for field := range 20 {
			fmt.Fprintf(&crd, "%40sfield%d:\n%42stype: string\n%42sdescription: %s\n",
				"", field, "", "", strings.Repeat("Some words. ", 8))
		}
	}
	files["manifests/bulbs.yaml"] = crd.String()
	return files
}

// tenants is a cluster with an operator in each of many namespaces.
type tenants struct {
	*fleet
	namespaces []string
}

// These steps build on each other, since the policy is for the whole cluster.
func TestThirtyTenants(t *testing.T) {
	if !*manyTenants {
		t.Skip(`it needs a cluster of its own; "make e2e-tenants" runs it`)
	}
	testutil.Check(t, startClusters())
	c := tenants{fleet: &fleet{t: t, c: started[plain]}}
	for i := range tenantCount {
		c.namespaces = append(c.namespaces, tenantName(i))
	}
	c.config = tenantConfig(t, append([]string{"docs", "big-a", "big-b"}, c.namespaces...)...)

	early := c.installUnderTheReleasedPolicy()
	applyUntil(t, c.c, ownedBy("any.v1.0.0"), hasCost("nobody"), "--all", "--pod-templates", "--config", c.config)
	c.requireTheReleasedRecordsCount(early)
	c.installTenants()
	c.installAndMoveALargeCRD()
	c.switchToAPlainConfig()
}

func (c tenants) installUnderTheReleasedPolicy() *trial {
	t := c.t
	data, err := os.ReadFile(filepath.Join("..", "testdata", "policies", "released", "admission.yaml"))
	testutil.Check(t, err)
	text := strings.ReplaceAll(string(data), "admissionregistration.k8s.io/v1\n",
		"admissionregistration.k8s.io/"+policyVersion()+"\n")
	for _, document := range slices.Backward(strings.Split(text, "---\n")[1:]) {
		applyObject(t, c.c, parse(t, document))
	}
	awaitLabels(t, c.c, ownedBy("any.v1.0.0"), func(got map[string]string) bool { return got[costKey] == "4711" })
	early := newTrialOn(t, "early", "docs", "OwnNamespace", plain)
	early.subscribe(newRelease(t, shipping(t, lampNamed(t, "early"), "early")))
	early.install(0)
	early.requireIdle()
	c.run(1, `\[policy-outdated\]\n.*kubectl delete mutatingadmissionpolicy olmlabel.all.v0.inst`,
		"--all", "--verbose")
	return early
}

// Without its InstallPlan, only the released policy's record says whose a shipped role is.
func (c tenants) requireTheReleasedRecordsCount(early *trial) {
	plans := c.c.OLM.OperatorsV1alpha1().InstallPlans(early.namespace)
	testutil.Check(c.t, plans.DeleteCollection(c.t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	report := c.run(0, `0 errors`, "--all", "--fix", teamLabel)
	testutil.Same(c.t, "verify still warns of a lookup", false, strings.Contains(string(report), "[policy-outdated]"))
	c.requireValues(early, "early", "docs")
}

func (c tenants) installTenants() {
	t := c.t
	files := lampNamed(t, "small")
	delete(files, "manifests/bulbs.yaml")
	files = files.Replacing(t, "    - {name: bulbs.small.example.com, kind: Bulb, version: v1}\n", "      []\n")
	catalog, err := c.c.ServeCatalog(t.Context(), []string{files.Write(t, t.TempDir())}, false)
	testutil.Check(t, err)
	var installs errgroup.Group
	installs.SetLimit(5)
	for _, namespace := range c.namespaces {
		installs.Go(func() error { return c.installTenant(namespace, catalog) })
	}
	testutil.Check(t, installs.Wait())
	for _, namespace := range c.namespaces {
		c.requireValues(&trial{t: t, namespace: namespace, owns: func(u *unstructured.Unstructured) bool {
			return u.GetNamespace() == namespace || u.GetLabels()["olm.owner.namespace"] == namespace
		}}, "small", namespace)
	}
}

func (c tenants) installTenant(namespace string, catalog *cluster.Catalog) error {
	ctx := c.t.Context()
	if err := c.c.CreateNamespace(ctx, namespace); err != nil {
		return err
	}
	group := operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{namespace}}
	if err := c.c.Subscribe(ctx, namespace, group, catalog); err != nil {
		return err
	}
	if err := c.c.Install(ctx, namespace, catalog.CSVs[0]); err != nil {
		return err
	}
	return addEarlierPlans(ctx, c.c, namespace)
}

func (c tenants) installAndMoveALargeCRD() {
	t := c.t
	big := newRelease(t, withLargeCRD(shipping(t, testutil.Lamp().Replacing(t, "lamp", "huge"), "huge")))
	for _, namespace := range []string{"big-a", "big-b"} {
		tr := newTrialOn(t, "huge", namespace, "OwnNamespace", plain)
		// An uninstall leaves some shipped objects in the old namespace.
		tr.owns = func(u *unstructured.Unstructured) bool {
			isHere := slices.Contains([]string{"", "kube-system", namespace}, u.GetNamespace())
			return isHere && strings.Contains(u.GetName(), "huge")
		}
		tr.subscribe(big)
		t.Logf("the install in %s took %v", namespace, timed(func() { tr.install(0) }))
		c.requireValues(tr, "huge", namespace)
		d, err := c.c.Kube.AppsV1().Deployments(namespace).Get(t.Context(), "huge", metav1.GetOptions{})
		testutil.Check(t, err)
		testutil.Same(t, "the Deployment's generation", 1, d.Generation)
		tr.uninstall()
	}
}

func (c tenants) switchToAPlainConfig() {
	t := c.t
	c.config = filepath.Join(
		testutil.Tree{"c.yaml": "formatVersion: 1\nspread: none\nlabels: {" + costKey + ": one}\n"}.Write(t, t.TempDir()),
		"c.yaml")
	c.run(1, `olmlabel.all.v0.operators .*\[policy-unneeded\]`, "--all", "--verbose")
	applyUntil(t, c.c, ownedBy("any.v1.0.0"), hasCost("one"), "--all", "--config", c.config)
	report := c.run(1, "", "--all", "--verbose")
	testutil.Same(t, "verify still warns of a lookup", false, strings.Contains(string(report), "[policy-unneeded]"))

	role := parse(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: probe}}`)
	role.SetLabels(ownedBy("small.v1.0.0"))
	got, err := c.c.Client(role.GetAPIVersion(), "Role", tenantName(0)).Create(t.Context(), role, dryRun)
	testutil.Check(t, err)
	testutil.Same(t, "the field managers of a new role", 2, len(got.GetManagedFields()))
	testutil.Same(t, "its operator", "", olm.Recorded(got))
}

// requireValues counts an operator's objects from the cluster. Each must have the package and the cost centre.
func (c tenants) requireValues(tr *trial, pkg, cost string) {
	c.t.Helper()
	count := 0
	testutil.Check(c.t, cluster.Eventually(c.t.Context(), catchUp, func() error {
		objects := tr.snapshot(plain)
		count = len(objects)
		var wrong []string
		for k, o := range objects {
			podsLack := k.Kind == "Deployment" && (o.PodLabels[costKey] != cost || o.PodLabels[packageKey] != pkg)
			if o.Labels[costKey] != cost || o.Labels[packageKey] != pkg || podsLack {
				wrong = append(wrong, fmt.Sprintf("%s has %v, and for pods %v", k, o.Labels, o.PodLabels))
			}
		}
		if len(wrong) > 0 || count < 10 {
			return fmt.Errorf("of %d objects, these lack %s or %s:\n%s", count, pkg, cost, strings.Join(wrong, "\n"))
		}
		return nil
	}))
	c.t.Logf("%s in %s: all %d objects have their values", pkg, tr.namespace, count)
}

// addEarlierPlans copies a namespace's finished InstallPlan, to stand for those of earlier upgrades.
func addEarlierPlans(ctx context.Context, c *cluster.Cluster, namespace string) error {
	plans := c.OLM.OperatorsV1alpha1().InstallPlans(namespace)
	list, err := plans.List(ctx, metav1.ListOptions{})
	for i := len(list.Items); i < plansPerTenant && err == nil; i++ {
		finished := list.Items[0]
		earlier := &v1alpha1.InstallPlan{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("earlier-", i)}, Spec: finished.Spec}
		earlier, err = plans.Create(ctx, earlier, metav1.CreateOptions{})
		if err == nil {
			earlier.Status = finished.Status
			_, err = plans.UpdateStatus(ctx, earlier, metav1.UpdateOptions{})
		}
	}
	return err
}
