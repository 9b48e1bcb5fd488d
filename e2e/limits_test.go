package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/testutil"
)

// These tests pin down what docs/limits.md tells users they will see.

// scopeTo makes OLM install as an account with only these verbs on the kinds that have stand-ins.
func (tr *trial) scopeTo(verbs ...string) {
	tr.t.Helper()
	ctx, opts, name := tr.t.Context(), metav1.CreateOptions{}, tr.namespace+"-installer"
	meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{scaffoldingLabel: "true"}}
	token := &corev1.Secret{ObjectMeta: *meta.DeepCopy(), Type: corev1.SecretTypeServiceAccountToken}
	token.Annotations = map[string]string{corev1.ServiceAccountNameKey: name}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{"operators.coreos.com", "apps", "batch"}, Resources: []string{"*"}, Verbs: []string{"*"}},
		{APIGroups: []string{""}, Resources: []string{"configmaps", "persistentvolumeclaims"}, Verbs: []string{"*"}},
		{APIGroups: []string{"", rbacv1.GroupName}, Resources: []string{"serviceaccounts", "roles", "rolebindings"}, Verbs: verbs},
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

func TestScopedServiceAccount(t *testing.T) {
	t.Parallel()
	t.Run("that may get and patch", func(t *testing.T) {
		t.Parallel()
		const name = "scopeda"
		tr := newTrial(t, name, name, "OwnNamespace")
		tr.scopeTo("create", "get", "patch")
		tr.run(newRelease(t, fixture(t, "backup", name), teamLabel, "--namespace="+name))
	})
	t.Run("that may only get and create", func(t *testing.T) {
		t.Parallel()
		const name = "scopedb"
		tr := newTrial(t, name, name, "OwnNamespace")
		tr.scopeTo("create", "get")
		tr.subscribe(newRelease(t, fixture(t, "backup", name), teamLabel, "--namespace="+name))
		tr.onBoth(func(side int, c *cluster.Cluster) error {
			err := c.Install(t.Context(), name, tr.csvs[0])
			if side == plain {
				return err
			}
			t.Log(err)
			if !errors.Is(err, cluster.ErrPlanFailed) || !strings.Contains(err.Error(), "cannot patch resource") {
				return errors.Join(errors.New("want a failed InstallPlan that names patch"), err)
			}
			return nil
		})
	})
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
		return c.Approve(t.Context(), name, tr.csvs[0])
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
		if left := leftovers(plain, expanded); len(left) != 3 || !slices.Equal(kinds, []string{"ClusterRole", "ClusterRoleBinding", "ClusterRoleBinding"}) {
			return append(left, fmt.Sprint("labelled for the intended namespace: ", kinds))
		}
		return nil
	}))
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
	for k, o := range promises {
		standIn := o.Delivery == bundle.StandIn || o.Delivery == bundle.Inherited
		if standIn && k.Kind != "Service" && !strings.HasSuffix(k.Name, ":auth-delegator") {
			o.Labels = nil
			promises[k] = o
		}
	}
	testutil.Check(t, tr.settle(catchUp, tr.differencesFrom(promises, 0)))
	tr.requireSameAccess()
	tr.uninstall()
	tr.requireSameLeftovers()
}
