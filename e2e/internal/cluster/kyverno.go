package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// KyvernoReportsAccount is the user that Kyverno asks about, to tell whether a policy is ready.
const KyvernoReportsAccount = "system:serviceaccount:kyverno:reports"

// chartValues is the part of the values of Kyverno's chart that ends up in its ConfigMap.
type chartValues struct {
	Config struct {
		ResourceFilters []string
		Webhooks        json.RawMessage
	}
}

// startKyverno runs the admission controller with its chart's default filters, if there is one to run.
func (c *Cluster) startKyverno(ctx context.Context) error {
	if c.programs.Kyverno == "" {
		return nil
	}
	if err := c.prepareKyverno(ctx); err != nil {
		return err
	}
	port := freePort()
	return c.serve(ctx, "kyverno", "/usr/bin/env",
		"KYVERNO_NAMESPACE=kyverno", "KYVERNO_SERVICEACCOUNT_NAME=kyverno",
		"KYVERNO_DEPLOYMENT=kyverno", "KYVERNO_POD_NAME=kyverno",
		"INIT_CONFIG=kyverno", "METRICS_CONFIG=kyverno-metrics",
		filepath.Join(c.programs.Kyverno, "kyverno"),
		"--kubeconfig="+c.Kubeconfig(),
		"--serverIP=127.0.0.1:"+port, "--webhookServerHost=127.0.0.1", "--webhookServerPort="+port,
		"--caSecretName=kyverno-ca", "--tlsSecretName=kyverno-tls",
		"--reportsServiceAccountName="+KyvernoReportsAccount,
		"--disableMetrics=true", "--controllerRuntimeMetricsAddress=0")
}

// prepareKyverno creates what the controller reads when it starts.
func (c *Cluster) prepareKyverno(ctx context.Context) error {
	data, err := os.ReadFile(filepath.Join(c.programs.Kyverno, "values.yaml"))
	if err != nil {
		return err
	}
	var values chartValues
	if err := yaml.Unmarshal(data, &values); err != nil {
		return err
	}
	// The templates name the chart's own objects, which are not here.
	filters := slices.DeleteFunc(values.Config.ResourceFilters, func(f string) bool { return strings.Contains(f, "{{") })

	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %q}}`
	const config = `{apiVersion: v1, kind: ConfigMap, metadata: {name: kyverno, namespace: kyverno},
		data: {resourceFilters: %q, webhooks: %q}}`
	const reportsRole = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "kyverno:reports"},
		aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.kyverno.io/aggregate-to-reports-controller: "true"}}]}}`
	const reportsBinding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reports},
		roleRef: {kind: ClusterRole, name: "kyverno:reports"}, subjects: [{kind: User, name: %q}]}`
	errs := []error{c.CreateNamespace(ctx, "kyverno")}
	for _, manifest := range []string{
		fmt.Sprintf(role, "kyverno"),
		fmt.Sprintf(role, "kyverno:webhook"),
		fmt.Sprintf(config, strings.Join(filters, " "), values.Config.Webhooks),
		reportsRole,
		fmt.Sprintf(reportsBinding, KyvernoReportsAccount),
	} {
		_, err := c.create(ctx, "%s", manifest)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
