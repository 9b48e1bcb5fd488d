package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/install"
	authv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	rbaclisters "k8s.io/client-go/listers/rbac/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/rbac"
)

// coveredLamp returns a bundle whose accounts have all their permissions cluster-wide. The first runs the deployment.
func coveredLamp(t *testing.T, name, version string, accounts []string) testutil.Tree {
	var entries strings.Builder
	for _, list := range []string{"permissions", "clusterPermissions"} {
		fmt.Fprintf(&entries, "      %s:\n", list)
		for _, account := range accounts {
			fmt.Fprintf(&entries, "      - serviceAccountName: %s\n", account)
			entries.WriteString("        rules: [{verbs: [get], apiGroups: [coordination.k8s.io], resources: [leases]}]\n")
		}
	}
	files := testutil.LampRelease(t, version, "")
	const deployments = "      deployments:"
	before, _, _ := strings.Cut(files[testutil.LampCSV], "      permissions:")
	_, after, _ := strings.Cut(files[testutil.LampCSV], deployments)
	files[testutil.LampCSV] = before + entries.String() + deployments + after
	return files.Replacing(t, "lamp", name)
}

func TestCoveredPermissionsGainNoAccess(t *testing.T) {
	t.Parallel()
	for name, accounts := range map[string][]string{"coverone": {"lamp"}, "covertwo": {"lamp", "lamp-helper"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, name, name, "AllNamespaces")
			flags := []string{teamLabel, "--namespace=" + name}
			tr.subscribe(newRelease(t, coveredLamp(t, name, "1.0.0", accounts), flags...),
				newRelease(t, coveredLamp(t, name, "2.0.0", accounts), flags...))
			for i := range tr.releases {
				tr.install(i)
				tr.requireOnlyPromisedLabels(i)
				for _, account := range accounts {
					user := "system:serviceaccount:" + name + ":" + strings.Replace(account, "lamp", name, 1)
					lists := probe{user: user, resource: authv1.ResourceAttributes{Verb: "list", Resource: "namespaces"}}
					for side, c := range started {
						may, err := allowed(t.Context(), c, lists)
						testutil.Check(t, err)
						t.Logf("%s, %s: %s may list namespaces: %v", tr.csvs[i], sideNames[side], account, may)
						if may && side == expanded { // with the plain bundle, that is left to chance
							t.Errorf("with %s expanded, %s", tr.csvs[i], lists)
						}
					}
				}
			}
			tr.uninstall()
			tr.requireSameLeftovers()
		})
	}
}

func randomRule(r *rand.Rand) rbacv1.PolicyRule {
	some := func(words ...string) []string {
		return []string{words[r.IntN(len(words))], words[r.IntN(len(words))]}[:1+r.IntN(2)]
	}
	rule := rbacv1.PolicyRule{Verbs: some("get", "list", "*")}
	if r.IntN(5) == 0 {
		rule.NonResourceURLs = some("/a", "/a/b", "/a*", "/a/*", "*")
		return rule
	}
	rule.APIGroups = some("", "apps", "*")
	rule.Resources = some("pods", "pods/log", "*/log", "pods/*", "*")
	if r.IntN(4) == 0 {
		rule.ResourceNames = some("a", "b", "*")
	}
	return rule
}

// This test needs no cluster.
func TestCoveredAgreesWithOLMsRuleChecker(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 5))
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "a"}}
	index := func() cache.Indexer { return cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil) }
	covered := 0
	for range 3000 {
		held := []rbacv1.PolicyRule{randomRule(r), randomRule(r), randomRule(r)}
		wanted := randomRule(r)
		roles := index()
		bindings := index()
		meta := metav1.ObjectMeta{Name: "held"}
		testutil.Check(t, roles.Add(&rbacv1.ClusterRole{ObjectMeta: meta, Rules: held}))
		testutil.Check(t, bindings.Add(&rbacv1.ClusterRoleBinding{
			ObjectMeta: meta,
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "ns", Name: "a"}},
		}))
		want, err := install.NewCSVRuleChecker(
			rbaclisters.NewRoleLister(index()), rbaclisters.NewRoleBindingLister(index()),
			rbaclisters.NewClusterRoleLister(roles), rbaclisters.NewClusterRoleBindingLister(bindings),
			&v1alpha1.ClusterServiceVersion{},
		).RuleSatisfied(account, metav1.NamespaceAll, wanted)
		testutil.Check(t, err)
		got := rbac.Covered(&csv.CSV{
			Permissions:        []csv.Permission{{ServiceAccount: "a", Rules: []rbacv1.PolicyRule{wanted}}},
			ClusterPermissions: []csv.Permission{{ServiceAccount: "a", Rules: held}},
		}, nil)
		testutil.Same(t, fmt.Sprint(held, " cover ", wanted), want, got)
		if want {
			covered++
		}
	}
	if covered < 300 {
		t.Errorf("only %d rules are covered, so the comparison shows little", covered)
	}
}
