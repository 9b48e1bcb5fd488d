package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Patience is how long any one step of OLM's may take before it counts as hanging.
const Patience = 3 * time.Minute

// ErrForbidden means that an InstallPlan lacks a right. OLM keeps trying.
var ErrForbidden = errors.New("the InstallPlan is stuck")

// Subscribe subscribes an existing namespace to the catalog's oldest version, with manual approval.
func (c *Cluster) Subscribe(
	ctx context.Context, namespace string, group operatorsv1.OperatorGroupSpec, catalog *Catalog,
) error {
	opts := metav1.CreateOptions{}
	_, groupErr := c.OLM.OperatorsV1().OperatorGroups(namespace).Create(ctx, &operatorsv1.OperatorGroup{
		ObjectMeta: metav1.ObjectMeta{Name: "e2e"}, Spec: group,
	}, opts)
	if apierrors.IsAlreadyExists(groupErr) { // from another package
		groupErr = nil
	}
	meta := metav1.ObjectMeta{Name: catalog.Package}
	_, sourceErr := c.OLM.OperatorsV1alpha1().CatalogSources(namespace).Create(ctx, &v1alpha1.CatalogSource{
		ObjectMeta: meta, Spec: v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Address: catalog.Address},
	}, opts)
	_, err := c.OLM.OperatorsV1alpha1().Subscriptions(namespace).Create(ctx, &v1alpha1.Subscription{
		ObjectMeta: meta,
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: meta.Name, CatalogSourceNamespace: namespace, Package: catalog.Package,
			StartingCSV: catalog.CSVs[0], InstallPlanApproval: v1alpha1.ApprovalManual,
		},
	}, opts)
	return errors.Join(groupErr, sourceErr, err)
}

// Approve approves the InstallPlan for a CSV, and waits until it is complete or has failed.
func (c *Cluster) Approve(ctx context.Context, namespace, csv string, stopIfForbidden bool) error {
	plans := c.OLM.OperatorsV1alpha1().InstallPlans(namespace)
	var failed error
	nudged := time.Now()
	err := Eventually(ctx, Patience, func() error {
		list, err := plans.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(list.Items, func(p v1alpha1.InstallPlan) bool {
			return slices.Contains(p.Spec.ClusterServiceVersionNames, csv)
		})
		if i < 0 {
			subs, err := c.OLM.OperatorsV1alpha1().Subscriptions(namespace).List(ctx, metav1.ListOptions{})
			if err != nil || len(subs.Items) == 0 {
				return errors.Join(err, errors.New("there is no Subscription"))
			}
			sub := subs.Items[0]
			// OLM fails to resolve while two versions exist, and may not try again before its next resync.
			if time.Since(nudged) > 5*time.Second &&
				sub.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue {
				nudged = time.Now()
				patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"nudged": %q}}}`, nudged)
				_, err = c.OLM.OperatorsV1alpha1().Subscriptions(namespace).
					Patch(ctx, sub.Name, types.MergePatchType, patch, metav1.PatchOptions{})
			}
			return errors.Join(err, fmt.Errorf("no InstallPlan for %s; the Subscription says %v", csv, sub.Status.Conditions))
		}
		plan := list.Items[i]
		switch plan.Status.Phase {
		case v1alpha1.InstallPlanPhaseComplete:
			return nil
		case v1alpha1.InstallPlanPhaseFailed:
			failed = fmt.Errorf("the InstallPlan failed: %s", plan.Status.GetCondition(v1alpha1.InstallPlanInstalled).Message)
			return nil
		case v1alpha1.InstallPlanPhaseInstalling:
			if strings.Contains(plan.Status.Message, "is forbidden") && stopIfForbidden {
				failed = fmt.Errorf("%w: %s", ErrForbidden, plan.Status.Message)
				return nil
			}
		case v1alpha1.InstallPlanPhaseRequiresApproval:
			_, err = plans.Patch(ctx, plan.Name, types.MergePatchType,
				[]byte(`{"spec": {"approved": true}}`), metav1.PatchOptions{})
		}
		return errors.Join(err, fmt.Errorf("the InstallPlan for %s is %s: %s", csv, plan.Status.Phase, plan.Status.Message))
	})
	return errors.Join(err, failed)
}

// CSVs returns the CSVs that are installed in a namespace, without OLM's copies of others.
func (c *Cluster) CSVs(ctx context.Context, namespace string) ([]v1alpha1.ClusterServiceVersion, error) {
	list, err := c.OLM.OperatorsV1alpha1().ClusterServiceVersions(namespace).
		List(ctx, metav1.ListOptions{LabelSelector: "!" + v1alpha1.CopiedLabelKey})
	return list.Items, err
}

// Install approves a version, and waits until it has succeeded and any older one is gone.
func (c *Cluster) Install(ctx context.Context, namespace, csv string) error {
	if err := c.Approve(ctx, namespace, csv, false); err != nil {
		return err
	}
	return Eventually(ctx, Patience, func() error {
		all, err := c.CSVs(ctx, namespace)
		if err != nil {
			return err
		}
		if hasSucceededAlone(all, csv) {
			return c.PlansAreDone(namespace)
		}
		state := ""
		for _, have := range all {
			state += fmt.Sprintf("\n%s is %s: %s", have.Name, have.Status.Phase, have.Status.Message)
		}
		return fmt.Errorf("waiting for %s alone to succeed:%s", csv, state)
	})
}

// hasSucceededAlone reports whether a CSV has succeeded, and the one that it replaces is gone.
func hasSucceededAlone(all []v1alpha1.ClusterServiceVersion, name string) bool {
	byName := map[string]v1alpha1.ClusterServiceVersion{}
	for _, csv := range all {
		byName[csv.Name] = csv
	}
	_, hasOlder := byName[byName[name].Spec.Replaces]
	return byName[name].Status.Phase == v1alpha1.CSVPhaseSucceeded && !hasOlder
}

// Uninstall deletes the Subscription and the CSV, as OLM's documentation tells users to.
func (c *Cluster) Uninstall(ctx context.Context, namespace string) error {
	client := c.OLM.OperatorsV1alpha1()
	err := client.Subscriptions(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
	if err != nil {
		return err
	}
	return Eventually(ctx, Patience, func() error {
		all, err := c.CSVs(ctx, namespace)
		for _, csv := range all {
			err = errors.Join(err, fmt.Errorf("%s is still there", csv.Name))
			if csv.DeletionTimestamp == nil {
				err = errors.Join(err, client.ClusterServiceVersions(namespace).Delete(ctx, csv.Name, metav1.DeleteOptions{}))
			}
		}
		return err
	})
}

// PlansAreDone fails while OLM may still run an InstallPlan. It can run a finished one again from its cache, and would
// then bring back what an uninstall has just deleted. Only its log tells.
func (c *Cluster) PlansAreDone(namespace string) error {
	log, err := os.ReadFile(c.path("catalog.log"))
	phases := map[string]string{}
	for line := range strings.Lines(string(log)) {
		before, phase, ok := strings.Cut(line, " namespace="+namespace+" phase=")
		if ok && strings.Contains(before, " msg=syncing ") {
			_, plan, _ := strings.Cut(before, " ip=")
			phases[plan] = strings.TrimSpace(phase)
		}
	}
	if slices.Contains(slices.Collect(maps.Values(phases)), string(v1alpha1.InstallPlanPhaseInstalling)) {
		return errors.New("OLM is still running an InstallPlan")
	}
	return err
}
