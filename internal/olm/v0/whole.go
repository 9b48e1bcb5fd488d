package v0

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/webhooks"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// Complete implements olm.Target.
func (Target) Complete(in olm.Install, csv *v1alpha1.ClusterServiceVersion, w *olm.Whole) {
	switch w.Purpose {
	case olm.CSV:
		w.Set(csv.Spec, "spec")
	case olm.Workload:
		w.Set(deploymentSpec(in, csv, w.Deployment), "spec")
		w.AddLabels(owner.Labels(in.CSV.Name, in.Namespace))
	case olm.Serving:
		completeServing(in, csv, w)
	case olm.Certificate:
		completeCertificate(in, w)
	case olm.Condition:
		completeCondition(in, w)
	case olm.APIRole:
		completeAPIRole(in, w)
	}
	if hook := olm.Converter(csv, w); hook != nil {
		w.SetConversion(hook, in.ShownNamespace(), hook.DomainName()+"-service")
	}
	if w.Purpose != olm.CSV && w.Kind != "OperatorCondition" {
		w.AddLabels(map[string]string{managedLabel: "true"})
	}
	// Only the cluster knows the CSV's uid.
	isOfCSV := func(r metav1.OwnerReference) bool { return r.UID == owner.UnknownUID }
	if slices.ContainsFunc(w.Content.GetOwnerReferences(), isOfCSV) {
		w.Content.SetOwnerReferences(nil)
	}
}

// deploymentSpec mirrors install/deployment.go and certresources.go.
func deploymentSpec(in olm.Install, csv *v1alpha1.ClusterServiceVersion, d *olm.Deployment) *appsv1.DeploymentSpec {
	spec := olm.DeploymentSpec(csv, d)
	spec.Template.Annotations = labels.Merge(labels.Merge(spec.Template.Annotations, csv.Annotations), labels.Set{
		operatorsv1.OperatorGroupNamespaceAnnotationKey: in.ShownNamespace(),
		operatorsv1.OperatorGroupTargetsAnnotationKey:   strings.Join(in.Watched(), ","),
	})
	pod := &spec.Template.Spec
	condition := corev1.EnvVar{Name: "OPERATOR_CONDITION_NAME", Value: csv.Name}
	for i, c := range pod.Containers {
		pod.Containers[i].Env = put(c.Env, condition, func(v corev1.EnvVar) bool { return v.Name == condition.Name })
	}
	alone := *in.CSV
	alone.Deployments = alone.Deployments[d.Position : d.Position+1]
	servers, _ := webhooks.Servers(&alone, in.Namespace) // Objects has the error
	for _, s := range servers {
		pod.ServiceAccountName = cmp.Or(pod.ServiceAccountName, "default")
		addCertVolumes(pod, s.Cert)
	}
	return spec
}

func addCertVolumes(pod *corev1.PodSpec, secret string) {
	for _, cert := range olm.CertVolumes(secret) {
		pod.Volumes = put(pod.Volumes, cert.Volume, func(v corev1.Volume) bool { return v.Name == cert.Name })
		isInTheWay := func(m corev1.VolumeMount) bool { return m.Name == cert.Name || m.MountPath == cert.Mount.MountPath }
		for i, c := range pod.Containers {
			if at := slices.IndexFunc(c.VolumeMounts, isInTheWay); at < 0 || c.VolumeMounts[at].Name != cert.Name {
				pod.Containers[i].VolumeMounts = put(c.VolumeMounts, cert.Mount, isInTheWay)
			}
		}
	}
}

// put replaces the first item that matches, or else appends.
func put[T any](list []T, item T, matches func(T) bool) []T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		list[i] = item
		return list
	}
	return append(list, item)
}

func bind(w *olm.Whole, role, namespace string, accounts ...string) {
	var subjects []rbacv1.Subject
	for _, name := range accounts {
		subjects = append(subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: namespace})
	}
	w.Set(subjects, "subjects")
	w.Set(rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: role}, "roleRef")
}

func grantOn(w *olm.Whole, group, resource string, names []string, verbs ...string) {
	rule := rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{group}, Resources: []string{resource},
		ResourceNames: names}
	w.Set([]rbacv1.PolicyRule{rule}, "rules")
}

func accountOf(d *olm.Deployment) string { return cmp.Or(d.ServiceAccount, "default") }

func completeServing(in olm.Install, csv *v1alpha1.ClusterServiceVersion, w *olm.Whole) {
	service := w.Deployment.Name + "-service"
	switch w.Kind {
	case "RoleBinding":
		bind(w, "extension-apiserver-authentication-reader", in.ShownNamespace(), accountOf(w.Deployment))
	case "APIService":
		for _, api := range csv.Spec.APIServiceDefinitions.Owned {
			if api.GetName() == w.Name {
				w.LacksCertificate = true
				w.AddLabels(w.Selector)
				w.Set(map[string]any{
					"group":                api.Group,
					"version":              api.Version,
					"groupPriorityMinimum": 2000,
					"versionPriority":      15,
					"service": admissionv1.ServiceReference{
						Namespace: in.ShownNamespace(), Name: service, Port: new(cmp.Or(api.ContainerPort, olm.DefaultPort)),
					},
				}, "spec")
			}
		}
	default:
		for _, hook := range csv.Spec.WebhookDefinitions {
			if hook.GenerateName+"-" == w.GenerateName {
				w.SetWebhook(hook, in, hook.DomainName()+"-service")
				w.AddLabels(w.Selector)
			}
		}
	}
}

func completeCertificate(in olm.Install, w *olm.Whole) {
	switch w.Kind {
	case "Secret":
		w.LacksCertificate = true
		w.Set(corev1.SecretTypeTLS, "type")
		w.Set(map[string]string{corev1.TLSCertKey: "", corev1.TLSPrivateKeyKey: "", "olmCAKey": ""}, "data")
	case "Role":
		grantOn(w, "", "secrets", []string{w.Name}, "get")
	default:
		bind(w, w.Name, in.ShownNamespace(), accountOf(w.Deployment))
	}
}

func completeCondition(in olm.Install, w *olm.Whole) {
	var accounts, deployments []string
	for _, e := range olm.Entries(in.CSV, olm.ClusterPermissions, olm.Permissions) {
		accounts = append(accounts, e.ServiceAccount)
	}
	if len(accounts) == 0 {
		accounts = []string{"default"}
	}
	for _, d := range in.CSV.Deployments {
		deployments = append(deployments, d.Name)
	}
	switch w.Kind {
	case "Role":
		grantOn(w, v1alpha1.GroupName, "operatorconditions", []string{w.Name}, "get", "update", "patch")
	case "RoleBinding":
		bind(w, w.Name, "", accounts...)
	default:
		w.Set(accounts, "spec", "serviceAccounts")
		w.Set(deployments, "spec", "deployments")
	}
}

var verbsOfAPIRole = map[string][]string{
	"admin": {"*"},
	"edit":  {"create", "update", "patch", "delete"},
	"view":  {"get", "list", "watch"},
}

func completeAPIRole(in olm.Install, w *olm.Whole) {
	suffix := w.Name[strings.LastIndex(w.Name, "-")+1:]
	resource, group, _ := strings.Cut(w.API, ".")
	for _, api := range in.CSV.APIServices {
		if strings.HasPrefix(w.Name, api.Name+"-"+api.Version+"-") && w.API == api.Version+"."+api.Group {
			resource = api.Name
		}
	}
	grantOn(w, group, resource, nil, verbsOfAPIRole[suffix]...)
	if suffix == "crdview" {
		grantOn(w, apiextv1.GroupName, "customresourcedefinitions", []string{w.API}, "get")
	}
	w.AddLabels(map[string]string{rbacv1.GroupName + "/aggregate-to-" + strings.TrimPrefix(suffix, "crd"): "true"})
}
