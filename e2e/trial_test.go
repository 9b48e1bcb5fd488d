package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// trial is one operator's life in one namespace, on both clusters.
type trial struct {
	t *testing.T
	// sides lists the clusters that take part.
	sides     []int
	namespace string
	// mode is spelled as for --install-mode.
	mode  string
	group operatorsv1.OperatorGroupSpec
	// owns picks the trial's objects from those of the tests beside it.
	owns func(*unstructured.Unstructured) bool
	// inline puts the objects in the catalog, and gives the bundles no image.
	inline bool
	// exempt, if set, picks the objects that requireEverywhere passes over.
	exempt func(key) bool

	releases []release
	csvs     []string
	probes   []probe
	// needless maps the current release's needless Roles to their accounts.
	needless map[string]string
}

// newTrial creates the namespaces. Every object of the operator must have name in its own name or
// its namespace's.
func newTrial(t *testing.T, name, namespace, mode string) *trial {
	t.Helper()
	return newTrialOn(t, name, namespace, mode, plain, expanded)
}

// newTrialOn is for a test that compares nothing, and so needs only one cluster.
func newTrialOn(t *testing.T, name, namespace, mode string, sides ...int) *trial {
	t.Helper()
	testutil.Check(t, startClusters())
	tr := &trial{t: t, sides: sides, namespace: namespace, mode: mode}
	tr.owns = func(u *unstructured.Unstructured) bool {
		return strings.Contains(u.GetNamespace()+" "+u.GetName(), name)
	}
	if _, targets, ok := strings.Cut(mode, "="); ok {
		tr.group.TargetNamespaces = strings.Split(targets, ",")
	} else if mode == "OwnNamespace" {
		tr.group.TargetNamespaces = []string{namespace}
	}
	tr.onBoth(func(_ int, c *cluster.Cluster) (err error) {
		for _, ns := range tr.namespaces() {
			err = errors.Join(err, c.CreateNamespace(t.Context(), ns))
		}
		return err
	})
	t.Cleanup(func() { tr.onBoth(tr.sweep) })
	return tr
}

func (tr *trial) namespaces() []string {
	return slices.Compact(append([]string{tr.namespace}, tr.group.TargetNamespaces...))
}

func (tr *trial) onBoth(step func(side int, c *cluster.Cluster) error) {
	tr.t.Helper()
	testutil.Check(tr.t, onBoth(func(side int) error {
		if !slices.Contains(tr.sides, side) {
			return nil
		}
		return step(side, started[side])
	}))
}

func (tr *trial) objects(side int) []*unstructured.Unstructured {
	if started[side] == nil { // a run with Kyverno has only one cluster
		return nil
	}
	return slices.DeleteFunc(started[side].Objects(), func(u *unstructured.Unstructured) bool {
		return !tr.owns(u) || isScaffolding(u)
	})
}

// subscribe offers the releases, oldest first.
func (tr *trial) subscribe(releases ...release) {
	tr.t.Helper()
	tr.releases = releases
	tr.onBoth(func(side int, c *cluster.Cluster) error {
		var dirs []string
		for _, r := range releases {
			dirs = append(dirs, r.dirs[side])
		}
		catalog, err := c.ServeCatalog(tr.t.Context(), dirs, tr.inline)
		if err != nil {
			return err
		}
		if side == tr.sides[0] {
			tr.csvs = catalog.CSVs
		}
		return c.Subscribe(tr.t.Context(), tr.namespace, tr.group, catalog)
	})
}

// install installs, or upgrades to, a release. Its rules join those that access is probed for.
func (tr *trial) install(i int) {
	tr.t.Helper()
	tr.onBoth(func(_ int, c *cluster.Cluster) error { return c.Install(tr.t.Context(), tr.namespace, tr.csvs[i]) })
	csvs, err := started[tr.sides[0]].CSVs(tr.t.Context(), tr.namespace)
	testutil.Check(tr.t, err)
	tr.probes = append(tr.probes, probesFor(&csvs[0], append(tr.namespaces(), "default"))...)
}

func (tr *trial) uninstall() {
	tr.t.Helper()
	tr.onBoth(func(_ int, c *cluster.Cluster) error { return c.Uninstall(tr.t.Context(), tr.namespace) })
}

// run takes each release in turn, then uninstalls, and compares the clusters after every step.
func (tr *trial) run(releases ...release) {
	tr.t.Helper()
	tr.subscribe(releases...)
	for i := range releases {
		tr.install(i)
		tr.requireOnlyPromisedLabels(i)
	}
	tr.uninstall()
	tr.requireSameLeftovers()
}

// sweep removes all that the trial made.
func (tr *trial) sweep(side int, c *cluster.Cluster) error {
	ctx := context.Background() // the test's own has ended
	errs := []error{c.Uninstall(ctx, tr.namespace)}
	for _, ns := range tr.namespaces() {
		errs = append(errs, c.Kube.CoreV1().Namespaces().Delete(ctx, ns, metav1.DeleteOptions{}))
	}
	return errors.Join(append(errs, cluster.Eventually(ctx, cluster.Patience, func() error {
		if *public { // the next bundle needs the same namespaces
			for _, ns := range tr.namespaces() {
				if _, err := c.Kube.CoreV1().Namespaces().Get(ctx, ns, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
					return fmt.Errorf("the namespace %s is still there", ns)
				}
			}
		}
		var left []error
		for _, u := range tr.objects(side) { // an InstallPlan that still retries can bring one back
			err := c.Client(u.GetAPIVersion(), u.GetKind(), u.GetNamespace()).Delete(ctx, u.GetName(), metav1.DeleteOptions{})
			left = append(left, err, fmt.Errorf("cannot delete %s", keyOf(u)))
		}
		return errors.Join(left...)
	}))...)
}
