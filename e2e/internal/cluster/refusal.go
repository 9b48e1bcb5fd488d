package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// lasting matches the reasons of a failure that no retry mends.
var lasting = regexp.MustCompile(`immutable|may not (change|be changed)|cannot change roleRef|risk of data loss|` +
	`error validating existing CRs|validating upgrade for CRD|not support|storedVersions|` +
	`CRD version not served|api-server resource not found|no matches for kind`)

// TryUpgrade approves a version, and returns why OLM v0 does not upgrade to it, or "" once it has.
func (c *Cluster) TryUpgrade(ctx context.Context, namespace, name string) (refusal string, err error) {
	approving, stop := context.WithCancel(ctx)
	done := make(chan error, 1)
	go func() { done <- c.Install(approving, namespace, name) }()
	defer stop()

	err = Eventually(ctx, Patience, func() error {
		select {
		case err := <-done:
			if err == nil {
				return nil
			}
		default:
		}
		messages, err := c.complaints(ctx, namespace, name)
		if i := slices.IndexFunc(messages, lasting.MatchString); i >= 0 {
			refusal = messages[i]
			return nil
		}
		return errors.Join(err, fmt.Errorf("neither upgraded nor refused: %q", messages))
	})
	return refusal, err
}

// complaints returns what a namespace's InstallPlans and CSVs have said of a failure, and what the CSV of a name lacks.
func (c *Cluster) complaints(ctx context.Context, namespace, name string) (messages []string, err error) {
	plans, err := c.OLM.OperatorsV1alpha1().InstallPlans(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, p := range plans.Items {
		messages = append(messages, p.Status.Message, p.Status.GetCondition(v1alpha1.InstallPlanInstalled).Message)
	}
	csvs, err := c.CSVs(ctx, namespace)
	for _, csv := range csvs {
		for _, requirement := range csv.Status.RequirementStatus {
			if csv.Name == name { // the running CSV may lose its version for a moment
				messages = append(messages, requirement.Message)
			}
		}
		for _, condition := range csv.Status.Conditions {
			if condition.Phase == v1alpha1.CSVPhaseFailed {
				messages = append(messages, condition.Message)
			}
		}
	}
	return messages, err
}

// TryExtension asks for a version, and returns why OLM v1 does not upgrade to it, or "" once it has.
func (c *Cluster) TryExtension(ctx context.Context, e Extension, version string) (refusal string, err error) {
	if err := c.askFor(ctx, e, version); err != nil {
		return "", err
	}
	err = Eventually(ctx, Patience, func() error {
		err := c.hasInstalled(ctx, e, version)
		if err != nil && lasting.MatchString(err.Error()) {
			refusal = err.Error()[lasting.FindStringIndex(err.Error())[0]:]
			return nil
		}
		return err
	})
	return refusal, err
}
