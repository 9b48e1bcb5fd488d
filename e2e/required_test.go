package e2e

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// strictCluster is a cluster that denies unlabelled objects, with two operators for each OLM.
type strictCluster struct {
	*routine
	onV0 []*trial
	onV1 []*extensionTrial
}

// These steps build on each other, since the rule is for the whole cluster.
func TestARequiredLabel(t *testing.T) {
	if !*allOperators || *liveKyverno != "" {
		t.Skip(`it needs a cluster of its own; "make e2e" runs it after the others`)
	}
	testutil.Check(t, startClusters())
	c := &strictCluster{routine: &routine{fleet: &fleet{t: t, c: started[plain]}, dir: t.TempDir()}}
	c.startFrom("require.md")
	c.offer()
	steps := testutil.StepsOf(guide(t, "require.md"))
	applying := steps[:len(steps)-1]

	c.failWithoutThePolicy()
	c.applyTheReleasedPolicy()
	for _, step := range applying[:2] {
		c.take(step)
	}
	c.installAll(0)
	for _, step := range applying[2:] {
		c.take(step)
	}
	c.addACatalogWithAPod()
	c.installAll(1)
	c.requireAllLabelled()
	c.requireUndoToChangeNothing()
	c.uninstallAll()

	c.take(steps[len(steps)-1])
	c.shell("kubectl delete mutatingadmissionpolicy,mutatingadmissionpolicybinding -l olmlabel/policy")
	c.run(0, "0 errors", "--all", "--undo")
	for _, u := range c.everything() {
		testutil.Same(t, keyOf(u).String(), "", u.GetLabels()[costKey])
		testutil.Same(t, keyOf(u).String()+" has a record", false, slices.ContainsFunc(u.GetManagedFields(), field.IsOurs))
	}
}

// offer makes what an admin would have labelled by hand, and then applies the rule.
func (c *strictCluster) offer() {
	for _, name := range []string{"third", "fourth"} {
		tr := newExtensionTrial(c.t, name, "AllNamespaces", plain)
		tr.offer(growing(c.t, name)...)
		c.onV1 = append(c.onV1, tr)
	}
	c.shell("kubectl apply -f examples/require-label.yaml")
	c.onV0 = []*trial{
		c.subscribe("first", "AllNamespaces", growing(c.t, "first")...),
		c.subscribe("second", "OwnNamespace", growing(c.t, "second")...),
	}
}

func (c *strictCluster) failWithoutThePolicy() {
	c.awaitFinding(`(?s)first .*nothing is installed; the Subscription first .* 0 errors, 2 warnings`, "--all",
		"--strict")
	c.t.Logf("without the policy, verify says:\n%s", c.run(1, "", "--all", "--strict"))
}

// applyTheReleasedPolicy applies one that labels no working object, and has a binding for the namespace first.
func (c *strictCluster) applyTheReleasedPolicy() {
	data, err := os.ReadFile(filepath.Join("..", "testdata", "policies", "released", "with-lookups.yaml"))
	testutil.Check(c.t, err)
	text := strings.ReplaceAll(string(data), "admissionregistration.k8s.io/v1\n",
		"admissionregistration.k8s.io/"+policyVersion()+"\n")
	testutil.Tree{"released.yaml": text}.Write(c.t, c.dir)
	c.shell("kubectl apply -f released.yaml")
}

func (c *strictCluster) installAll(release int) {
	for _, tr := range c.onV1 {
		tr.install(release)
	}
	for _, tr := range c.onV0 {
		// OLM's retries have slowed down by now.
		c.shell(fmt.Sprintf("kubectl -n %s annotate subscriptions.operators.coreos.com,operatorgroups --all --overwrite n=%d",
			tr.namespace, release))
		tr.install(release)
	}
}

func (c *strictCluster) addACatalogWithAPod() {
	ctx := c.t.Context()
	testutil.Check(c.t, c.c.CreateNamespace(ctx, "catalogs"))
	_, err := c.c.OLM.OperatorsV1alpha1().CatalogSources("catalogs").Create(ctx, &v1alpha1.CatalogSource{
		ObjectMeta: metav1.ObjectMeta{Name: "served"},
		Spec:       v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Image: "catalog.invalid/served"},
	}, metav1.CreateOptions{})
	testutil.Check(c.t, err)
	testutil.Check(c.t, cluster.Eventually(ctx, cluster.Patience, func() error {
		_, err := c.c.Kube.CoreV1().Services("catalogs").Get(ctx, "served", metav1.GetOptions{})
		return err
	}))
}

// everything returns the objects that have OLM's marks, of all kinds that it makes.
func (c *strictCluster) everything() (all []*unstructured.Unstructured) {
	all = slices.DeleteFunc(c.c.Objects(), func(u *unstructured.Unstructured) bool {
		labels := u.GetLabels()
		isMarked := labels["olm.managed"]+labels["olm.operatorframework.io/owner-kind"] != ""
		return (!isMarked && u.GetKind() != "OperatorCondition") || u.GetNamespace() == "olmv1-system"
	})
	for kind, apiVersion := range map[string]string{
		"Pod": "v1", "Job": "batch/v1", "InstallPlan": "operators.coreos.com/v1alpha1", "Operator": "operators.coreos.com/v1",
	} {
		list, err := c.c.Client(apiVersion, kind, "").List(c.t.Context(), metav1.ListOptions{})
		testutil.Check(c.t, err)
		for i := range list.Items {
			all = append(all, &list.Items[i])
		}
	}
	return all
}

func (c *strictCluster) requireAllLabelled() {
	everything := *c.onV0[0]
	everything.owns = func(*unstructured.Unstructured) bool { return true }
	everything.requireIdle()
	c.run(0, `OLM v0's own objects +(\d+) +\d+ +0\n`, "--all", "--strict")

	counts := map[string]int{}
	all := c.everything()
	for _, u := range all {
		want := "4711"
		isCopy := u.GetLabels()[v1alpha1.CopiedLabelKey] != "" || u.GetLabels()["olm.owner.namespace"] == "first"
		home := u.GetNamespace() + u.GetLabels()["olm.owner.namespace"] + u.GetName()
		if strings.Contains(home, "second") && !isCopy {
			want = "200"
		}
		testutil.Same(c.t, keyOf(u).String(), want, u.GetLabels()[costKey])
		counts[u.GetKind()]++
		if u.GetKind() == "Job" || u.GetKind() == "Deployment" {
			testutil.Same(c.t, "the pod of "+keyOf(u).String(), want, c.admitPodOf(u).Labels[costKey])
		}
	}
	for _, kind := range []string{"Pod", "Job", "InstallPlan", "Operator", "NetworkPolicy", "Service"} {
		testutil.Same(c.t, "there is a "+kind, true, counts[kind] > 0)
	}
	c.t.Logf("%d objects are labelled: %v", len(all), counts)

	// requireIdle does not watch the Operators, whose status can come late on a busy machine.
	testutil.Check(c.t, cluster.Eventually(c.t.Context(), catchUp, func() error {
		before := versionsOf(c.everything())
		everything.requireIdle()
		if !maps.Equal(before, versionsOf(c.everything())) {
			return errors.New("OLM keeps writing its own objects")
		}
		return nil
	}))
}

func versionsOf(objects []*unstructured.Unstructured) map[key]string {
	versions := map[key]string{}
	for _, u := range objects {
		versions[keyOf(u)] = u.GetResourceVersion()
	}
	return versions
}

// admitPodOf sends the pod that a workload's controller would, since this cluster runs none of those.
func (c *strictCluster) admitPodOf(u *unstructured.Unstructured) *corev1.Pod {
	template := olm.Decode[struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}](u).Spec.Template
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name = "probe"
	pod, err := c.c.Kube.CoreV1().Pods(u.GetNamespace()).Create(c.t.Context(), pod, dryRun)
	testutil.Check(c.t, err)
	return pod
}

func (c *strictCluster) requireUndoToChangeNothing() {
	c.shell("kubectl delete mutatingadmissionpolicybinding -l olmlabel/policy")
	before := versionsOf(c.everything())
	const denial = `denies the write to .*require-cost-centre`
	c.run(2, denial, "--all", "--undo", "--dry-run")
	report := c.run(2, `nothing was written, because the cluster would not accept \d+ of \d+ writes`, "--all", "--undo")
	testutil.Same(c.t, "the rule is named", true, regexp.MustCompile(denial).Match(report))
	testutil.Same(c.t, "what --undo has written", before, versionsOf(c.everything()))
	c.shell("kubectl apply -f labels.yaml")
}

func (c *strictCluster) uninstallAll() {
	for _, tr := range c.onV1 {
		tr.requireCleanUninstall()
	}
	for _, tr := range c.onV0 {
		tr.uninstall()
		testutil.Check(c.t, cluster.Eventually(c.t.Context(), cluster.Patience, func() (err error) {
			for _, u := range tr.objects(plain) {
				if u.GetKind() == "Deployment" || strings.HasSuffix(u.GetKind(), "WebhookConfiguration") {
					err = errors.Join(err, fmt.Errorf("%s is still there", keyOf(u)))
				}
			}
			return err
		}))
	}
}
