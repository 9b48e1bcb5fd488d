package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// Each chain goes from plain to labelled, to other labels and rules, and back to plain. Then the operator is
// uninstalled, and a labelled release installed afresh.
func TestOLMv1(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]string{
		"xall": "AllNamespaces",
		"xown": "OwnNamespace",
		"xone": "SingleNamespace=xone-a",
	} {
		t.Run(strings.Split(mode, "=")[0], func(t *testing.T) {
			t.Parallel()
			tr := newExtensionTrial(t, name, mode, plain, expanded)
			version := func(version, verb string, flags ...string) release {
				return newRelease(t,
					wikiForV1(t, name, "1.0.0", version, "[get, create, update]", "[get, "+verb+"]", "[list]", "["+verb+"]"), flags...)
			}
			tr.offer(version("1.0.0", "create"), version("2.0.0", "patch", tr.flags("--label=only-in=2", "--pods")...),
				version("3.0.0", "delete", tr.flags()...), version("4.0.0", "delete"))
			for i := range tr.releases {
				tr.install(i)
				tr.requireOnlyPromisedLabels(i)
				tr.requireAttempts(i + 1)
			}
			tr.requireCleanUninstall()
			for range 2 {
				tr.install(1)
				tr.requireOnlyPromisedLabels(1)
				tr.requireAttempts(1)
				tr.requireCleanUninstall()
			}
		})
	}
}

// The shop has CRDs, and webhooks of every type. The wiki ships a Service and an account under OLM's names.
func TestOLMv1WithShippedObjects(t *testing.T) {
	t.Parallel()
	for name, tree := range map[string]testutil.Tree{
		"xshop": shopForV1(t, "xshop"),
		"xwiki": fixture(t, "wiki", "xwiki", "targetPort: webhook\n          webhookPath", withPort),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newExtensionTrial(t, name, "AllNamespaces", plain, expanded)
			tr.offer(newRelease(t, tree, tr.flags()...))
			tr.install(0)
			tr.requireOnlyPromisedLabels(0)
			tr.requireCleanUninstall()
		})
	}
}

// OLM v1 installs this bundle without complaint. The comparison must not pass it.
func TestBrokenMovedRoleIsCaught(t *testing.T) {
	t.Parallel()
	tr := newExtensionTrial(t, "xbad", "AllNamespaces", plain, expanded)
	r := newRelease(t, wikiForV1(t, "xbad"), tr.flags()...)
	tree := testutil.ReadTree(t, r.dirs[expanded])
	const role = "manifests/olmlabel_xbad-operator_4-clusterrole.yaml"
	tree[role] = strings.Replace(tree[role], "  - configmaps\n", "  - endpoints\n", 1)
	tree.Write(t, r.dirs[expanded])
	tr.offer(r)
	tr.install(0)
	access, _ := tr.accessDifferences()
	findings := fmt.Sprint(tr.settle(2*quiet, tr.differences(0)), access)
	for _, want := range []string{
		`ClusterRole xbad\S+ \(-plain and promised \+expanded\)`,
		`xbad-operator watch configmaps\./ in "": allowed is false`,
	} {
		if !regexp.MustCompile(want).MatchString(findings) {
			t.Errorf("no finding matches %q in:\n%s", want, findings)
		}
	}
}

// On OLM v0 such a bundle installs, and nothing owns what it ships.
func TestBundleForV1OnV0(t *testing.T) {
	t.Parallel()
	const name = "misled"
	tr := newTrialOn(t, name, name, "AllNamespaces", expanded)
	tr.subscribe(newRelease(t, wikiForV1(t, name), "--olm=v1", "--namespace="+name, teamLabel))
	tr.install(0)
	tr.uninstall()
	testutil.Check(t, tr.settle(catchUp, func(_, left snapshot) []string {
		count := map[string]int{}
		for k := range left {
			count[k.Kind]++
		}
		want := map[string]int{"ClusterRole": 7, "ClusterRoleBinding": 7, "RoleBinding": 1, "ServiceAccount": 3}
		if !maps.Equal(count, want) {
			return []string{fmt.Sprint("left after uninstall: ", count)}
		}
		return nil
	}))
}
