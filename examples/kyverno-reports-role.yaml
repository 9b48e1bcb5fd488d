# Lets Kyverno's reports controller read every kind that olmlabel's policies match, all Secrets included.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kyverno:olmlabel-reports
  labels: {rbac.kyverno.io/aggregate-to-reports-controller: "true"}
rules:
- {verbs: [get, list, watch], apiGroups: [""], resources: [configmaps, pods, secrets, serviceaccounts, services]}
- {verbs: [get, list, watch], apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}
- {verbs: [get, list, watch], apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions]}
- {verbs: [get, list, watch], apiGroups: [apiregistration.k8s.io], resources: [apiservices]}
- {verbs: [get, list, watch], apiGroups: [apps], resources: [deployments]}
- {verbs: [get, list, watch], apiGroups: [autoscaling.k8s.io], resources: [verticalpodautoscalers]}
- {verbs: [get, list, watch], apiGroups: [batch], resources: [jobs]}
- {verbs: [get, list, watch], apiGroups: [cert-manager.io], resources: [certificates, issuers]}
- {verbs: [get, list, watch], apiGroups: [console.openshift.io], resources: [consoleclidownloads, consolelinks, consoleplugins, consolequickstarts, consoleyamlsamples]}
- {verbs: [get, list, watch], apiGroups: [monitoring.coreos.com], resources: [podmonitors, prometheusrules, servicemonitors]}
- {verbs: [get, list, watch], apiGroups: [networking.k8s.io], resources: [networkpolicies]}
- {verbs: [get, list, watch], apiGroups: [operators.coreos.com], resources: [clusterserviceversions, installplans, operatorconditions, operators, subscriptions]}
- {verbs: [get, list, watch], apiGroups: [policy], resources: [poddisruptionbudgets]}
- {verbs: [get, list, watch], apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings, clusterroles, rolebindings, roles]}
- {verbs: [get, list, watch], apiGroups: [scheduling.k8s.io], resources: [priorityclasses]}
