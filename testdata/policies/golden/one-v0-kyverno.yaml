---
# Adds to the objects that OLM v0 creates for "wiki.v1.0.0" and its other versions: labels app.kubernetes.io/version, example.com/access, example.com/audited, example.com/schema, example.com/tier, team.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: olmlabel policy --engine=kyverno --label=team=a ../wiki
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata:
  name: olmlabel-wiki
  labels: {olmlabel/policy: operator}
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
  - name: mine # those of them that are versions of this operator
    expression: variables.owners.filter(name, name.matches("^wiki[.-]v([0-9]+[.][0-9]+([.][0-9]+([-+.].*)?)?)$"))
  - name: key # the object's kind and name
    expression: 'object.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)'
  - name: ours # whether the object is this operator's; if not, nothing changes
    expression: |-
      variables.mine.size() > 0 || variables.owners.size() == 0 && (
        object.metadata.?namespace.orValue("") in ["", "kube-system"] && variables.key in ["RoleBinding/wiki-operator-service-auth-reader"] ||
        variables.key in ["ServiceAccount/wiki-renderer"])
  - name: recorded # the keys that this policy has added to the object before
    expression: (object.metadata.?managedFields.orValue([]).filter(m, m.?manager.orValue("") == "olmlabel-wiki" && m.?operation.orValue("") == "Apply").map(m, m.fieldsV1) + [dyn({})])[0]
  - name: labelsManagers # who wrote each label that it has
    expression: |-
      variables.labels.transformMap(k, v, object.metadata.?managedFields.orValue([])
        .filter(m, m.?fieldsV1[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))
  - name: ofEntry # whether OLM made it of an entry of the CSV's permissions
    expression: |-
      "olm.permissions.hash" in variables.labels && ("wiki.v1.0.0" in variables.mine || !object.kind.startsWith("Cluster") ||
        !("olm" in variables.labelsManagers["olm.permissions.hash"]) && !["app.kubernetes.io/version", "example.com/access", "example.com/audited", "example.com/schema", "example.com/tier",
        "team"].exists(k, k in variables.labels &&
          (variables.labelsManagers[k].size() == 0 || variables.labelsManagers[k].exists(m, !(m in ["olmlabel", "olmlabel-wiki"])))))
  - name: keys # what the object is looked up by, from the most specific
    expression: |-
      [variables.key] +
      (!variables.ofEntry ? [] :
       object.kind.endsWith("Binding") ? object.?subjects.orValue([]).map(s, object.kind + "@" + string(s.name)) :
       [object.kind + "#" + string(variables.labels[?"olm.permissions.hash"].orValue("")), object.kind + "#"]) +
      [string(object.kind)]
  - name: labelsRows
    expression: |-
      {"ClusterRole#": 5, "ClusterRole#1iWaKn49S8Tnx9be6Q1Uhk15giNAPl7MpeNADh": 5,
        "ClusterRole/wiki.v1.0.0-default-cUCIJejjkrF2TNAnyxnUgBYuOC5udJnBvkUuql": 0,
        "ClusterRole/wiki.v1.0.0-wiki-indexer-23E9udhHQMWnboM4IJh5oiFcZuvyglXfxT7bbk": 1,
        "ClusterRole/wiki.v1.0.0-wiki-operator-5oh5cQELXk6QvSPOqbV7YOBwqA0bzGOKrkQKly": 2,
        "ClusterRole/wiki.v1.0.0-wiki-operator-cGzbIZr7ihK0P1UX3EmAAMecyKCUWlEawB80SM": 3,
        "ClusterRole/wiki.v1.0.0-wiki-renderer-4tM7rAzzX6E1hn5POiam79s0Tui9JtBMypjdAd": 4,
        "ClusterRoleBinding/wiki-operator-service-system:auth-delegator": 5,
        "ClusterRoleBinding/wiki.v1.0.0-default-cUCIJejjkrF2TNAnyxnUgBYuOC5udJnBvkUuql": 0,
        "ClusterRoleBinding/wiki.v1.0.0-wiki-indexer-23E9udhHQMWnboM4IJh5oiFcZuvyglXfxT7bbk": 1,
        "ClusterRoleBinding/wiki.v1.0.0-wiki-operator-5oh5cQELXk6QvSPOqbV7YOBwqA0bzGOKrkQKly": 2,
        "ClusterRoleBinding/wiki.v1.0.0-wiki-operator-cGzbIZr7ihK0P1UX3EmAAMecyKCUWlEawB80SM": 3,
        "ClusterRoleBinding/wiki.v1.0.0-wiki-renderer-4tM7rAzzX6E1hn5POiam79s0Tui9JtBMypjdAd": 4,
        "ClusterRoleBinding@wiki-operator": 5, "Role#": 0, "Role#1C10DJvyE2ypmxmr9dAUOOjfjHOzMmv65oSXnE": 0,
        "Role#1OKVi3ybs4W8Y6M8q5uC9NGiaB4hseYuzcyLPA": 4, "Role#1aO0RY47sScIMC60QIjo8cjxycVckfrA9jhIhn": 1,
        "Role#7x5Kop8hfnWvGpkdkFbuIPi1q4Z0dMUlj60qdW": 2, "Role#aS1EbNOcgILBae3Npa5tntQ3a5PvVXgfLEmr5A": 3,
        "Role/wiki-operator-service-cert": 5, "Role/wiki.v1.0.0-default-cUCIJejjkrF2TNAnyxnUgBYuOC5udJnBvkUuql": 0,
        "Role/wiki.v1.0.0-wiki-indexer-23E9udhHQMWnboM4IJh5oiFcZuvyglXfxT7bbk": 1,
        "Role/wiki.v1.0.0-wiki-operator-5oh5cQELXk6QvSPOqbV7YOBwqA0bzGOKrkQKly": 2,
        "Role/wiki.v1.0.0-wiki-operator-cGzbIZr7ihK0P1UX3EmAAMecyKCUWlEawB80SM": 3,
        "Role/wiki.v1.0.0-wiki-renderer-4tM7rAzzX6E1hn5POiam79s0Tui9JtBMypjdAd": 4,
        "RoleBinding/wiki-operator-service-auth-reader": 5, "RoleBinding/wiki-operator-service-cert": 5,
        "RoleBinding/wiki.v1.0.0-default-cUCIJejjkrF2TNAnyxnUgBYuOC5udJnBvkUuql": 0,
        "RoleBinding/wiki.v1.0.0-wiki-indexer-23E9udhHQMWnboM4IJh5oiFcZuvyglXfxT7bbk": 1,
        "RoleBinding/wiki.v1.0.0-wiki-operator-5oh5cQELXk6QvSPOqbV7YOBwqA0bzGOKrkQKly": 2,
        "RoleBinding/wiki.v1.0.0-wiki-operator-cGzbIZr7ihK0P1UX3EmAAMecyKCUWlEawB80SM": 3,
        "RoleBinding/wiki.v1.0.0-wiki-renderer-4tM7rAzzX6E1hn5POiam79s0Tui9JtBMypjdAd": 4, "RoleBinding@default": 0,
        "RoleBinding@wiki-indexer": 1, "RoleBinding@wiki-operator": 5, "RoleBinding@wiki-renderer": 4,
        "Secret/wiki-operator-service-cert": 5, "Service/wiki-operator-service": 5, "ServiceAccount/wiki-operator": 5,
        "ServiceAccount/wiki-renderer": 4, "ValidatingWebhookConfiguration/pages.wiki.example.com-": 5}
  - name: labelsSets
    expression: |-
      [{"app.kubernetes.io/version": "1.0.0", "example.com/audited": "true", "example.com/schema": "1.10", "team": "a"},
        {"app.kubernetes.io/version": "1.0.0", "example.com/access": "read", "example.com/audited": "true",
        "example.com/schema": "1.10", "example.com/tier": "batch", "team": "a"},
        {"app.kubernetes.io/version": "1.0.0", "example.com/access": "read", "example.com/audited": "true",
        "example.com/schema": "1.10", "example.com/tier": "control", "team": "a"},
        {"app.kubernetes.io/version": "1.0.0", "example.com/access": "write", "example.com/audited": "true",
        "example.com/schema": "1.10", "example.com/tier": "control", "team": "a"},
        {"app.kubernetes.io/version": "1.0.0", "example.com/audited": "true", "example.com/schema": "1.10",
        "example.com/tier": "pages", "team": "a"},
        {"app.kubernetes.io/version": "1.0.0", "example.com/audited": "true", "example.com/schema": "1.10",
        "example.com/tier": "control", "team": "a"}]
  - name: installed # the name of the CSV that is installed
    expression: |-
      variables.mine.size() == 0 ? "" :
      variables.mine.all(name, name == variables.mine[0]) ? variables.mine[0] :
      !variables.mine.all(name, name.matches("^(wiki[.-]v(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}|wiki-v(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}-(0|[1-9][0-9]*))$")) ? "" :
      variables.mine.filter(a, variables.mine.all(b,
        !semver((b + "-0").find("[0-9]+[.][0-9]+[.][0-9]+-[0-9]+")).isGreaterThan(semver((a + "-0").find("[0-9]+[.][0-9]+[.][0-9]+-[0-9]+")))))[0]
  - name: version # the operator's version, if the object says that for sure
    expression: 'variables.installed.matches("^(wiki[.-]v(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}|wiki-v(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}-(0|[1-9][0-9]*))$") ? (variables.installed + "-0").find("[0-9]+[.][0-9]+[.][0-9]+-[0-9]+").split("-")[0] : ""'
  - name: declaredLabels
    expression: variables.labelsSets[(variables.keys.filter(k, k in variables.labelsRows).map(k, variables.labelsRows[k]) + [0])[0]]
  - name: wantedLabels # the labels that the object should have
    expression: |-
      variables.declaredLabels.transformMap(k, v,
        variables.installed == "wiki.v1.0.0" || !(k + "=" + v in ["app.kubernetes.io/version=1.0.0"]) ||
          k + "=" + v in ["app.kubernetes.io/version=1.0.0"] && variables.version != "" &&
          (v.contains("wiki.v1.0.0") ? v.replace("wiki.v1.0.0", variables.installed) : v.replace("1.0.0", variables.version)).size() <= 63,
        variables.installed == "wiki.v1.0.0" || !(k + "=" + v in ["app.kubernetes.io/version=1.0.0"]) ? v :
          (v.contains("wiki.v1.0.0") ? v.replace("wiki.v1.0.0", variables.installed) : v.replace("1.0.0", variables.version)))
  - name: unrecorded # version labels that an earlier policy added without a record
    expression: |-
      {"app.kubernetes.io/version": "^(1\\.0\\.0|[0-9]+[.][0-9]+[.][0-9]+)$"}.transformList(k, shape,
        has(object.metadata.managedFields) && k in variables.labels && variables.labels[k].matches(shape) &&
        variables.labelsManagers[k].all(m, m == "olmlabel"), k)
  - name: ownLabels # the wanted labels that nobody else has written, and so are set
    expression: |-
      variables.wantedLabels.filter(k, !(k in variables.labels) || variables.labelsManagers[k].exists(m, m in ["olmlabel", "olmlabel-wiki"]) ||
        has(object.metadata.managedFields) && variables.labels[k] == variables.wantedLabels[k] && (variables.labelsManagers[k].all(m, m == "olm" && "olm.permissions.hash" in variables.labels) || k in variables.unrecorded))
  - name: record # the keys that it has added after this write
    expression: '{?"f:metadata": optional.ofNonZeroValue(dyn({?"f:labels": optional.ofNonZeroValue(variables.ownLabels.transformMapEntry(i, k, {"f:" + k: {}}))}))}'
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        !variables.ours ? [] :
        (variables.ownLabels.size() == 0 || has(object.metadata.labels) ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
        variables.ownLabels.map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wantedLabels[k]}) +
        variables.labels.filter(k, !(k in variables.wantedLabels) && (variables.recorded[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue() || k in variables.unrecorded)).map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?labels.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/labels/" + jsonpatch.escapeKey(k)}) +
        object.?spec.?template.?metadata.?annotations.orValue({}).filter(k, variables.recorded[?"f:spec"][?"f:template"][?"f:metadata"][?"f:annotations"][?("f:" + k)].hasValue()).map(k, JSONPatch{op: "remove", path: "/spec/template/metadata/annotations/" + jsonpatch.escapeKey(k)}) +
        (variables.recorded == variables.record ? [] :
         object.metadata.?managedFields.orValue([])
           .transformList(i, m, m.?manager.orValue("") == "olmlabel-wiki" && m.?operation.orValue("") == "Apply", JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
         (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
         (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: {"manager": dyn("olmlabel-wiki"),
           "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(variables.record)}}]))
  failurePolicy: Ignore
  matchConditions:
  - name: written-by-olm
    expression: |-
      object.kind == "OperatorCondition" || object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
      !(object.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)
  - name: may-be-ours
    expression: |-
      object.apiVersion.matches("^(v1$|rbac.authorization.k8s.io/|apiextensions.k8s.io/)") ||
      ([string(object.metadata.?name.orValue("")), string(object.metadata.?labels[?"olm.owner"].orValue(""))] +
       object.metadata.?ownerReferences.orValue([]).map(r, string(r.name))).exists(name, name.matches("^wiki[.-]v([0-9]+[.][0-9]+([.][0-9]+([-+.].*)?)?)$"))
  reinvocationPolicy: Never
