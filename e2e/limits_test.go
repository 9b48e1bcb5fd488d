package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// These tests pin down what docs/reference/limits.md tells users they will see.

// scopeTo makes OLM install as an account with only these verbs on the kinds that have stand-ins.
func (tr *trial) scopeTo(verbs ...string) {
	tr.t.Helper()
	ctx := tr.t.Context()
	opts := metav1.CreateOptions{}
	name := tr.namespace + "-installer"
	meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{scaffoldingLabel: "true"}}
	token := &corev1.Secret{ObjectMeta: *meta.DeepCopy(), Type: corev1.SecretTypeServiceAccountToken}
	token.Annotations = map[string]string{corev1.ServiceAccountNameKey: name}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{"operators.coreos.com", "apps", "batch"}, Resources: []string{"*"}, Verbs: []string{"*"}},
		{APIGroups: []string{""}, Resources: []string{"configmaps", "persistentvolumeclaims"}, Verbs: []string{"*"}},
		{
			APIGroups: []string{"", rbacv1.GroupName},
			Resources: []string{"serviceaccounts", "roles", "rolebindings"},
			Verbs:     verbs,
		},
	}
	tr.group.ServiceAccountName = name
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		var errs [4]error
		_, errs[0] = c.Kube.CoreV1().ServiceAccounts(tr.namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: meta}, opts)
		_, errs[1] = c.Kube.CoreV1().Secrets(tr.namespace).Create(ctx, token.DeepCopy(), opts)
		_, errs[2] = c.Kube.RbacV1().Roles(tr.namespace).Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: rules}, opts)
		_, errs[3] = c.Kube.RbacV1().RoleBindings(tr.namespace).Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: meta,
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name}},
		}, opts)
		return errors.Join(errs[:]...)
	})
}

// The plain bundle needs only get and create. The expanded one waits for patch, and then goes on.
func TestScopedServiceAccount(t *testing.T) {
	t.Parallel()
	const name = "scoped"
	tr := newTrial(t, name, name, "OwnNamespace")
	tr.scopeTo("create", "get")
	tr.subscribe(newRelease(t, fixture(t, "backup", name), teamLabel, "--namespace="+name))
	tr.onBoth(func(side int, c *cluster.Cluster) error {
		err := c.Approve(t.Context(), name, tr.csvs[0], true)
		if side == plain {
			return err
		}
		if !errors.Is(err, cluster.ErrForbidden) || !strings.Contains(err.Error(), "cannot patch resource") {
			return errors.Join(errors.New("want an InstallPlan that waits for patch"), err)
		}
		_, err = c.Kube.RbacV1().Roles(name).Patch(t.Context(), name+"-installer", types.JSONPatchType,
			[]byte(`[{"op": "add", "path": "/rules/2/verbs/-", "value": "patch"}]`), metav1.PatchOptions{})
		return err
	})
	tr.install(0)
	tr.requireOnlyPromisedLabels(0)
	tr.uninstall()
	tr.requireSameLeftovers()
}

func TestPinnedBundleInTheWrongNamespace(t *testing.T) {
	t.Parallel()
	const name = "wrong"
	tr := newTrial(t, name, name, "AllNamespaces")
	tr.subscribe(newRelease(t, fixture(t, "wiki", name), teamLabel, "--namespace=intended"))
	tr.onBoth(func(side int, c *cluster.Cluster) error {
		if side == plain {
			return c.Install(t.Context(), name, tr.csvs[0])
		}
		return c.Approve(t.Context(), name, tr.csvs[0], false)
	})
	time.Sleep(3 * quiet) // OLM would need a moment to move on
	csvs, err := started[expanded].CSVs(t.Context(), name)
	testutil.Check(t, err)
	if s := csvs[0].Status; s.Phase != v1alpha1.CSVPhasePending || s.Reason != v1alpha1.CSVReasonRequirementsNotMet {
		t.Errorf("the CSV is %s: %s", s.Phase, s.Reason)
	}

	tr.uninstall()
	// The stand-ins of cluster scope name the other namespace as their owner's, so OLM never deletes them.
	testutil.Check(t, tr.settle(catchUp, func(plain, expanded snapshot) []string {
		var kinds []string
		for k, o := range expanded {
			if o.Labels["olm.owner.namespace"] == "intended" {
				kinds = append(kinds, k.Kind)
			}
		}
		slices.Sort(kinds)
		left := leftovers(plain, expanded)
		if len(left) != 3 || !slices.Equal(kinds, []string{"ClusterRole", "ClusterRoleBinding", "ClusterRoleBinding"}) {
			return append(left, fmt.Sprint("labelled for the intended namespace: ", kinds))
		}
		return nil
	}))
}

// Without permissions, no requirement is unmet: OLM makes its own bindings beside the stand-ins.
func TestPinnedBundleWithOnlyClusterPermissionsInTheWrongNamespace(t *testing.T) {
	t.Parallel()
	const name = "astray"
	files := lampNamed(t, name).Replacing(t, "      clusterPermissions:\n", "",
		"      permissions:\n", "      clusterPermissions:\n")
	tr := newTrialOn(t, name, name, "OwnNamespace", expanded)
	tr.subscribe(newRelease(t, files, teamLabel, "--namespace=intended"))
	tr.install(0)
	stdout, _, code := tryProgram(t, *olmlabel, "verify", "--package="+name, teamLabel,
		"--kubeconfig="+started[expanded].Kubeconfig())
	testutil.Same(t, "the exit code", 1, code)
	testutil.Matches(t, "the report", `ClusterRoleBinding .* in intended, .*\[rights-elsewhere\]`, string(stdout))
}

// OLM then applies its own accounts, roles and bindings over the stand-ins. All else is as promised.
func TestCatalogWithInlinedObjects(t *testing.T) {
	t.Parallel()
	const name = "inline"
	tr := newTrial(t, name, name, "AllNamespaces")
	tr.inline = true
	tr.subscribe(newRelease(t, shopFixture(t, name), teamLabel, "--namespace="+name))
	tr.install(0)
	promises := tr.promises(0)
	twins := map[key]map[string]string{}
	for k, o := range promises {
		standIn := o.Delivery == bundle.StandIn || o.Delivery == bundle.Inherited
		if standIn && k.Kind != "Service" && !strings.HasSuffix(k.Name, ":auth-delegator") {
			if o.Delivery == bundle.Inherited {
				twins[k] = o.Labels
			}
			o.Labels = nil
			promises[k] = o
		}
	}
	differences := tr.differencesFrom(promises, 0)
	testutil.Check(t, tr.settle(catchUp, func(plain, expanded snapshot) []string {
		// A twin keeps the labels if OLM made it before it replaced the stand-in.
		expanded = maps.Clone(expanded)
		for k, labels := range twins {
			if o, ok := expanded[k]; ok {
				o.Labels = maps.Clone(o.Labels)
				maps.DeleteFunc(o.Labels, func(k, v string) bool { return labels[k] == v })
				expanded[k] = o
			}
		}
		return differences(plain, expanded)
	}))
	tr.requireSameAccess()
	tr.uninstall()
	tr.requireSameLeftovers()
}
