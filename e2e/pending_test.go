package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// The second release needs a newer Kubernetes, so its CSV stays Pending. It also moves the webhook to another port.
func TestUpgradeThatStaysPending(t *testing.T) {
	t.Parallel()
	const name = "stuck"
	ctx := t.Context()
	flags := []string{teamLabel, "--namespace=" + name}
	tr := newTrial(t, name, name, "AllNamespaces")
	first := newRelease(t, shopFixture(t, name), flags...)
	second := newRelease(t,
		shopFixture(t, name, "1.0.0", "2.0.0", "1.28.0", "9.0.0", "targetPort: 9443", "targetPort: 7443"), flags...)
	stdout, _, code := tryProgram(t, *olmlabel, "check", "--previous", first.dirs[expanded], second.dirs[expanded])
	if code != 1 {
		t.Errorf("check lets the release pass:\n%s", stdout)
	}
	tr.subscribe(first, second)
	tr.install(0)
	tr.onBoth(func(_ int, c *cluster.Cluster) error { return c.Approve(ctx, name, tr.csvs[1], false) })

	service := key{"Service", name, name + "-manager-service"}
	delegator := key{"ClusterRoleBinding", "", name + "-manager-service-system:auth-delegator"}
	require := func(what string, holds func(plain, expanded snapshot) bool) {
		t.Helper()
		testutil.Check(t, tr.settle(catchUp, func(plain, expanded snapshot) []string {
			if holds(plain, expanded) {
				return nil
			}
			return []string{fmt.Sprintf("want %s, got %v and %v", what, plain[service], expanded[service])}
		}))
	}
	require("the new port with the stand-in alone", func(plain, expanded snapshot) bool {
		return strings.Contains(plain[service].Body, "9443") && strings.Contains(expanded[service].Body, "7443")
	})

	// The recovery in docs/reference/limits.md.
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		client := c.OLM.OperatorsV1alpha1()
		return errors.Join(client.Subscriptions(name).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}),
			client.ClusterServiceVersions(name).Delete(ctx, tr.csvs[1], metav1.DeleteOptions{}))
	})
	require("the stand-ins alone to go with the new CSV", func(plain, expanded snapshot) bool {
		return plain[service].Body != "" &&
			plain[delegator].Body != "" &&
			expanded[service].Body == "" &&
			expanded[delegator].Body == ""
	})
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		csvs := c.OLM.OperatorsV1alpha1().ClusterServiceVersions(name)
		_, err := csvs.Patch(ctx, tr.csvs[0], types.MergePatchType, []byte(`{"status":{"phase":"Pending"}}`),
			metav1.PatchOptions{}, "status")
		if err != nil {
			return err
		}
		return cluster.Eventually(ctx, catchUp, func() error {
			csv, err := csvs.Get(ctx, tr.csvs[0], metav1.GetOptions{})
			if err == nil && csv.Status.Phase != v1alpha1.CSVPhaseSucceeded {
				err = fmt.Errorf("the old CSV is %s: %s", csv.Status.Phase, csv.Status.Message)
			}
			return err
		})
	})
	require("the Service and the binding back", func(plain, expanded snapshot) bool {
		return expanded[service].Body == plain[service].Body && expanded[delegator].Body == plain[delegator].Body
	})
	tr.requireSameAccess()
}

func TestWithoutTheServiceAStuckUpgradeLosesNothing(t *testing.T) {
	t.Parallel()
	const name = "spared"
	ctx := t.Context()
	flags := []string{teamLabel, "--namespace=" + name, "--skip-kind=Service"}
	tr := newTrial(t, name, name, "AllNamespaces")
	tr.subscribe(newRelease(t, shopFixture(t, name), flags...),
		newRelease(t, shopFixture(t, name, "1.0.0", "2.0.0", "1.28.0", "9.0.0"), flags...))
	tr.install(0)
	tr.requireOnlyPromisedLabels(0)
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		err := c.Approve(ctx, name, tr.csvs[1], false)
		return errors.Join(err, cluster.Eventually(ctx, catchUp, func() error { return c.PlansAreDone(name) }))
	})
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		client := c.OLM.OperatorsV1alpha1()
		return errors.Join(client.Subscriptions(name).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}),
			client.ClusterServiceVersions(name).Delete(ctx, tr.csvs[1], metav1.DeleteOptions{}))
	})
	testutil.Check(t, tr.settle(catchUp, func(_, expanded snapshot) (lacking []string) {
		if expanded[key{"ClusterServiceVersion", name, tr.csvs[1]}].Body != "" {
			return []string{"the stuck CSV is still there"}
		}
		for _, k := range []key{
			{"Service", name, name + "-manager-service"},
			{"ClusterRoleBinding", "", name + "-manager-service-system:auth-delegator"},
		} {
			if expanded[k].Body == "" {
				lacking = append(lacking, k.String()+" is gone")
			}
		}
		return lacking
	}))
}
