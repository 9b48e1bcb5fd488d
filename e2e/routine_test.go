package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
	"github.com/olmlabel/olmlabel/internal/report"
)

const tenantKey = "example.com/tenant"

// routine is a cluster whose admin follows the manual.
type routine struct {
	*fleet
	// dir is the admin's working directory.
	dir string
}

// These steps build on each other, since the policy is for the whole cluster.
func TestAnAdminsRoutine(t *testing.T) {
	if !*allOperators {
		t.Skip(`it needs a cluster of its own; "make e2e" runs it after the others`)
	}
	testutil.Check(t, startClusters())
	r := &routine{fleet: &fleet{t: t, c: started[plain]}, dir: t.TempDir()}
	r.prepare()
	r.follow("label.md")
	r.follow("audit.md")
	tenant := r.addTenants()
	r.restore()
	r.stickUpgrades(tenant)
	r.loseSubscription(tenant)
	tenant.uninstall()
	r.loseThePolicy()
	r.leave()
}

func guide(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "docs", "admin", name))
	testutil.Check(t, err)
	return string(text)
}

// prepare installs the operators that the guides show.
func (r *routine) prepare() {
	t := r.t
	r.store = newTrialOn(t, "shop", "team-a", "AllNamespaces", plain)
	r.store.subscribe(newRelease(t, shopFixture(t, "shop")))
	r.extension = newExtensionTrial(t, "team-b", "AllNamespaces", plain)
	r.extension.extension.Name = "lamp"
	r.extension.extension.Package = "lamp"
	r.extension.offer(newRelease(t, testutil.Lamp()))
	r.extension.install(0)
	r.store.install(0)
	r.store.requireIdle()
	r.startFrom("label.md")
}

// startFrom makes the admin's working directory, with the config file of a guide.
func (r *routine) startFrom(name string) {
	t := r.t
	config := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(guide(t, name))[1]
	r.config = filepath.Join(testutil.Tree{"olmlabel.yaml": config}.Write(t, r.dir), "olmlabel.yaml")
	testutil.ReadTree(t, filepath.Join("..", "examples")).Write(t, filepath.Join(r.dir, "examples"))
	t.Setenv("PATH", strings.Join([]string{filepath.Dir(*olmlabel), *kubeBin, os.Getenv("PATH")}, ":"))
	t.Setenv("KUBECONFIG", r.c.Kubeconfig())
	t.Setenv("KUBECACHEDIR", t.TempDir())
}

func (r *routine) follow(name string) {
	r.t.Helper()
	for _, step := range testutil.StepsOf(guide(r.t, name)) {
		r.take(step)
	}
}

// take runs a command as it is written, with only those changes that the guides name for older clusters.
func (r *routine) take(step testutil.Step) {
	r.t.Helper()
	if strings.HasPrefix(step.Command, "olmlabel policy ") {
		step.Command += " " + strings.Join(engineFlags(), " ")
	}
	if *liveKyverno != "" {
		step.Command = strings.Replace(step.Command,
			"mutatingadmissionpolicy,mutatingadmissionpolicybinding", "mutatingpolicy,clusterrole", 1)
	}
	if *liveKyverno != "" && step.Command == "olmlabel verify --all --fix" {
		step.Command += " --overwrite"
	}
	step.Run(r.t, r.dir)
	if strings.HasPrefix(step.Command, "kubectl ") {
		time.Sleep(policyDelay)
	}
}

// policyDelay is the "few seconds" of the guides, in which the API server loads a changed policy.
const policyDelay = 5 * time.Second

func (r *routine) shell(commands ...string) {
	r.t.Helper()
	for _, command := range commands {
		r.take(testutil.Step{Command: command})
	}
}

// lacking returns the names of the objects that lack their tenant's label, once OLM is idle.
func lacking(tr *trial) (names []string) {
	tr.requireIdle()
	for _, u := range tr.objects(plain) {
		if u.GetLabels()[tenantKey] != tr.namespace {
			names = append(names, u.GetName())
		}
	}
	return names
}

// addTenants installs on each OLM in a namespace that only the glob matches.
func (r *routine) addTenants() *trial {
	t := r.t
	first := shipping(t, lampNamed(t, "team-new"), "team-new")
	needsNewerKubernetes := first.Replacing(t, "1.0.0", "2.0.0", "1.30.0", "9.0.0")
	tenant := r.subscribe("team-new", "OwnNamespace", newRelease(t, first), newRelease(t, needsNewerKubernetes))
	extension := newExtensionTrial(t, "team-ext", "AllNamespaces", plain)
	extension.offer(newRelease(t, shipping(t, lampNamed(t, "team-ext"), "team-ext")))
	extension.install(0)
	tenant.install(0)

	testutil.Same(t, "what lacks the tenant on OLM v1", nil, lacking(extension.trial))
	late := slices.DeleteFunc(lacking(tenant), func(name string) bool { return name == "team-new-viewer" })
	testutil.Same(t, "what lacks the tenant on OLM v0, besides the shipped ClusterRole", "", strings.Join(late, " "))
	r.run(0, "", "--all", "--fix", "--strict")
	testutil.Same(t, "what lacks the tenant after --fix", nil, lacking(tenant))
	return tenant
}

func (r *routine) patch(u *unstructured.Unstructured, patch string) {
	r.t.Helper()
	_, err := r.c.Client(u.GetAPIVersion(), u.GetKind(), u.GetNamespace()).
		Patch(r.t.Context(), u.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	testutil.Check(r.t, err)
}

// restore does to some objects what a restore from a backup does.
func (r *routine) restore() {
	t := r.t
	roles := r.c.Kube.RbacV1().ClusterRoles()
	role, err := roles.Get(t.Context(), "team-new-viewer", metav1.GetOptions{})
	testutil.Check(t, errors.Join(err, roles.Delete(t.Context(), "team-new-viewer", metav1.DeleteOptions{})))
	_, err = roles.Create(t.Context(),
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: role.Name, Labels: role.Labels}, Rules: role.Rules},
		metav1.CreateOptions{FieldManager: "restorer"})
	testutil.Check(t, err)
	for _, u := range r.store.objects(plain) {
		if u.GetGenerateName() != "" {
			r.patch(u, `{"metadata": {"generateName": null}}`)
		}
		if u.GetName() == "shop-metrics" {
			r.patch(u, `{"metadata": {"managedFields": [{}]}}`)
		}
	}
	r.run(1,
		`(?s)on Service team-a/shop-metrics, whose managedFields .* on ClusterRole team-new-viewer, .* 0 errors, 2 warn`,
		"--all", "--strict", "--verbose")
	r.run(0, `back to the policy`, "--all", "--strict", "--fix")

	r.shell(`sed -i 's/"4800"/"4900"/' olmlabel.yaml`,
		"olmlabel policy --all --pod-templates --output-file labels.yaml", "kubectl apply -f labels.yaml",
		"olmlabel verify --all --fix", "olmlabel verify --all --strict")
}

// requireListed requires that the list has each of a trial's objects once, and none as left behind.
func (r *routine) requireListed(tr *trial) (rows []report.Row) {
	r.t.Helper()
	tr.requireIdle()
	all := r.list()
	for _, u := range tr.objects(plain) {
		own := slices.DeleteFunc(slices.Clone(all), func(row report.Row) bool {
			return row.Kind != u.GetKind() || row.Namespace != u.GetNamespace() || row.Name != u.GetName()
		})
		if len(own) != 1 || own[0].LeftBehind {
			r.t.Errorf("%s has the rows %+v", keyOf(u), own)
		}
		rows = append(rows, own...)
	}
	return rows
}

// awaitFinding waits until OLM has written the status from which verify takes a finding.
func (r *routine) awaitFinding(pattern string, args ...string) {
	r.t.Helper()
	testutil.Check(r.t, cluster.Eventually(r.t.Context(), cluster.Patience, func() error {
		stdout, stderr, got := tryProgram(r.t, *olmlabel, append([]string{"verify", "--config", r.config}, args...)...)
		if got != 1 || !regexp.MustCompile(pattern).Match(stdout) {
			return fmt.Errorf("want exit code 1 and %q, got %d:\n%s%s", pattern, got, stdout, stderr)
		}
		return nil
	}))
}

func (r *routine) stickUpgrades(tenant *trial) {
	t := r.t
	testutil.Check(t, r.c.Approve(t.Context(), tenant.namespace, tenant.csvs[1], false))
	r.awaitFinding(`team-new.v2.0.0 cannot replace team-new.v1.0.0, and is Pending: one or more requirements`,
		"--package=team-new", "--strict")
	versions := map[string][]string{}
	for _, row := range r.requireListed(tenant) {
		versions[row.Kind] = append(versions[row.Kind], row.Version)
	}
	testutil.Same(t, "the CSVs", []string{"1.0.0", "2.0.0"},
		slices.Sorted(slices.Values(versions["ClusterServiceVersion"])))
	testutil.Same(t, "the Deployment", []string{"1.0.0"}, versions["Deployment"])
	r.run(0, `0 errors, 1 warning`, "--package=team-new", "--fix")

	const pin = `kubectl patch clusterextension team-ext --type=merge -p ` +
		`'{"spec":{"source":{"catalog":{"version":"%s"}}}}'`
	r.shell(fmt.Sprintf(pin, "7.0.0"))
	r.awaitFinding(`says Retrying: .*7.0.0.* \[upgrade-stuck\]`, "--package=team-ext", "--strict")
	r.shell(fmt.Sprintf(pin, "1.0.0"))

	empty := newExtensionTrial(t, "team-none", "AllNamespaces", plain)
	applyObject(t, r.c, parse(t, `{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension,
  metadata: {name: team-none}, spec: {namespace: team-none, serviceAccount: {name: installer},
  source: {sourceType: Catalog, catalog: {packageName: team-none, selector: {matchLabels: {package: lamp}}}}}}`))
	r.awaitFinding(`nothing is installed; .*no bundles found.* \[nothing-installed\]`, "--package=team-none")
	empty.uninstallWith(t.Context())
}

// loseSubscription deletes a Subscription, and with it the InstallPlans. The operator keeps running.
func (r *routine) loseSubscription(tenant *trial) {
	r.shell("kubectl -n team-new delete subscriptions.operators.coreos.com --all --cascade=foreground")
	for _, u := range tenant.objects(plain) {
		if u.GetName() == "team-new-reader" { // as if it were from before the policy
			r.patch(u, `{"metadata": {"managedFields": [{}]}}`)
		}
	}
	r.requireListed(tenant)
}

func (r *routine) loseThePolicy() {
	r.run(2, `nothing is undone, because the policy olmlabel.all.v0 would put the values back`, "--all", "--undo")
	if *liveKyverno == "" {
		r.shell("kubectl delete mutatingadmissionpolicybinding -l olmlabel/policy")
	} else {
		r.shell("kubectl delete mutatingpolicy -l olmlabel/policy")
	}
	r.run(1, `(?s)has lost a binding, .* \[policy-gone\].*0 errors`, "--package=shop,lamp", "--strict")
	r.shell("kubectl apply -f labels.yaml")
	r.run(0, `CustomResourceDefinition bulbs.team-new.* Deleting this CRD deletes`, "--all", "--strict", "--verbose")
}

// leave undoes everything, and keeps the value that an admin has changed by hand.
func (r *routine) leave() {
	t := r.t
	r.shell("kubectl -n team-a label service shop-metrics --overwrite " + tenantKey + "=by-hand")
	before := r.objectsButThePolicys()
	r.follow("undo.md")
	r.store.requireIdle()
	for _, u := range r.c.Objects() {
		onPods, _, _ := unstructured.NestedStringMap(u.Object, "spec", "template", "metadata", "labels")
		want := ""
		switch u.GetName() {
		case "shop-metrics":
			want = "by-hand"
		case "team-new-reader": // its record was lost
			want = "team-new"
		}
		testutil.Same(t, keyOf(u).String(), want, u.GetLabels()[tenantKey]+onPods[tenantKey])
		testutil.Same(t, keyOf(u).String()+" has a record", false, slices.ContainsFunc(u.GetManagedFields(), field.IsOurs))
	}
	testutil.Same(t, "no object is deleted", before, r.objectsButThePolicys())
}

// objectsButThePolicys leaves out the roles that come with a policy for Kyverno.
func (r *routine) objectsButThePolicys() (names []string) {
	for _, u := range r.c.Objects() {
		if _, isOurs := u.GetLabels()[mutation.Mark]; !isOurs {
			names = append(names, keyOf(u).String())
		}
	}
	return slices.Sorted(slices.Values(names))
}
