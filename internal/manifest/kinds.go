package manifest

// Kind is a kind of object that OLM installs or creates.
type Kind struct {
	Group         string
	ClusterScoped bool
}

// Kinds holds them all by name.
var Kinds = map[string]Kind{
	"ConfigMap": {}, "Secret": {}, "Service": {}, "ServiceAccount": {},
	"Deployment":                     {Group: "apps"},
	"Role":                           {Group: "rbac.authorization.k8s.io"},
	"RoleBinding":                    {Group: "rbac.authorization.k8s.io"},
	"ClusterRole":                    {"rbac.authorization.k8s.io", true},
	"ClusterRoleBinding":             {"rbac.authorization.k8s.io", true},
	"APIService":                     {"apiregistration.k8s.io", true},
	"CustomResourceDefinition":       {"apiextensions.k8s.io", true},
	"MutatingWebhookConfiguration":   {"admissionregistration.k8s.io", true},
	"ValidatingWebhookConfiguration": {"admissionregistration.k8s.io", true},
	"ClusterServiceVersion":          {Group: "operators.coreos.com"},
	"OperatorCondition":              {Group: "operators.coreos.com"},
	"NetworkPolicy":                  {Group: "networking.k8s.io"},
	"PodDisruptionBudget":            {Group: "policy"},
	"PriorityClass":                  {"scheduling.k8s.io", true},
	"VerticalPodAutoscaler":          {Group: "autoscaling.k8s.io"},
	"PodMonitor":                     {Group: "monitoring.coreos.com"},
	"PrometheusRule":                 {Group: "monitoring.coreos.com"},
	"ServiceMonitor":                 {Group: "monitoring.coreos.com"},
	"ConsoleCLIDownload":             {"console.openshift.io", true},
	"ConsoleLink":                    {"console.openshift.io", true},
	"ConsolePlugin":                  {"console.openshift.io", true},
	"ConsoleQuickStart":              {"console.openshift.io", true},
	"ConsoleYAMLSample":              {"console.openshift.io", true},
}
