package e2e

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func (tr *trial) requireVerify(code int, pattern string, args ...string) {
	tr.t.Helper()
	args = slices.Concat([]string{
		"verify", "--verbose", teamLabel, "--namespace", tr.namespace, "--kubeconfig", started[tr.sides[0]].Kubeconfig(),
	}, args)
	stdout, stderr, got := tryProgram(tr.t, *olmlabel, args...)
	if got != code || !regexp.MustCompile(pattern).Match(stdout) {
		tr.t.Fatalf("olmlabel %q: want exit code %d and %q, got %d:\n%s%s", args, code, pattern, got, stdout, stderr)
	}
}

// kubeconfigOfReader may read all that a plan can list, but for Secrets, and may change nothing.
func (tr *trial) kubeconfigOfReader(c *cluster.Cluster) string {
	t := tr.t
	meta := metav1.ObjectMeta{Name: "reader", Labels: map[string]string{scaffoldingLabel: "true"}}
	read := []string{"get", "list"}
	_, roleErr := c.Kube.RbacV1().ClusterRoles().Create(t.Context(),
		&rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
			{Verbs: read, APIGroups: []string{""}, Resources: []string{"services", "serviceaccounts"}},
			{Verbs: read, Resources: []string{"*"}, APIGroups: []string{
				"apps", rbacv1.GroupName, "operators.coreos.com", "admissionregistration.k8s.io",
				"apiregistration.k8s.io", "apiextensions.k8s.io",
			}},
		}}, metav1.CreateOptions{})
	_, bindingErr := c.Kube.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "reader"},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: "reader"}},
	}, metav1.CreateOptions{})
	config, err := clientcmd.LoadFromFile(c.Kubeconfig())
	testutil.Check(t, errors.Join(roleErr, bindingErr, err))
	config.AuthInfos["e2e"].Impersonate = "reader"
	file := filepath.Join(t.TempDir(), "kubeconfig")
	testutil.Check(t, clientcmd.WriteToFile(*config, file))
	return file
}

// An operator is installed beside another's policy. Its name starts the same, and it ships an account of the
// same name. It must get no label, until verify and a policy of its own add them.
func TestNeighbourAndVerify(t *testing.T) {
	t.Parallel()
	const first, name = "near", "near-by"
	tr := newTrialOn(t, name, name, "AllNamespaces", plain)
	c := started[plain]
	applyPolicy(t, c, fixture(t, "wiki", first).Write(t, t.TempDir()), first+".v1.0.0")
	tree := shopFixture(t, name)
	tree["manifests/account.yaml"] = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: " + first + "-renderer}\n"
	tr.subscribe(newRelease(t, tree))
	dir := tr.releases[0].dirs[plain]
	reader := tr.kubeconfigOfReader(c)
	tr.requireVerify(1, `ClusterServiceVersion \S+ is not on the cluster \[not-installed\]`, dir,
		"--install-mode=AllNamespaces")
	tr.install(0)
	users, err := c.Kube.CoreV1().ServiceAccounts("default").
		Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: first + "-renderer"}}, dryRun)
	if testutil.Check(t, err); len(users.Labels) > 0 {
		t.Errorf("a user's account got %v", users.Labels)
	}
	tr.requireIdle()
	for k, o := range tr.snapshot(plain) {
		if o.Labels[teamKey] != "" {
			t.Errorf("%s has the other operator's labels", k)
		}
	}

	tr.requireVerify(1, `error: Secret \S+ lacks .*example.com/team=payments \[label-missing\]`, dir)
	tr.requireVerify(1, `note: Secrets were not checked`, dir, "--kubeconfig", reader)
	tr.requireVerify(2, `you may not patch the kind Deployment of the API group apps`, dir,
		"--kubeconfig", reader, "--fix")

	generations := func() map[key]int64 {
		out := map[key]int64{}
		for _, u := range tr.objects(plain) {
			out[keyOf(u)] = u.GetGeneration()
		}
		return out
	}
	before := generations()
	tr.requireVerify(0,
		`added \S+ to ClusterRole \S+-admin; without the policy, OLM removes .*\[label-will-reset\]`, dir, "--fix")
	admin := key{Kind: "ClusterRole", Name: "carts." + name + ".example.com-v1-admin"}
	testutil.Check(t, cluster.Eventually(t.Context(), catchUp, func() error {
		if tr.snapshot(plain)[admin].Labels[teamKey] == "" {
			return nil
		}
		_, err := c.OLM.OperatorsV1alpha1().ClusterServiceVersions(name).Patch(t.Context(), tr.csvs[0], types.MergePatchType,
			fmt.Appendf(nil, `{"metadata": {"labels": {"olm.nudged": "%d"}}}`, metav1.Now().Unix()), metav1.PatchOptions{})
		return errors.Join(err, errors.New("OLM did not remove the label, as verify said it would"))
	}))

	applyPolicy(t, c, dir, tr.csvs[0])
	tr.requireVerify(0, `0 errors`, dir, "--fix")
	tr.requireAllLabelled(0, func(bundle.Object) bool { return false })
	tr.requireVerify(0, `0 errors`, dir)
	if after := generations(); !maps.Equal(before, after) {
		t.Errorf("generations were %v, and are %v", before, after)
	}
	tr.requireVerify(1, `has example.com/team=payments, not other \[label-differs\]`, dir, "--config",
		filepath.Join(testutil.Tree{
			"c.yaml": "formatVersion: 1\ndeployments: [{name: " + name + "-reports, labels: {example.com/team: other}}]",
		}.Write(t, t.TempDir()), "c.yaml"), "--fix")
}
