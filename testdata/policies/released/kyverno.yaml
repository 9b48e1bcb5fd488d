---
# Adds to the objects that OLM v0 creates for any operator: labels example.com/cost-centre.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true --config=examples/cluster.yaml --engine=kyverno
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kyverno:olmlabel.all.v0
  labels: {olmlabel/policy: all, rbac.kyverno.io/aggregate-to-admission-controller: "true"}
rules:
- {verbs: [list], apiGroups: [operators.coreos.com], resources: [installplans]}
- {verbs: [list], apiGroups: [operators.coreos.com], resources: [operators]}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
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
  - name: readsAuth
    expression: |-
      object.kind == "RoleBinding" && object.metadata.?namespace.orValue("") == "kube-system" &&
      object.metadata.name.endsWith("-auth-reader") && object.?subjects[?0].?namespace.hasValue()
  - name: home # the install namespace, if the object itself says
    expression: |-
      "olm.copiedFrom" in variables.labels ? string(variables.labels["olm.copiedFrom"]) :
      "olm.owner.namespace" in variables.labels ? string(variables.labels["olm.owner.namespace"]) :
      variables.readsAuth ? string(object.subjects[0].namespace) : string(object.metadata.?namespace.orValue(""))
  - name: owners # the CSVs that the object names as its owners
    expression: |-
      object.kind == "ClusterServiceVersion" ? [string(object.metadata.name)] :
      object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
        .transformList(k, v, k.startsWith("operatorframework.io/installed-alongside-"), string(v.split("/")[1])) :
      ("olm.owner" in variables.labels &&
       variables.labels[?"olm.owner.kind"].orValue("ClusterServiceVersion") == "ClusterServiceVersion" ?
        [string(variables.labels["olm.owner"])] : []) +
      object.metadata.?ownerReferences.orValue([])
        .filter(r, r.kind in ["ClusterServiceVersion", "OperatorCondition"]).map(r, string(r.name))
  - name: clues # what must be listed for the object to be an operator's
    expression: |-
      object.kind != "CustomResourceDefinition" && variables.owners.size() > 0 ?
        variables.owners.map(name, "clusterserviceversion/" + name) :
      variables.readsAuth ? ["serviceaccount/" + string(object.subjects[0].name)] :
      [string(object.kind).lowerAscii() + "/" + string(object.metadata.?name.orValue(""))] +
        object.metadata.?ownerReferences.orValue([]).map(r, string(r.kind).lowerAscii() + "/" + string(r.name))
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: found # the operators that the object is of, as namespace/package
    expression: |-
      (variables.onRecord.size() > 0 ? [] :
      dyn(resource.List("operators.coreos.com/v1alpha1", "installplans", variables.home)).items.map(source, !source.spec.?approved.orValue(false) ||
      !(variables.home in ["", string(source.metadata.namespace)]) ? [] :
      source.?status.?plan.orValue([])
        .filter(s, string(s.resource.kind).replace("Bundle", "").lowerAscii() + "/" + string(s.resource.name)
          in variables.clues)
        .map(s, string(source.metadata.namespace) + "/" + (source.status.?bundleLookups.orValue([])
          .filter(b, b.identifier == s.resolving)
          .map(b, string(b.?properties.orValue("")).find('"olm.package","value":[{][^}]*').find('"packageName":"[^"]*'))
          .map(text, text.replace('"packageName":"', "")) + [""])[0]))
        .filter(ids, ids.size() > 0).map(ids, string(ids.min())) +
      dyn(resource.List("operators.coreos.com/v1", "operators", "")).items.map(source, !("operators.coreos.com/" + string(source.metadata.name) in variables.labels ||
        variables.owners.exists(name, name.find("^.*[.]v").find("^.*[.]") + variables.home == source.metadata.name) ||
        source.?status.?components.?refs.orValue([])
          .exists(r, string(r.kind).lowerAscii() + "/" + string(r.name) in variables.clues)) ? [] :
      source.?status.?components.?refs.orValue([])
        .filter(r, r.kind in ["Subscription", "ClusterServiceVersion"] && variables.home in ["", string(r.namespace)])
        .map(r, string(r.namespace) + "/" + string(source.metadata.name).find("^.*[.]").find("^.*[^.]")))
        .filter(ids, ids.size() > 0).map(ids, string(ids.min())))
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: operator # the one whose values it gets
    expression: 'string(variables.onRecord.size() > 0 ? variables.onRecord[0] : variables.found.size() > 0 ? variables.found.min() : "")'
  - name: installNamespace
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[0] : variables.home)'
  - name: labelsLayers
    expression: |-
      [
        {"docs": {"example.com/cost-centre": "200"}}[?variables.installNamespace].orValue({}),
        {"example.com/cost-centre": "4711"}
      ]
  - name: wantedLabels # the labels that the object should have
    expression: |-
      ["example.com/cost-centre"].filter(k, variables.labelsLayers.exists(layer, k in layer))
        .transformMapEntry(i, k, {k: string(variables.labelsLayers.filter(layer, k in layer)[0][k])})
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
        (variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/" + variables.found.min()).size()), value: {"manager": dyn("olmlabel/" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({"f:metadata": {"f:name": {}}})}}]) +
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
      object.metadata.?labels[?"olm.owner.kind"].orValue("") != "OperatorGroup" &&
      !object.metadata.?labels[?"olm.catalogSource"].hasValue() &&
      !object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["CatalogSource", "ConfigMap", "OperatorGroup"])
  reinvocationPolicy: IfNeeded
---
# Adds to the objects that OLM v1 creates for any operator: labels example.com/cost-centre.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true --config=examples/cluster.yaml --engine=kyverno
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kyverno:olmlabel.all.v1
  labels: {olmlabel/policy: all, rbac.kyverno.io/aggregate-to-admission-controller: "true"}
rules:
- {verbs: [list], apiGroups: [olm.operatorframework.io], resources: [clusterextensions]}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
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
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: found # the operators that the object is of, as namespace/package
    expression: |-
      (variables.onRecord.size() > 0 ? [] :
      dyn(resource.List("olm.operatorframework.io/v1", "clusterextensions", "")).items.map(source, source.metadata.name != variables.labels[?"olm.operatorframework.io/owner-name"].orValue("") ? [] :
      [string(source.spec.namespace) + "/" + string(source.spec.source.?catalog.?packageName.orValue(""))])
        .filter(ids, ids.size() > 0).map(ids, string(ids.min())))
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: operator # the one whose values it gets
    expression: 'string(variables.onRecord.size() > 0 ? variables.onRecord[0] : variables.found.size() > 0 ? variables.found.min() : "")'
  - name: installNamespace
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[0] : "")'
  - name: labelsLayers
    expression: |-
      [
        {"docs": {"example.com/cost-centre": "200"}}[?variables.installNamespace].orValue({}),
        {"example.com/cost-centre": "4711"}
      ]
  - name: wantedLabels # the labels that the object should have
    expression: |-
      ["example.com/cost-centre"].filter(k, variables.labelsLayers.exists(layer, k in layer))
        .transformMapEntry(i, k, {k: string(variables.labelsLayers.filter(layer, k in layer)[0][k])})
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
        (variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/" + variables.found.min()).size()), value: {"manager": dyn("olmlabel/" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({"f:metadata": {"f:name": {}}})}}]) +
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
