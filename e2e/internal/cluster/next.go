package cluster

import (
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
// place of the installed one. It returns "" if OLM offers none for a while.
func (c *Cluster) OfferedAfterSwitch(
	ctx context.Context, namespace, pkg, channel, installed string, wait time.Duration,
) (offered string, err error) {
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

// NextAfterUnpinning lets an extension take any version, and returns the one that OLM v1 has after its next pass.
// OLM may go on at once, so only a watch sees that version.
func (c *Cluster) NextAfterUnpinning(ctx context.Context, name string) (version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	extensions := c.Client(v1API, "ClusterExtension", "")
	const unpin = `{"spec": {"source": {"catalog": {"version": null}}}}`
	unpinned, err := extensions.Patch(ctx, name, types.MergePatchType, []byte(unpin), metav1.PatchOptions{})
	if err != nil {
		return "", err
	}
	changes, err := extensions.Watch(ctx,
		metav1.ListOptions{FieldSelector: "metadata.name=" + name, ResourceVersion: unpinned.GetResourceVersion()})
	if err != nil {
		return "", err
	}
	defer changes.Stop()
	var progress *metav1.Condition
	for change := range changes.ResultChan() {
		u, isObject := change.Object.(*olm.Live)
		if !isObject {
			return "", fmt.Errorf("watching %s: %v", name, change.Object)
		}
		status := olm.Decode[extension](u).Status
		progress = meta.FindStatusCondition(status.Conditions, "Progressing")
		if progress != nil && progress.ObservedGeneration == unpinned.GetGeneration() && progress.Reason == "Succeeded" {
			return status.Install.Bundle.Version, nil
		}
	}
	return "", fmt.Errorf("%s has not settled: %v", name, progress)
}

type extension struct {
	Status struct {
		Conditions []metav1.Condition
		Install    struct{ Bundle struct{ Version string } }
	}
}
