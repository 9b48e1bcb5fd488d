package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// The wiki bundle has a shipped Service and account under OLM's names, the default account, two entries
// for one account, two identical entries, and empty rules.
func TestInstallModes(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]string{
		"mall":  "AllNamespaces",
		"mown":  "OwnNamespace",
		"mone":  "SingleNamespace=mone-a",
		"mmany": "MultiNamespace=mmany-a,mmany-b",
	} {
		t.Run(strings.Split(mode, "=")[0], func(t *testing.T) {
			t.Parallel()
			newTrial(t, name, name, mode).run(newRelease(t, fixture(t, "wiki", name), teamLabel, "--namespace="+name, "--pods"))
		})
	}
}

func TestAnyNamespace(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		fixture, name string
		modes         []string
	}{
		{"backup", "anyown", []string{"OwnNamespace", "OwnNamespace"}},
		{"wiki", "anyall", []string{"AllNamespaces", "SingleNamespace=anyall-a"}},
	} {
		t.Run(tt.fixture, func(t *testing.T) {
			t.Parallel()
			output := newRelease(t, fixture(t, tt.fixture, tt.name), teamLabel, "--any-namespace")
			for i, mode := range tt.modes {
				namespace := fmt.Sprint(tt.name, "-", i)
				t.Run(namespace, func(t *testing.T) { newTrial(t, tt.name, namespace, mode).run(output) })
			}
		})
	}
}

func TestEditOnly(t *testing.T) {
	t.Parallel()
	newTrial(t, "edits", "edits", "OwnNamespace").run(newRelease(t, fixture(t, "wiki", "edits"), teamLabel, "--edit-only"))
}

// shopFixture also renames the APIService's resource, which names three ClusterRoles.
func shopFixture(t *testing.T, name string, replacements ...string) testutil.Tree {
	t.Helper()
	return fixture(t, "shop", name, append(replacements, "name: sales", "name: shopsales")...)
}

func TestWebhooksAndAPIServiceAreReached(t *testing.T) {
	t.Parallel()
	const name = "hooks"
	tr := newTrial(t, name, name, "AllNamespaces")
	tr.subscribe(newRelease(t, shopFixture(t, name), teamLabel, "--namespace="+name))
	tr.install(0)
	tr.requireOnlyPromisedLabels(0)

	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		// The older version, so that the conversion webhook is needed too.
		cart := &unstructured.Unstructured{}
		cart.SetAPIVersion(name + ".example.com/v1beta1")
		cart.SetKind("Cart")
		cart.SetName("mine")
		_, err := c.Client(cart.GetAPIVersion(), cart.GetKind(), name).
			Create(t.Context(), cart, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		for path, deployment := range map[string]string{
			"/default":  "manager",
			"/validate": "manager",
			"/convert":  "manager",
			"/apis/reports." + name + ".example.com/v1": "reports",
		} {
			if err == nil && !c.Called(name, name+"-"+deployment+"-service", path) {
				err = fmt.Errorf("the API server never called %s", path)
			}
		}
		return err
	})
	tr.uninstall()
	tr.requireSameLeftovers()
}
