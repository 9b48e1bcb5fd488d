package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// OfferedAfterSwitch moves a namespace's Subscription to a channel, and returns the CSV that OLM v0 then offers in
// place
// of the installed one. It returns "" if OLM offers none for a while.
func (c *Cluster) OfferedAfterSwitch(ctx context.Context, namespace, pkg, channel, installed string,
	wait time.Duration) (
	offered string, err error,
) {
	patch := fmt.Appendf(nil, `{"spec": {"channel": %q, "startingCSV": null}}`, channel)
	_, err = c.OLM.OperatorsV1alpha1().Subscriptions(namespace).Patch(ctx, pkg, types.MergePatchType, patch,
		metav1.PatchOptions{})
	if err != nil {
		return "", err
	}
	_ = Eventually(ctx, wait, func() error { // no offer is an answer too
		plans, listErr := c.OLM.OperatorsV1alpha1().InstallPlans(namespace).List(ctx, metav1.ListOptions{})
		err = listErr
		for _, p := range plans.Items {
			if p.Spec.ClusterServiceVersionNames[0] != installed {
				offered = p.Spec.ClusterServiceVersionNames[0]
				return nil
			}
		}
		return errors.New("nothing is offered")
	})
	return offered, err
}

// NextAfterUnpinning lets an extension take any version, and returns the first that OLM v1 then installs, or "".
func (c *Cluster) NextAfterUnpinning(ctx context.Context, name string) (version string, err error) {
	extensions := c.Client(v1API, "ClusterExtension", "")
	u, err := extensions.Patch(ctx, name, types.MergePatchType,
		[]byte(`{"spec": {"source": {"catalog": {"version": null}}}}`),
		metav1.PatchOptions{})
	if err != nil {
		return "", err
	}
	err = Eventually(ctx, Patience, func() error {
		now, err := extensions.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		status := olm.Decode[struct {
			Status struct{ Conditions []metav1.Condition }
		}](now).Status
		progress := meta.FindStatusCondition(status.Conditions, "Progressing")
		if progress == nil || progress.ObservedGeneration != u.GetGeneration() || progress.Reason != "Succeeded" {
			return fmt.Errorf("waiting for %s: %v", name, progress)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	// OLM may have gone on since. Helm's second release is the first step.
	secrets, err := c.Kube.CoreV1().Secrets("").List(ctx, metav1.ListOptions{LabelSelector: "version=2,name=" + name})
	for _, s := range secrets.Items {
		version = cmp.Or(version, s.Annotations[bundleVersionKey], s.Labels[bundleVersionKey])
	}
	return version, err
}

const bundleVersionKey = "olm.operatorframework.io/bundle-version"
