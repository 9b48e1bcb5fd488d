package manifest

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Kind is a kind of object that OLM installs or creates.
type Kind struct {
	Group         string
	ClusterScoped bool
	// Shippable is set if a bundle may hold it, by the list that opm and both OLMs share.
	Shippable bool
	// Large is set if an object of the kind can hold a megabyte or more.
	Large bool
	// IsWorking is set if OLM makes the kind only for its own work, so that no operator has one.
	IsWorking bool
}

// OperatorKinds returns, in order, the kinds that an operator may have. A config can name only those.
func OperatorKinds() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(Kinds)), func(kind string) bool { return Kinds[kind].IsWorking })
}

// Resource returns the name by which the API serves a kind. The guess is right for all that OLM installs.
func Resource(gvk schema.GroupVersionKind) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	return resource
}

// NeedsCRD reports whether a kind is unknown to a cluster without some add-on.
func (k Kind) NeedsCRD() bool {
	return slices.Contains([]string{"autoscaling.k8s.io", "console.openshift.io", "monitoring.coreos.com", CertManager},
		k.Group)
}

// CRDKind is the kind of a CRD.
const CRDKind = "CustomResourceDefinition"

// CertManager is the group of the kinds that only OLM v1 creates.
const CertManager = "cert-manager.io"

// Kinds holds every such kind by its name.
var Kinds = map[string]Kind{
	"ConfigMap":                      {Shippable: true, Large: true},
	"Secret":                         {Shippable: true, Large: true},
	"Service":                        {Shippable: true},
	"ServiceAccount":                 {Shippable: true},
	"Deployment":                     {Group: "apps", Large: true},
	"Role":                           {Group: "rbac.authorization.k8s.io", Shippable: true},
	"RoleBinding":                    {Group: "rbac.authorization.k8s.io", Shippable: true},
	"ClusterRole":                    {Group: "rbac.authorization.k8s.io", ClusterScoped: true, Shippable: true},
	"ClusterRoleBinding":             {Group: "rbac.authorization.k8s.io", ClusterScoped: true, Shippable: true},
	"APIService":                     {Group: "apiregistration.k8s.io", ClusterScoped: true},
	"MutatingWebhookConfiguration":   {Group: "admissionregistration.k8s.io", ClusterScoped: true},
	"ValidatingWebhookConfiguration": {Group: "admissionregistration.k8s.io", ClusterScoped: true},
	"ClusterServiceVersion":          {Group: "operators.coreos.com", Shippable: true, Large: true},
	"OperatorCondition":              {Group: "operators.coreos.com"},
	"Certificate":                    {Group: CertManager},
	"Issuer":                         {Group: CertManager},
	"NetworkPolicy":                  {Group: "networking.k8s.io", Shippable: true},
	"PodDisruptionBudget":            {Group: "policy", Shippable: true},
	"PriorityClass":                  {Group: "scheduling.k8s.io", ClusterScoped: true, Shippable: true},
	"VerticalPodAutoscaler":          {Group: "autoscaling.k8s.io", Shippable: true},
	"PodMonitor":                     {Group: "monitoring.coreos.com", Shippable: true},
	"PrometheusRule":                 {Group: "monitoring.coreos.com", Shippable: true},
	"ServiceMonitor":                 {Group: "monitoring.coreos.com", Shippable: true},
	"ConsoleCLIDownload":             {Group: "console.openshift.io", ClusterScoped: true, Shippable: true},
	"ConsoleLink":                    {Group: "console.openshift.io", ClusterScoped: true, Shippable: true},
	"ConsolePlugin":                  {Group: "console.openshift.io", ClusterScoped: true, Shippable: true},
	"ConsoleQuickStart":              {Group: "console.openshift.io", ClusterScoped: true, Shippable: true},
	"ConsoleYAMLSample":              {Group: "console.openshift.io", ClusterScoped: true, Shippable: true},

	"Pod":          {IsWorking: true},
	"Job":          {Group: "batch", IsWorking: true},
	"InstallPlan":  {Group: "operators.coreos.com", Large: true, IsWorking: true},
	"Subscription": {Group: "operators.coreos.com", IsWorking: true},
	"Operator":     {Group: "operators.coreos.com", ClusterScoped: true, IsWorking: true},

	"CustomResourceDefinition": {Group: "apiextensions.k8s.io", ClusterScoped: true, Shippable: true, Large: true},
}

// ShippableKinds returns the names of the kinds that a bundle may hold.
func ShippableKinds() sets.Set[string] {
	names := sets.New[string]()
	for name, kind := range Kinds {
		if kind.Shippable {
			names.Insert(name)
		}
	}
	return names
}

// SmallKinds returns the given kinds without those that can be large.
func SmallKinds(kinds []string) []string {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return Kinds[kind].Large })
}

// impliedAPIVersion is that of a manifest that names none. OLM v0 installs the core and RBAC kinds by their kind alone.
func impliedAPIVersion(kind string) string {
	if k, known := Kinds[kind]; known && (k.Group == "" || k.Group == rbacv1.GroupName) {
		return schema.GroupVersion{Group: k.Group, Version: "v1"}.String()
	}
	return ""
}
