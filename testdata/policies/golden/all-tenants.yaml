---
# Adds to the objects that OLM v0 creates for any operator: labels example.com/cost-centre, example.com/exposed, example.com/operator, example.com/version; podLabels example.com/cost-centre, example.com/exposed, example.com/operator, example.com/version.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true --config=tenants.olmlabel.yaml --pod-templates=true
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
  - name: key # the object's kind and name
    expression: 'object.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)'
  - name: skipped # whether the object inherits nothing
    expression: |-
      object.kind == "Secret" && variables.key.split("/")[1].matches("^.*-cert$") ? false :
      object.kind in ["Secret"]
  - name: readsAuth
    expression: |-
      object.kind == "RoleBinding" && object.metadata.?namespace.orValue("") == "kube-system" &&
      object.metadata.name.endsWith("-auth-reader") && object.?subjects[?0].?namespace.hasValue()
  - name: home # the install namespace, if the object itself says
    expression: |-
      "olm.copiedFrom" in variables.labels ? string(variables.labels["olm.copiedFrom"]) :
      "olm.owner.namespace" in variables.labels ? string(variables.labels["olm.owner.namespace"]) :
      variables.readsAuth ? string(object.subjects[0].namespace) : string(object.metadata.?namespace.orValue(""))
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: operator # the one whose values it gets
    expression: (variables.onRecord + [""])[0]
  - name: packageName
    expression: |-
      string(variables.operator != "" ? variables.operator.split("/")[1] : (variables.labels.filter(k, k.startsWith("operators.coreos.com/") && k.endsWith("." + variables.home))
        .map(k, k.substring(21, k.size() - variables.home.size() - 1)) + [""])[0])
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
  - name: latestOwner
    expression: |-
      variables.owners.size() == 0 ? "" :
      variables.owners.all(name, name == variables.owners[0]) ? variables.owners[0] :
      !variables.owners.all(name, name.matches("^[^.]+[.-]v?(0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})$")) ? "" :
      variables.owners.filter(a, variables.owners.all(b, !semver(b.find("(0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})$")).isGreaterThan(semver(a.find("(0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})$")))))[0]
  - name: version # the operator's version, if the object says that for sure
    expression: 'string(variables.latestOwner.matches("^[^.]+[.-]v?(0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})$") ? variables.latestOwner.find("(0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})[.](0|[1-9][0-9]{0,8})$") : "")'
  - name: installNamespace
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[0] : variables.home)'
  - name: labelsLayers
    expression: |-
      [
        object.kind == "Service" ? {"example.com/exposed": "yes"} : {},
        variables.skipped ? {} : {"lamp": {"example.com/cost-centre": "300"}}[?variables.packageName].orValue({}),
        variables.skipped ? {} : {"docs": {"example.com/cost-centre": "200"}}[?variables.installNamespace].orValue({}),
        variables.skipped ? {} : {"example.com/cost-centre": "4711",
        ?"example.com/operator": variables.packageName == "" || !(variables.packageName).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.packageName).replace("+", "_")),
        ?"example.com/version": variables.version == "" || !(variables.version).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.version).replace("+", "_"))}
      ]
  - name: wantedLabels # the labels that the object should have
    expression: |-
      ["example.com/cost-centre", "example.com/exposed", "example.com/operator", "example.com/version"].filter(k, variables.labelsLayers.exists(layer, k in layer))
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
  - name: podLabelsLayers
    expression: |-
      [
        !(variables.packageName == "lamp" ? false : true) ? {} : {"lamp": {"example.com/cost-centre": "300"}}[?variables.packageName].orValue({}),
        !(variables.packageName == "lamp" ? false : true) ? {} : {"docs": {"example.com/cost-centre": "200"}}[?variables.installNamespace].orValue({}),
        !(variables.packageName == "lamp" ? false : true) ? {} : {"example.com/cost-centre": "4711",
        ?"example.com/operator": variables.packageName == "" || !(variables.packageName).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.packageName).replace("+", "_")),
        ?"example.com/version": variables.version == "" || !(variables.version).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.version).replace("+", "_"))}
      ]
  - name: wantedPodLabels # the labels that a Deployment's pods should have
    expression: |-
      object.kind != "Deployment" ? {} : (["example.com/cost-centre", "example.com/exposed", "example.com/operator", "example.com/version"].filter(k, variables.podLabelsLayers.exists(layer, k in layer))
        .transformMapEntry(i, k, {k: string(variables.podLabelsLayers.filter(layer, k in layer)[0][k])})).transformMap(k, v, !(k in object.spec.selector.?matchLabels.orValue({})) &&
        !object.spec.selector.?matchExpressions.orValue([]).exists(e, e.key == k), v)
  - name: podLabels
    expression: object.?spec.?template.?metadata.?labels.orValue({})
  - name: podLabelsManagers
    expression: |-
      variables.podLabels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ownPodLabels
    expression: |-
      variables.wantedPodLabels.filter(k, !(k in variables.podLabels) || "olmlabel" in variables.podLabelsManagers[k] && !variables.podLabelsManagers[k].exists(m, m.startsWith("olmlabel-")) ||
        has(object.metadata.managedFields) && variables.podLabels[k] == variables.wantedPodLabels[k] && (variables.podLabelsManagers[k].all(m, m == "olm" && "olm.permissions.hash" in variables.labels)))
  - name: podAnnotations
    expression: object.?spec.?template.?metadata.?annotations.orValue({})
  - name: podAnnotationsManagers
    expression: |-
      variables.podAnnotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: podRecord
    expression: '{?"f:labels": optional.ofNonZeroValue(variables.ownPodLabels.transformMapEntry(i, k, {"f:" + k: {}}))}'
  - name: record # the keys that it has added after this write
    expression: |-
      {?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))})),
       ?"f:spec": variables.podRecord.size() == 0 ? optional.none() : optional.of(dyn({"f:template": {"f:metadata": variables.podRecord}}))}
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.annotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.ownPodLabels.size() == 0 || has(object.spec.template.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/spec/template/metadata/labels", value: {}}]) +
        variables.ownPodLabels.map(k, JSONPatch{op: "add", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedPodLabels[k]}) +
        variables.podLabels.filter(k, !(k in variables.wantedPodLabels) && variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.podLabelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k)}) +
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
  name: olmlabel.all.v0.installplans
  labels: {olmlabel/policy: all}
spec:
  paramKind: {apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan}
  matchConstraints:
    objectSelector: {matchLabels: {olm.managed: "true"}}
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
  - name: found # the operators that the object is of, as namespace/package
    expression: |-
      (!params.spec.?approved.orValue(false) ||
      !(variables.home in ["", string(params.metadata.namespace)]) ? [] :
      params.?status.?plan.orValue([])
        .filter(s, string(s.resource.kind).replace("Bundle", "").lowerAscii() + "/" + string(s.resource.name)
          in variables.clues)
        .map(s, string(params.metadata.namespace) + "/" + (params.status.?bundleLookups.orValue([])
          .filter(b, b.identifier == s.resolving)
          .map(b, string(b.?properties.orValue("")).find('"olm.package","value":[{][^}]*').find('"packageName":"[^"]*'))
          .map(text, text.replace('"packageName":"', "")) + [""])[0]))
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
        variables.onRecord.size() == 0 ? [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/" + variables.found.min()).size()), value: {"manager": dyn("olmlabel/" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({"f:metadata": {"f:name": {}}})}}] :
        object.metadata.managedFields.transformList(i, m, m.?manager.orValue("").startsWith("olmlabel/") && variables.found.min() < variables.onRecord[0],
          JSONPatch{op: "replace", path: "/metadata/managedFields/" + string(i) + "/manager",
            value: "olmlabel/" + variables.found.min()})
  failurePolicy: Ignore
  matchConditions:
  - name: not-on-record
    expression: oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, m.?manager.orValue("").startsWith("olmlabel/"))
  - name: written-by-olm
    expression: |-
      object.kind == "OperatorCondition" || object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
      !(object.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)
  - name: for-an-operator
    expression: |-
      object.metadata.?labels[?"olm.owner.kind"].orValue("") != "OperatorGroup" &&
      !object.metadata.?labels[?"olm.catalogSource"].hasValue() &&
      !object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["CatalogSource", "ConfigMap", "OperatorGroup"])
  reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.installplans
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.installplans
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  matchResources:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.installplans.docs
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.installplans
  paramRef: {namespace: docs, selector: {}, parameterNotFoundAction: Allow}
  matchResources:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], scope: Cluster}
    - {operations: [CREATE, UPDATE], apiGroups: [rbac.authorization.k8s.io], apiVersions: ['*'], resources: ['*'], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.installplans.lamp
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.installplans
  paramRef: {namespace: lamp, selector: {}, parameterNotFoundAction: Allow}
  matchResources:
    resourceRules:
    - {operations: [CREATE, UPDATE], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], scope: Cluster}
    - {operations: [CREATE, UPDATE], apiGroups: [rbac.authorization.k8s.io], apiVersions: ['*'], resources: ['*'], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: olmlabel.all.v0.operators
  labels: {olmlabel/policy: all}
spec:
  paramKind: {apiVersion: operators.coreos.com/v1, kind: Operator}
  matchConstraints:
    objectSelector: {matchLabels: {olm.managed: "true"}}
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
  - name: found # the operators that the object is of, as namespace/package
    expression: |-
      (!("operators.coreos.com/" + string(params.metadata.name) in variables.labels ||
        variables.owners.exists(name, name.find("^.*[.]v").find("^.*[.]") + variables.home == params.metadata.name) ||
        params.?status.?components.?refs.orValue([])
          .exists(r, string(r.kind).lowerAscii() + "/" + string(r.name) in variables.clues)) ? [] :
      params.?status.?components.?refs.orValue([])
        .filter(r, r.kind in ["Subscription", "ClusterServiceVersion"] && variables.home in ["", string(r.namespace)])
        .map(r, string(r.namespace) + "/" + string(params.metadata.name).find("^.*[.]").find("^.*[^.]")))
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
        variables.onRecord.size() == 0 ? [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/" + variables.found.min()).size()), value: {"manager": dyn("olmlabel/" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({"f:metadata": {"f:name": {}}})}}] :
        object.metadata.managedFields.transformList(i, m, m.?manager.orValue("").startsWith("olmlabel/") && variables.found.min() < variables.onRecord[0],
          JSONPatch{op: "replace", path: "/metadata/managedFields/" + string(i) + "/manager",
            value: "olmlabel/" + variables.found.min()})
  failurePolicy: Ignore
  matchConditions:
  - name: not-on-record
    expression: oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, m.?manager.orValue("").startsWith("olmlabel/"))
  - name: written-by-olm
    expression: |-
      object.kind == "OperatorCondition" || object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
      !(object.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)
  - name: for-an-operator
    expression: |-
      object.metadata.?labels[?"olm.owner.kind"].orValue("") != "OperatorGroup" &&
      !object.metadata.?labels[?"olm.catalogSource"].hasValue() &&
      !object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["CatalogSource", "ConfigMap", "OperatorGroup"])
  reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v0.operators
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.operators
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
# Adds to the objects that OLM v1 creates for any operator: labels example.com/cost-centre, example.com/exposed, example.com/operator, example.com/version; podLabels example.com/cost-centre, example.com/exposed, example.com/operator, example.com/version.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true --config=tenants.olmlabel.yaml --pod-templates=true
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
  - name: key # the object's kind and name
    expression: 'object.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)'
  - name: skipped # whether the object inherits nothing
    expression: |-
      object.kind == "Secret" && variables.key.split("/")[1].matches("^.*-cert$") ? false :
      object.kind in ["Secret"]
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: operator # the one whose values it gets
    expression: (variables.onRecord + [""])[0]
  - name: packageName
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[1] : string(object.metadata.?annotations[?"olm.operatorframework.io/package-name"].orValue("")))'
  - name: version # the operator's version, if the object says that for sure
    expression: string(string(object.metadata.?annotations[?"olm.operatorframework.io/bundle-version"].orValue("")))
  - name: installNamespace
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[0] : "")'
  - name: labelsLayers
    expression: |-
      [
        object.kind == "Service" ? {"example.com/exposed": "yes"} : {},
        variables.skipped ? {} : {"lamp": {"example.com/cost-centre": "300"}}[?variables.packageName].orValue({}),
        variables.skipped ? {} : {"docs": {"example.com/cost-centre": "200"}}[?variables.installNamespace].orValue({}),
        variables.skipped ? {} : {"example.com/cost-centre": "4711",
        ?"example.com/operator": variables.packageName == "" || !(variables.packageName).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.packageName).replace("+", "_")),
        ?"example.com/version": variables.version == "" || !(variables.version).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.version).replace("+", "_"))}
      ]
  - name: wantedLabels # the labels that the object should have
    expression: |-
      ["example.com/cost-centre", "example.com/exposed", "example.com/operator", "example.com/version"].filter(k, variables.labelsLayers.exists(layer, k in layer))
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
  - name: podLabelsLayers
    expression: |-
      [
        !(variables.packageName == "lamp" ? false : true) ? {} : {"lamp": {"example.com/cost-centre": "300"}}[?variables.packageName].orValue({}),
        !(variables.packageName == "lamp" ? false : true) ? {} : {"docs": {"example.com/cost-centre": "200"}}[?variables.installNamespace].orValue({}),
        !(variables.packageName == "lamp" ? false : true) ? {} : {"example.com/cost-centre": "4711",
        ?"example.com/operator": variables.packageName == "" || !(variables.packageName).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.packageName).replace("+", "_")),
        ?"example.com/version": variables.version == "" || !(variables.version).replace("+", "_").matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$") ?
          optional.none() : optional.of((variables.version).replace("+", "_"))}
      ]
  - name: wantedPodLabels # the labels that a Deployment's pods should have
    expression: |-
      object.kind != "Deployment" ? {} : (["example.com/cost-centre", "example.com/exposed", "example.com/operator", "example.com/version"].filter(k, variables.podLabelsLayers.exists(layer, k in layer))
        .transformMapEntry(i, k, {k: string(variables.podLabelsLayers.filter(layer, k in layer)[0][k])})).transformMap(k, v, !(k in object.spec.selector.?matchLabels.orValue({})) &&
        !object.spec.selector.?matchExpressions.orValue([]).exists(e, e.key == k), v)
  - name: podLabels
    expression: object.?spec.?template.?metadata.?labels.orValue({})
  - name: podLabelsManagers
    expression: |-
      variables.podLabels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ownPodLabels
    expression: |-
      variables.wantedPodLabels.filter(k, !(k in variables.podLabels) || "olmlabel" in variables.podLabelsManagers[k] && !variables.podLabelsManagers[k].exists(m, m.startsWith("olmlabel-")) ||
        has(object.metadata.managedFields) && variables.podLabels[k] == variables.wantedPodLabels[k] && (variables.podLabelsManagers[k].size() == 0))
  - name: podAnnotations
    expression: object.?spec.?template.?metadata.?annotations.orValue({})
  - name: podAnnotationsManagers
    expression: |-
      variables.podAnnotations.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: podRecord
    expression: '{?"f:labels": optional.ofNonZeroValue(variables.ownPodLabels.transformMapEntry(i, k, {"f:" + k: {}}))}'
  - name: record # the keys that it has added after this write
    expression: |-
      {?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))})),
       ?"f:spec": variables.podRecord.size() == 0 ? optional.none() : optional.of(dyn({"f:template": {"f:metadata": variables.podRecord}}))}
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.labelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue() && !variables.annotationsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.ownPodLabels.size() == 0 || has(object.spec.template.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/spec/template/metadata/labels", value: {}}]) +
        variables.ownPodLabels.map(k, JSONPatch{op: "add", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedPodLabels[k]}) +
        variables.podLabels.filter(k, !(k in variables.wantedPodLabels) && variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() && !variables.podLabelsManagers[k].exists(m, m.startsWith("olmlabel-"))).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k)}) +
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
  paramKind: {apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension}
  matchConstraints:
    objectSelector: {matchLabels: {olm.operatorframework.io/owner-kind: ClusterExtension}}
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
  - name: found # the operators that the object is of, as namespace/package
    expression: |-
      (params.metadata.name != variables.labels[?"olm.operatorframework.io/owner-name"].orValue("") ? [] :
      [string(params.spec.namespace) + "/" + string(params.spec.source.?catalog.?packageName.orValue(""))])
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
        variables.onRecord.size() == 0 ? [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/" + variables.found.min()).size()), value: {"manager": dyn("olmlabel/" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({"f:metadata": {"f:name": {}}})}}] :
        object.metadata.managedFields.transformList(i, m, m.?manager.orValue("").startsWith("olmlabel/") && variables.found.min() < variables.onRecord[0],
          JSONPatch{op: "replace", path: "/metadata/managedFields/" + string(i) + "/manager",
            value: "olmlabel/" + variables.found.min()})
  failurePolicy: Ignore
  matchConditions:
  - name: not-on-record
    expression: oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, m.?manager.orValue("").startsWith("olmlabel/"))
  - name: of-an-extension
    expression: object.metadata.?labels[?"olm.operatorframework.io/owner-kind"].orValue("") == "ClusterExtension"
  - name: for-an-operator
    expression: '!(object.kind == "Secret" && object.?type.orValue("").matches("^(operatorframework.io|helm.sh)/"))'
  reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: olmlabel.all.v1.clusterextensions
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v1.clusterextensions
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
