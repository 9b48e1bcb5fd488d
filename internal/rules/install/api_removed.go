package install

import (
	extensionsv1beta1 "k8s.io/api/extensions/v1beta1"
	policyv1beta1 "k8s.io/api/policy/v1beta1"
	rbacv1beta1 "k8s.io/api/rbac/v1beta1"
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	apiextv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// APIRemoved keeps every OLM from installing.
var APIRemoved = rule.ForBundle(rule.Doc{
	Name:     "api-removed",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds: "A manifest has an API version that Kubernetes has removed. It is a warning if the bundle also admits " +
		"clusters that still serve the version, and a note if its OpenShift range admits no others.",
	Why: "The install fails on every cluster that does not serve the version.",
	Fix: "Move the manifest to the current API version.",
	Example: example.Of(example.Manifest("{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: " +
		"lamp}}")),
}, checkRemovedAPIs)

// lifecycle is what Kubernetes generates for each beta type.
type lifecycle interface {
	APILifecycleRemoved() (major, minor int)
}

// betaTypes holds the beta versions of the kinds that a bundle may ship, by API version and kind.
var betaTypes = map[[2]string]lifecycle{
	{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"}: &apiextv1beta1.CustomResourceDefinition{},
	{"extensions/v1beta1", "NetworkPolicy"}:                      &extensionsv1beta1.NetworkPolicy{},
	{"policy/v1beta1", "PodDisruptionBudget"}:                    &policyv1beta1.PodDisruptionBudget{},
	{"rbac.authorization.k8s.io/v1beta1", "ClusterRole"}:         &rbacv1beta1.ClusterRole{},
	{"rbac.authorization.k8s.io/v1beta1", "ClusterRoleBinding"}:  &rbacv1beta1.ClusterRoleBinding{},
	{"rbac.authorization.k8s.io/v1beta1", "Role"}:                &rbacv1beta1.Role{},
	{"rbac.authorization.k8s.io/v1beta1", "RoleBinding"}:         &rbacv1beta1.RoleBinding{},
	{"scheduling.k8s.io/v1beta1", "PriorityClass"}:               &schedulingv1beta1.PriorityClass{},
}

func checkRemovedAPIs(b *history.Bundle, report rule.Report) {
	oldest, statedBy := oldestKubernetes(b)
	for _, m := range b.Current.All {
		beta := betaTypes[[2]string{m.APIVersion, m.ID.Kind}]
		if beta == nil {
			continue
		}
		_, removed := beta.APILifecycleRemoved()
		fix := "move it to " + manifest.Kinds[m.ID.Kind].Group + "/v1"
		if oldest >= removed {
			report.Addf(m.Pos("apiVersion"), fix,
				"%s is %s, which Kubernetes 1.%d removed, and %s admits no earlier cluster", m.ID, m.APIVersion, removed, statedBy)
			continue
		}
		f := report.At(m.Pos("apiVersion"), fix,
			"%s is %s, so the bundle installs on Kubernetes 1.%d at the latest", m.ID, m.APIVersion, removed-1).AsNote()
		if offered, _ := offeredOn(b); openshift.Kubernetes(offered.Newest) >= removed {
			f.Fix += ", or end " + openshift.Key + " before that version"
			f = f.As(finding.Warning)
		}
		report.Add(f)
	}
}

// oldestKubernetes returns the lowest minor version that the bundle admits, and what says so. It is 0 if nothing does.
func oldestKubernetes(b *history.Bundle) (minor int, statedBy string) {
	offered, isStated := offeredOn(b)
	if isStated && openshift.Kubernetes(offered.Oldest) > minKubeVersion(b) {
		return openshift.Kubernetes(offered.Oldest), openshift.Key
	}
	return minKubeVersion(b), "minKubeVersion"
}
