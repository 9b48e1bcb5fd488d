---
# Adds to the objects that OLM v0 creates for any operator: labels example.com/cost-centre.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true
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
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: readsAuth
    expression: |-
      object.kind == "RoleBinding" && object.metadata.?namespace.orValue("") == "kube-system" &&
      object.metadata.name.endsWith("-auth-reader") && object.?subjects[?0].?namespace.hasValue()
  - name: homes # the install namespaces that the object names
    expression: |-
      object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
        .transformList(k, v, k.startsWith("operatorframework.io/installed-alongside-"), string(v.split("/")[0])) :
      variables.readsAuth ? [string(object.subjects[0].namespace)] :
      [string(object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
        .or(object.metadata.?namespace).orValue(""))].filter(home, home != "")
  - name: statedPackage
    expression: |-
      string((object.kind == "Deployment" ? object.?spec.?template.?metadata : object.?metadata)
        .?annotations[?"operatorframework.io/properties"].orValue(""))
        .find('"olm.package","value":[{][^}]*').find('"packageName":"[^"]*').replace('"packageName":"', "")
  - name: named
    expression: |-
      object.kind in ["ClusterServiceVersion", "Deployment"] && variables.statedPackage != "" ?
        variables.homes.map(home, home + "/" + variables.statedPackage) :
      variables.labels.filter(k, k.startsWith("operators.coreos.com/")).map(k, string(k).split("/")[1]).map(name,
        (variables.homes.filter(home, (name.find("^.*[.]") + home).find("^.{0,62}[^-_.]") == name) + ["~"]).min() +
        "/" + name.find("^.*[.]").find("^.*[^.]"))
  - name: told # the operators that the object names, as namespace/package
    expression: |-
      (variables.named)
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: standing # the same, unless the object contradicts it
    expression: |-
      variables.onRecord.filter(id, (variables.homes.size() == 0 || id.split("/")[0] in variables.homes) &&
        (id in variables.told || !variables.told.exists(other, other.split("/")[0] == id.split("/")[0])))
  - name: found # the operators that lookups have found for the object
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel?")).map(m, string(m.manager).substring(9))
  - name: settled # the same, if an earlier write recorded it
    expression: |-
      oldObject == null ? [] : oldObject.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9)).filter(id, id in variables.standing)
  - name: operator # the operator whose values the object gets
    expression: |-
      string(variables.standing.size() > 0 && (variables.found.size() == 0 || variables.settled.exists(id, id in variables.found)) ?
        variables.standing[0] :
      (variables.told + variables.found + variables.standing.filter(id, !(id in variables.settled)) + ["~"]).min().replace("~", ""))
  - name: installNamespace
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[0] : variables.homes.size() > 0 ? variables.homes.min() : "")'
  - name: labelsByNamespace
    expression: '{"first": {"example.com/cost-centre": "old-first"}}'
  - name: labelsLayers
    expression: |-
      ([
        variables.labelsByNamespace[?variables.installNamespace].orValue({}),
        {"example.com/cost-centre": "old"}
      ])
  - name: wantedLabels # the labels that the object should have
    expression: |-
      variables.labelsLayers.transformMapEntry(i, layer,
        layer.transformMap(k, v, !variables.labelsLayers.exists(j, higher, j < i && k in higher), string(v)))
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
        object.metadata.?managedFields.orValue([])
          .transformList(i, m, m.?manager.orValue("").startsWith("olmlabel?") || m.?manager.orValue("").startsWith("olmlabel/") && variables.onRecord != [variables.operator], i)
          .transformList(removed, i, JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i - removed)}) +
        (variables.operator == "" || variables.onRecord == [variables.operator] || !has(object.metadata.managedFields) ? [] :
         [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/").size()),
           value: {"manager": dyn("olmlabel/" + variables.operator),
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
    - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: ['*'], resources: [serviceaccounts]}
    - {operations: [CREATE, UPDATE], apiGroups: [admissionregistration.k8s.io], apiVersions: ['*'], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}
    - {operations: [CREATE, UPDATE], apiGroups: [apiregistration.k8s.io], apiVersions: ['*'], resources: [apiservices]}
    - {operations: [CREATE, UPDATE], apiGroups: [autoscaling.k8s.io], apiVersions: ['*'], resources: [verticalpodautoscalers]}
    - {operations: [CREATE, UPDATE], apiGroups: [console.openshift.io], apiVersions: ['*'], resources: [consoleclidownloads, consolelinks, consoleplugins, consolequickstarts, consoleyamlsamples]}
    - {operations: [CREATE, UPDATE], apiGroups: [monitoring.coreos.com], apiVersions: ['*'], resources: [podmonitors, prometheusrules, servicemonitors]}
    - {operations: [CREATE, UPDATE], apiGroups: [networking.k8s.io], apiVersions: ['*'], resources: [networkpolicies]}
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
  - name: homes # the install namespaces that the object names
    expression: |-
      object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
        .transformList(k, v, k.startsWith("operatorframework.io/installed-alongside-"), string(v.split("/")[0])) :
      variables.readsAuth ? [string(object.subjects[0].namespace)] :
      [string(object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
        .or(object.metadata.?namespace).orValue(""))].filter(home, home != "")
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
      variables.owners.size() > 0 ? variables.owners.map(name, "clusterserviceversion/" + name) :
      variables.readsAuth ? ["serviceaccount/" + string(object.subjects[0].name)] :
      [string(object.kind).lowerAscii() + "/" + string(object.metadata.?name.orValue(""))] +
        object.metadata.?ownerReferences.orValue([]).map(r, string(r.kind).lowerAscii() + "/" + string(r.name))
  - name: clueNames
    expression: variables.clues.map(clue, clue.split("/")[1])
  - name: found # the operators that lookups have found for the object
    expression: |-
      (!variables.homes.all(home, home == params.metadata.namespace) ? [] :
      params.?status.?plan.orValue([])
        .filter(s, s.resource.name in variables.clueNames &&
          string(s.resource.kind).lowerAscii() + "/" + string(s.resource.name) in variables.clues)
        .map(s, string(params.metadata.namespace) + "/" + (params.status.?bundleLookups.orValue([])
          .filter(b, b.identifier == s.resolving).map(b, string(b.?properties.orValue(""))
        .find('"olm.package","value":[{][^}]*').find('"packageName":"[^"]*').replace('"packageName":"', "")) + [""])[0]))
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
        [JSONPatch{op: "add", path: "/metadata/managedFields/-", value: {"manager": dyn("olmlabel?" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({})}}]
  failurePolicy: Ignore
  matchConditions:
  - name: concerns-the-object
    expression: |-
      params.spec.?approved.orValue(false) &&
      object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
        .or(object.metadata.?namespace).orValue("") in ["", "kube-system", string(params.metadata.namespace)]
  - name: not-on-record
    expression: |-
      oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, m.?manager.orValue("").startsWith("olmlabel/")) ||
      object.kind == "RoleBinding" && object.metadata.?namespace.orValue("") == "kube-system" &&
      object.metadata.name.endsWith("-auth-reader") && object.?subjects[?0].?namespace.hasValue()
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
  name: olmlabel.all.v0.installplans.first
  labels: {olmlabel/policy: all}
spec:
  policyName: olmlabel.all.v0.installplans
  paramRef: {namespace: first, selector: {}, parameterNotFoundAction: Allow}
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
    objectSelector: {matchExpressions: [{key: olm.permissions.hash, operator: DoesNotExist}]}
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
    - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: ['*'], resources: [serviceaccounts]}
    - {operations: [CREATE, UPDATE], apiGroups: [admissionregistration.k8s.io], apiVersions: ['*'], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}
    - {operations: [CREATE, UPDATE], apiGroups: [apiregistration.k8s.io], apiVersions: ['*'], resources: [apiservices]}
    - {operations: [CREATE, UPDATE], apiGroups: [autoscaling.k8s.io], apiVersions: ['*'], resources: [verticalpodautoscalers]}
    - {operations: [CREATE, UPDATE], apiGroups: [console.openshift.io], apiVersions: ['*'], resources: [consoleclidownloads, consolelinks, consoleplugins, consolequickstarts, consoleyamlsamples]}
    - {operations: [CREATE, UPDATE], apiGroups: [monitoring.coreos.com], apiVersions: ['*'], resources: [podmonitors, prometheusrules, servicemonitors]}
    - {operations: [CREATE, UPDATE], apiGroups: [networking.k8s.io], apiVersions: ['*'], resources: [networkpolicies]}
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
  - name: homes # the install namespaces that the object names
    expression: |-
      object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
        .transformList(k, v, k.startsWith("operatorframework.io/installed-alongside-"), string(v.split("/")[0])) :
      variables.readsAuth ? [string(object.subjects[0].namespace)] :
      [string(object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
        .or(object.metadata.?namespace).orValue(""))].filter(home, home != "")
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
      variables.owners.size() > 0 ? variables.owners.map(name, "clusterserviceversion/" + name) :
      variables.readsAuth ? ["serviceaccount/" + string(object.subjects[0].name)] :
      [string(object.kind).lowerAscii() + "/" + string(object.metadata.?name.orValue(""))] +
        object.metadata.?ownerReferences.orValue([]).map(r, string(r.kind).lowerAscii() + "/" + string(r.name))
  - name: clueNames
    expression: variables.clues.map(clue, clue.split("/")[1])
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: found # the operators that lookups have found for the object
    expression: |-
      ((!("operators.coreos.com/" + string(params.metadata.name) in variables.labels ||
        variables.owners.exists(name,
          name.find("^.*[.]v").find("^.*[.]") == string(params.metadata.name).find("^.*[.]")) ||
        params.?status.?components.?refs.orValue([]).exists(r, r.name in variables.clueNames &&
          string(r.kind).lowerAscii() + "/" + string(r.name) in variables.clues)) ? [] :
      params.?status.?components.?refs.orValue([])
        .filter(r, r.kind in ["Subscription", "ClusterServiceVersion"] && variables.homes.all(home, home == r.namespace))
        .map(r, string(r.namespace) + "/" + string(params.metadata.name).find("^.*[.]").find("^.*[^.]"))) +
      (variables.onRecord.size() == 0 ? [] : params.?status.?components.?refs.orValue([])
        .filter(r, r.kind in ["Subscription", "ClusterServiceVersion"] && variables.homes.all(home, home == r.namespace))
        .map(r, string(r.namespace) + "/" + string(params.metadata.name).find("^.*[.]").find("^.*[^.]")).filter(id, id in variables.onRecord)))
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
        [JSONPatch{op: "add", path: "/metadata/managedFields/-", value: {"manager": dyn("olmlabel?" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({})}}]
  failurePolicy: Ignore
  matchConditions:
  - name: concerns-the-object
    expression: |-
      [string(object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
        .or(object.metadata.?namespace).orValue(""))].all(home, home in ["", "kube-system"] ||
        (string(params.metadata.name).find("^.*[.]") + home).startsWith(params.metadata.name))
  - name: not-on-record
    expression: |-
      oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, m.?manager.orValue("").startsWith("olmlabel/")) ||
      object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
        .or(object.metadata.?namespace).orValue("") in ["", "kube-system"]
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
# Adds to the objects that OLM v1 creates for any operator: labels example.com/cost-centre.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --all=true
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
  - name: onRecord # the operator that managedFields has for the object, as namespace/package
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9))
  - name: homes # the install namespaces that the object names
    expression: |-
      [string(object.metadata.?annotations[?"meta.helm.sh/release-namespace"]
        .orValue(object.kind.startsWith("Role") ? "" : object.metadata.?namespace.orValue("")))].filter(home, home != "")
  - name: told # the operators that the object names, as namespace/package
    expression: |-
      ([])
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  - name: standing # the same, unless the object contradicts it
    expression: |-
      variables.onRecord.filter(id, (variables.homes.size() == 0 || id.split("/")[0] in variables.homes) &&
        (id in variables.told || !variables.told.exists(other, other.split("/")[0] == id.split("/")[0])))
  - name: found # the operators that lookups have found for the object
    expression: |-
      object.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel?")).map(m, string(m.manager).substring(9))
  - name: settled # the same, if an earlier write recorded it
    expression: |-
      oldObject == null ? [] : oldObject.metadata.?managedFields.orValue([])
        .filter(m, m.?manager.orValue("").startsWith("olmlabel/")).map(m, string(m.manager).substring(9)).filter(id, id in variables.standing)
  - name: operator # the operator whose values the object gets
    expression: |-
      string(variables.standing.size() > 0 && (variables.found.size() == 0 || variables.settled.exists(id, id in variables.found)) ?
        variables.standing[0] :
      (variables.told + variables.found + variables.standing.filter(id, !(id in variables.settled)) + ["~"]).min().replace("~", ""))
  - name: installNamespace
    expression: 'string(variables.operator != "" ? variables.operator.split("/")[0] : variables.homes.size() > 0 ? variables.homes.min() : "")'
  - name: labelsByNamespace
    expression: '{"first": {"example.com/cost-centre": "old-first"}}'
  - name: labelsLayers
    expression: |-
      ([
        variables.labelsByNamespace[?variables.installNamespace].orValue({}),
        {"example.com/cost-centre": "old"}
      ])
  - name: wantedLabels # the labels that the object should have
    expression: |-
      variables.labelsLayers.transformMapEntry(i, layer,
        layer.transformMap(k, v, !variables.labelsLayers.exists(j, higher, j < i && k in higher), string(v)))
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
        object.metadata.?managedFields.orValue([])
          .transformList(i, m, m.?manager.orValue("").startsWith("olmlabel?") || m.?manager.orValue("").startsWith("olmlabel/") && variables.onRecord != [variables.operator], i)
          .transformList(removed, i, JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i - removed)}) +
        (variables.operator == "" || variables.onRecord == [variables.operator] || !has(object.metadata.managedFields) ? [] :
         [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
           .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < "olmlabel/").size()),
           value: {"manager": dyn("olmlabel/" + variables.operator),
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
    - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: ['*'], resources: [serviceaccounts, services]}
    - {operations: [CREATE, UPDATE], apiGroups: [admissionregistration.k8s.io], apiVersions: ['*'], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]}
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
  - name: found # the operators that lookups have found for the object
    expression: |-
      ([string(params.spec.?namespace.orValue("")) + "/" +
       string(params.spec.source.?catalog.?packageName.orValue(""))])
        .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= 119)
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
        [JSONPatch{op: "add", path: "/metadata/managedFields/-", value: {"manager": dyn("olmlabel?" + variables.found.min()),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({})}}]
  failurePolicy: Ignore
  matchConditions:
  - name: concerns-the-object
    expression: params.metadata.name == object.metadata.?labels[?"olm.operatorframework.io/owner-name"].orValue("")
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
