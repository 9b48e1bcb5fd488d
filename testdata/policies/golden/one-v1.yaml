---
# Adds to the objects that OLM v1 creates for the ClusterExtension "backup": labels app.kubernetes.io/component, team.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --install-mode=OwnNamespace --label=team=a --olm=v1 ../backup
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel-backup.v1
  labels: {olmlabel/policy: operator}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {olm.operatorframework.io/owner-kind: ClusterExtension, olm.operatorframework.io/owner-name: backup}}
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: ['*'], resources: [configmaps, secrets, serviceaccounts, services]}
    - {operations: [CREATE, UPDATE], apiGroups: [admissionregistration.k8s.io], apiVersions: ['*'], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}
    - {operations: [CREATE, UPDATE], apiGroups: [apiextensions.k8s.io], apiVersions: ['*'], resources: [customresourcedefinitions]}
    - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: ['*'], resources: [deployments]}
    - {operations: [CREATE, UPDATE], apiGroups: [autoscaling.k8s.io], apiVersions: ['*'], resources: [verticalpodautoscalers]}
    - {operations: [CREATE, UPDATE], apiGroups: [cert-manager.io], apiVersions: ['*'], resources: [certificates, issuers]}
    - {operations: [CREATE, UPDATE], apiGroups: [console.openshift.io], apiVersions: ['*'], resources: [consoleclidownloads, consolelinks, consoleplugins, consolequickstarts, consoleyamlsamples]}
    - {operations: [CREATE, UPDATE], apiGroups: [monitoring.coreos.com], apiVersions: ['*'], resources: [podmonitors, prometheusrules, servicemonitors]}
    - {operations: [CREATE, UPDATE], apiGroups: [networking.k8s.io], apiVersions: ['*'], resources: [networkpolicies]}
    - {operations: [CREATE, UPDATE], apiGroups: [policy], apiVersions: ['*'], resources: [poddisruptionbudgets]}
    - {operations: [CREATE, UPDATE], apiGroups: [rbac.authorization.k8s.io], apiVersions: ['*'], resources: [clusterrolebindings, clusterroles, rolebindings, roles]}
    - {operations: [CREATE, UPDATE], apiGroups: [scheduling.k8s.io], apiVersions: ['*'], resources: [priorityclasses]}
  variables:
  - name: labels
    expression: object.?metadata.?labels.orValue({})
  - name: recorded # the keys that this policy has added to the object before
    expression: (object.metadata.?managedFields.orValue([]).filter(m, m.?manager.orValue("") == "olmlabel-backup.v1" && m.?operation.orValue("") == "Apply").map(m, m.fieldsV1) + [dyn({})])[0]
  - name: key # the object's kind and name
    expression: 'object.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)'
  - name: ofEntry # whether OLM made it of an entry of the CSV's permissions
    expression: object.metadata.?name.orValue("").matches("-[0-9a-z]{39,44}$")
  - name: keys # what the object is looked up by, from the most specific
    expression: |-
      [variables.key] +
      (!variables.ofEntry ? [] :
       object.kind.endsWith("Binding") ? object.?subjects.orValue([]).map(s, object.kind + "@" + string(s.name)) :
       [object.kind + "#" + string(variables.labels[?"olm.permissions.hash"].orValue("")), object.kind + "#"]) +
      [string(object.kind)]
  - name: labelsRows
    expression: |-
      {"Role#": 0, "Role/backup.v1.0.0-back-28fz8ryyd9g1wnan5d4x5ywinutghdz9zepl95u7bb85": 0,
        "Role/backup.v1.0.0-back-32gn5o2ydcavtrsn8afhgzjjhpgtbflxkf4gg5thmpin": 1,
        "RoleBinding/backup.v1.0.0-back-28fz8ryyd9g1wnan5d4x5ywinutghdz9zepl95u7bb85": 0,
        "RoleBinding/backup.v1.0.0-back-32gn5o2ydcavtrsn8afhgzjjhpgtbflxkf4gg5thmpin": 1, "RoleBinding@backup-operator": 0,
        "RoleBinding@backup-worker": 1, "ServiceAccount/backup-worker": 1}
  - name: labelsSets
    expression: '[{"team": "a"}, {"app.kubernetes.io/component": "worker", "team": "a"}]'
  - name: wantedLabels # the labels that the object should have
    expression: variables.labelsSets[(variables.keys.filter(k, k in variables.labelsRows).map(k, variables.labelsRows[k]) + [0])[0]]
  - name: labelsManagers # who wrote each label that it has
    expression: |-
      variables.labels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ownLabels # the wanted labels that nobody else has written, and so are set
    expression: |-
      variables.wantedLabels.filter(k, !(k in variables.labels) || variables.labelsManagers[k].exists(m, m in ["olmlabel", "olmlabel-backup.v1"]) ||
        has(object.metadata.managedFields) && variables.labels[k] == variables.wantedLabels[k] && (variables.labelsManagers[k].size() == 0))
  - name: record # the keys that it has added after this write
    expression: '{?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))}))}'
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?labels.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.recorded == variables.record ? [] :
         object.metadata.?managedFields.orValue([])
           .transformList(i, m, m.?manager.orValue("") == "olmlabel-backup.v1" && m.?operation.orValue("") == "Apply", JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
         (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
         (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: {"manager": dyn("olmlabel-backup.v1"),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(variables.record)}}]))
  failurePolicy: Ignore
  matchConditions:
  - name: of-extension
    expression: object.metadata.?labels[?"olm.operatorframework.io/owner-name"].orValue("") == "backup"
  reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel-backup.v1
  labels: {olmlabel/policy: operator}
spec:
  policyName: olmlabel-backup.v1
