---
# Adds to the objects that OLM v0 creates for any operator: labels team.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true --label=team=a
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v0
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: ['*'], resources: [configmaps, secrets, serviceaccounts, services]}
    - {operations: [CREATE, UPDATE], apiGroups: [admissionregistration.k8s.io], apiVersions: ['*'], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}
    - {operations: [CREATE, UPDATE], apiGroups: [apiextensions.k8s.io], apiVersions: ['*'], resources: [customresourcedefinitions]}
    - {operations: [CREATE, UPDATE], apiGroups: [apiregistration.k8s.io], apiVersions: ['*'], resources: [apiservices]}
    - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: ['*'], resources: [deployments]}
    - {operations: [CREATE, UPDATE], apiGroups: [autoscaling.k8s.io], apiVersions: ['*'], resources: [verticalpodautoscalers]}
    - {operations: [CREATE, UPDATE], apiGroups: [console.openshift.io], apiVersions: ['*'], resources: [consoleclidownloads, consolelinks, consoleplugins, consolequickstarts, consoleyamlsamples]}
    - {operations: [CREATE, UPDATE], apiGroups: [monitoring.coreos.com], apiVersions: ['*'], resources: [podmonitors, prometheusrules, servicemonitors]}
    - {operations: [CREATE, UPDATE], apiGroups: [networking.k8s.io], apiVersions: ['*'], resources: [networkpolicies]}
    - {operations: [CREATE, UPDATE], apiGroups: [operators.coreos.com], apiVersions: ['*'], resources: [clusterserviceversions, operatorconditions]}
    - {operations: [CREATE, UPDATE], apiGroups: [policy], apiVersions: ['*'], resources: [poddisruptionbudgets]}
    - {operations: [CREATE, UPDATE], apiGroups: [rbac.authorization.k8s.io], apiVersions: ['*'], resources: [clusterrolebindings, clusterroles, rolebindings, roles]}
    - {operations: [CREATE, UPDATE], apiGroups: [scheduling.k8s.io], apiVersions: ['*'], resources: [priorityclasses]}
  variables:
  - name: labels
    expression: object.?metadata.?labels.orValue({})
  - name: recorded # the keys that this policy has added to the object before
    expression: (object.metadata.?managedFields.orValue([]).filter(m, m.?manager.orValue("") == "olmlabel" && m.?operation.orValue("") == "Apply").map(m, m.fieldsV1) + [dyn({})])[0]
  - name: wantedLabels # the labels that the object should have
    expression: '{"team": "a"}'
  - name: labelsManagers # who wrote each label that it has
    expression: |-
      variables.labels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ownLabels # the wanted labels that nobody else has written, and so are set
    expression: |-
      variables.wantedLabels.filter(k, !(k in variables.labels) || "olmlabel" in variables.labelsManagers[k] && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-")) ||
        has(object.metadata.managedFields) && variables.labels[k] == variables.wantedLabels[k] && (variables.labelsManagers[k].all(m, m == "olm" && "olm.permissions.hash" in variables.labels)))
  - name: annotations
    expression: object.?metadata.?annotations.orValue({})
  - name: annotationsManagers # who wrote each annotation that it has
    expression: |-
      variables.annotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: podLabels
    expression: object.?spec.?template.?metadata.?labels.orValue({})
  - name: podLabelsManagers
    expression: |-
      variables.podLabels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: podAnnotations
    expression: object.?spec.?template.?metadata.?annotations.orValue({})
  - name: podAnnotationsManagers
    expression: |-
      variables.podAnnotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: record # the keys that it has added after this write
    expression: '{?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))}))}'
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.annotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?labels.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.podLabelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.podAnnotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.recorded == variables.record && (variables.record.size() == 0 || object.metadata.managedFields[0].?manager.orValue("") == "olmlabel") ? [] :
         object.metadata.?managedFields.orValue([])
           .transformList(i, m, m.?manager.orValue("") == "olmlabel" && m.?operation.orValue("") == "Apply", JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
         (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
         (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: {"manager": dyn("olmlabel"),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(variables.record)}}]))
  failurePolicy: Ignore
  matchConditions:
  - name: written-by-olm
    expression: |-
      object.kind == "OperatorCondition" || object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
      !(object.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)
  - name: for-an-operator
    expression: |-
      !(object.metadata.?labels[?"olm.owner.kind"].orValue("") == "OperatorGroup" ||
      object.metadata.?labels[?"olm.catalogSource"].hasValue() ||
      object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["CatalogSource", "ConfigMap", "OperatorGroup"]))
  reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0
  matchResources:
    objectSelector: {matchLabels: {olm.managed: "true"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.unmarked
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0
  matchResources:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: [operators.coreos.com], apiVersions: ['*'], resources: [operatorconditions]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v0.own
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: ['*'], resources: [configmaps, pods, serviceaccounts, services]}
    - {operations: [CREATE, UPDATE], apiGroups: [batch], apiVersions: ['*'], resources: [jobs]}
    - {operations: [CREATE, UPDATE], apiGroups: [networking.k8s.io], apiVersions: ['*'], resources: [networkpolicies]}
    - {operations: [CREATE, UPDATE], apiGroups: [operators.coreos.com], apiVersions: ['*'], resources: [installplans, operators, subscriptions]}
    - {operations: [CREATE, UPDATE], apiGroups: [rbac.authorization.k8s.io], apiVersions: ['*'], resources: [clusterroles, rolebindings, roles]}
  variables:
  - name: labels
    expression: object.?metadata.?labels.orValue({})
  - name: recorded # the keys that this policy has added to the object before
    expression: (object.metadata.?managedFields.orValue([]).filter(m, m.?manager.orValue("") == "olmlabel" && m.?operation.orValue("") == "Apply").map(m, m.fieldsV1) + [dyn({})])[0]
  - name: wantedLabels # the labels that the object should have
    expression: '{"team": "a"}'
  - name: labelsManagers # who wrote each label that it has
    expression: |-
      variables.labels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ownLabels # the wanted labels that nobody else has written, and so are set
    expression: |-
      variables.wantedLabels.filter(k, !(k in variables.labels) || "olmlabel" in variables.labelsManagers[k] && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-")) ||
        has(object.metadata.managedFields) && variables.labels[k] == variables.wantedLabels[k] && (variables.labelsManagers[k].all(m, m == "olm" && "olm.permissions.hash" in variables.labels)))
  - name: annotations
    expression: object.?metadata.?annotations.orValue({})
  - name: annotationsManagers # who wrote each annotation that it has
    expression: |-
      variables.annotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: record # the keys that it has added after this write
    expression: '{?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))}))}'
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.annotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.recorded == variables.record && (variables.record.size() == 0 || object.metadata.managedFields[0].?manager.orValue("") == "olmlabel") ? [] :
         object.metadata.?managedFields.orValue([])
           .transformList(i, m, m.?manager.orValue("") == "olmlabel" && m.?operation.orValue("") == "Apply", JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
         (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
         (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: {"manager": dyn("olmlabel"),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(variables.record)}}]))
  failurePolicy: Ignore
  matchConditions:
  - name: olms-own
    expression: |-
      object.kind in ["InstallPlan", "Operator"] ||
      object.metadata.?labels[?"olm.managed"].orValue("") == "true" && (object.kind == "Subscription" ||
      object.metadata.?labels[?"operatorframework.io/bundle-unpack-ref"].hasValue() ||
      object.metadata.?labels[?"olm.owner.kind"].orValue("") == "OperatorGroup" ||
      object.metadata.?labels[?"olm.catalogSource"].hasValue() ||
      object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["CatalogSource", "ConfigMap", "OperatorGroup"]))
  reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.own
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.own
  matchResources:
    objectSelector: {matchLabels: {olm.managed: "true"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.own.unmarked
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.own
  matchResources:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: [operators.coreos.com], apiVersions: ['*'], resources: [installplans, operators]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v0.plans
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
    resourceRules:
    - {operations: [CREATE], apiGroups: [none.invalid], apiVersions: [v1], resources: [none]}
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "test", path: "/kind", value: object.kind}]'}
  failurePolicy: Ignore
  reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v0.installplans
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
    resourceRules:
    - {operations: [CREATE], apiGroups: [none.invalid], apiVersions: [v1], resources: [none]}
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "test", path: "/kind", value: object.kind}]'}
  failurePolicy: Ignore
  reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v0.operators
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
    resourceRules:
    - {operations: [CREATE], apiGroups: [none.invalid], apiVersions: [v1], resources: [none]}
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "test", path: "/kind", value: object.kind}]'}
  failurePolicy: Ignore
  reinvocationPolicy: Never
---
# Adds to the objects that OLM v1 creates for any operator: labels team.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true --label=team=a
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v1
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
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
    expression: (object.metadata.?managedFields.orValue([]).filter(m, m.?manager.orValue("") == "olmlabel" && m.?operation.orValue("") == "Apply").map(m, m.fieldsV1) + [dyn({})])[0]
  - name: wantedLabels # the labels that the object should have
    expression: '{"team": "a"}'
  - name: labelsManagers # who wrote each label that it has
    expression: |-
      variables.labels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ownLabels # the wanted labels that nobody else has written, and so are set
    expression: |-
      variables.wantedLabels.filter(k, !(k in variables.labels) || "olmlabel" in variables.labelsManagers[k] && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-")) ||
        has(object.metadata.managedFields) && variables.labels[k] == variables.wantedLabels[k] && (variables.labelsManagers[k].size() == 0))
  - name: annotations
    expression: object.?metadata.?annotations.orValue({})
  - name: annotationsManagers # who wrote each annotation that it has
    expression: |-
      variables.annotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: podLabels
    expression: object.?spec.?template.?metadata.?labels.orValue({})
  - name: podLabelsManagers
    expression: |-
      variables.podLabels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: podAnnotations
    expression: object.?spec.?template.?metadata.?annotations.orValue({})
  - name: podAnnotationsManagers
    expression: |-
      variables.podAnnotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: record # the keys that it has added after this write
    expression: '{?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))}))}'
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.annotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?labels.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.podLabelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.podAnnotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.recorded == variables.record && (variables.record.size() == 0 || object.metadata.managedFields[0].?manager.orValue("") == "olmlabel") ? [] :
         object.metadata.?managedFields.orValue([])
           .transformList(i, m, m.?manager.orValue("") == "olmlabel" && m.?operation.orValue("") == "Apply", JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
         (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
         (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: {"manager": dyn("olmlabel"),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(variables.record)}}]))
  failurePolicy: Ignore
  matchConditions:
  - name: of-an-extension
    expression: object.metadata.?labels[?"olm.operatorframework.io/owner-kind"].orValue("") == "ClusterExtension"
  - name: for-an-operator
    expression: '!(object.kind == "Secret" && object.?type.orValue("").matches("^(operatorframework.io|helm.sh)/"))'
  reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v1
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v1
  matchResources:
    objectSelector: {matchLabels: {olm.operatorframework.io/owner-kind: ClusterExtension}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v1.clusterextensions
  labels: {olmlabel/policy: all}
spec:
  matchConstraints:
    resourceRules:
    - {operations: [CREATE], apiGroups: [none.invalid], apiVersions: [v1], resources: [none]}
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "test", path: "/kind", value: object.kind}]'}
  failurePolicy: Ignore
  reinvocationPolicy: Never
