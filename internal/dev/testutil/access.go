package testutil

import (
	"fmt"
	"testing"
)

// AccessChange is a step between two lamps for all namespaces, installed in the namespace lamp. It has a line for each
// right that changes on each OLM. The cluster suite asks the API server about the same steps.
type AccessChange struct {
	Name       string
	Old, New   Tree
	OnV0, OnV1 string
}

// AccessChanges returns one for each way in which a bundle grants something.
func AccessChanges(t testing.TB) []AccessChange {
	const (
		head    = "apiVersion: rbac.authorization.k8s.io/v1\nkind: %s\nmetadata: {name: lamp-%s, labels: {%s}}\n%s\n"
		secrets = `rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]`
		own     = "{kind: ServiceAccount, name: lamp, namespace: lamp}"
		gained  = "added ServiceAccount lamp (cluster): get secrets"
		lost    = "removed ServiceAccount lamp (cluster): get secrets"
	)
	role := func(name, labels, body string) string { return fmt.Sprintf(head, "ClusterRole", name, labels, body) }
	selecting := func(label string) string {
		return "aggregationRule: {clusterRoleSelectors: [{matchLabels: {" + label + "}}]}"
	}
	binding := func(subjects string) string {
		return fmt.Sprintf(head, "ClusterRoleBinding", "bound", "",
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lamp-top}\nsubjects: ["+subjects+"]")
	}
	lamp := WithoutWebhook(Lamp()).Replacing(t, "  - {type: OwnNamespace, supported: true}\n", "")
	bound := lamp.With(role("top", "", secrets), binding(own))
	nested := lamp.With(role("top", "", selecting("lamp: middle")), binding(own),
		role("middle", "lamp: middle", selecting("lamp: bottom")))
	deep := nested.With(role("bottom", "lamp: bottom", secrets))
	onlyCluster := lamp.Replacing(t, "      permissions:\n", "      clusterPermissions:\n",
		"      clusterPermissions:\n      - serviceAccountName: lamp\n        rules:\n        - {verbs: [list",
		"        - {verbs: [list")

	both := func(name string, was, now Tree, want string) AccessChange {
		return AccessChange{name, was, now, want, want}
	}
	return []AccessChange{
		both("a verb changes", lamp, lamp.Replacing(t, "[list, watch]", "[list, get]"),
			"added ServiceAccount lamp (cluster): get nodes\nremoved ServiceAccount lamp (cluster): watch nodes"),
		both("permissions hold everywhere", onlyCluster, lamp,
			"added ServiceAccount lamp (cluster): get,list,watch namespaces"),
		both("a shipped binding comes", lamp, bound, gained),
		both("an account elsewhere is another subject", bound,
			lamp.With(role("top", "", secrets), binding(own+", {kind: ServiceAccount, name: lamp, namespace: other}")),
			"added ServiceAccount other/lamp (cluster): get secrets"),
		both("aggregation has any depth", nested, deep, gained),
		both("view gains", lamp,
			lamp.With(role("viewer", `rbac.authorization.k8s.io/aggregate-to-view: "true"`,
				`rules: [{apiGroups: [lamp.example.com], resources: [dimmers], verbs: [get]}]`)),
			"added ClusterRole view (wherever it is bound): get dimmers.lamp.example.com"),
		{
			"a shipped binding goes", bound, lamp,
			"kept ServiceAccount lamp (cluster): get secrets; kubectl delete clusterrolebinding lamp-bound", lost,
		},
		{
			"an aggregated role goes", deep, nested,
			"kept ServiceAccount lamp (cluster): get secrets; kubectl delete clusterrole lamp-bottom", lost,
		},
	}
}
