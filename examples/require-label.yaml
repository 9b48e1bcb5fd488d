# Denies objects that lack the label example.com/cost-centre. docs/admin/require.md says when to apply this.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: require-cost-centre
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values: [kube-system, kube-public, kube-node-lease, default, olm, olmv1-system]
    resourceRules:
    - operations: [CREATE, UPDATE]
      apiGroups: ["", admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io, apps, batch,
        networking.k8s.io, operators.coreos.com, rbac.authorization.k8s.io]
      apiVersions: ["*"]
      resources: [apiservices, clusterrolebindings, clusterroles, clusterserviceversions, configmaps,
        customresourcedefinitions, deployments, installplans, jobs, mutatingwebhookconfigurations, networkpolicies,
        operatorconditions, operators, pods, rolebindings, roles, secrets, serviceaccounts, services,
        validatingwebhookconfigurations]
  matchConditions:
  # Kubernetes makes these two in every namespace.
  - name: not-made-by-kubernetes
    expression: '!([object.kind, object.metadata.?name.orValue("")] in [["ServiceAccount", "default"], ["ConfigMap", "kube-root-ca.crt"]])'
  # An object from before the rule can still be changed, and deleted.
  - name: new-or-labelled
    expression: 'oldObject == null || oldObject.metadata.?labels[?"example.com/cost-centre"].hasValue()'
  validations:
  - expression: 'object.metadata.?labels[?"example.com/cost-centre"].hasValue()'
    message: the label example.com/cost-centre is required
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: require-cost-centre
spec:
  policyName: require-cost-centre
  validationActions: [Deny]
