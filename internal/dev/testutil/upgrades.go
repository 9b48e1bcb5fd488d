package testutil

import (
	"strings"
	"testing"
)

// Upgrade is a step between two lamps, with the severity and the name of what check should find on each OLM.
// The cluster suite takes the same steps, with one Bulb stored that has no colour.
type Upgrade struct {
	Name       string
	Old, New   Tree
	OnV0, OnV1 string
}

// AlsoServing returns the lamp with a further version of its CRD, which has the same schema.
func AlsoServing(t testing.TB, version string) Tree {
	_, first, _ := strings.Cut(lampCRD, "  versions:\n")
	further := strings.NewReplacer("name: v1", "name: "+version, "storage: true", "storage: false").Replace(first)
	owned := "    - {name: bulbs.lamp.example.com, kind: Bulb, version: v1}\n"
	return Lamp().Replacing(t, first, first+further, owned, owned+strings.Replace(owned, "v1", version, 1))
}

// Upgrades returns each break that olmlabel predicts, and a harmless twin of it.
func Upgrades(t testing.TB) []Upgrade {
	lamp := Lamp()
	edit := func(pairs ...string) Tree { return lamp.Replacing(t, pairs...) }
	const (
		version = "error crd-version-dropped"
		scope   = "error crd-scope-changed"
		schema  = "error crd-schema-changed"
		mode    = "warning install-mode-dropped"
		colour  = "              colour: {type: string}\n"
	)
	unserved := AlsoServing(t, "v2")
	out := []Upgrade{
		{"a stored version goes", lamp, edit("- name: v1", "- name: v2", "version: v1}", "version: v2}"), version, version},
		{"a version comes", lamp, unserved, "", ""},
		{"a served version goes", unserved, lamp, "note crd-version-dropped", "note crd-version-dropped"},
		{"the scope changes", lamp, edit("scope: Namespaced", "scope: Cluster"), scope, scope},
		{"a field comes", lamp, edit(colour, colour+"              size: {type: string}\n"), "", ""},
		{"a field goes", lamp, edit(colour, ""), "note crd-schema-changed", schema},
		{
			"a field is required",
			lamp,
			edit(colour, colour+"            required: [colour]\n"),
			"warning crd-schema-changed",
			schema,
		},
		{"the mode in use goes", lamp, edit("AllNamespaces, supported: true", "AllNamespaces, supported: false"), mode, mode},
		{
			"a selector changes",
			lamp,
			edit("{app: lamp}", "{app: lamp, a: b}"),
			"error selector-changed",
			"error selector-changed",
		},
		{"a pod label comes", lamp, edit("labels: {app: lamp}", "labels: {app: lamp, a: b}"), "", ""},
		{
			"a ConfigMap goes",
			lamp.With("{apiVersion: v1, kind: ConfigMap, metadata: {name: lamp}}"),
			lamp,
			"note object-dropped",
			"note object-dropped",
		},
	}
	const fixed = "error immutable-changed"
	out = append(out, Upgrade{"a CRD's kind changes", lamp, edit("kind: Bulb", "kind: Tube"), fixed, fixed})
	for _, o := range frozenObjects {
		old := lamp.With(strings.Replace(o.manifest, "METADATA", "metadata: {name: lamp}", 1))
		out = append(out,
			Upgrade{o.what + " changes", old, old.Replacing(t, o.breaks[:]...), fixed, fixed},
			Upgrade{o.what + " stays", old, old.Replacing(t, o.harmless[:]...), "", ""})
	}
	return out
}

var frozenObjects = []struct {
	what, manifest   string
	breaks, harmless [2]string
}{
	{
		"a roleRef",
		`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
METADATA
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: readers}]`,
		[2]string{"name: view", "name: edit"}, [2]string{"readers", "others"},
	},
	{
		"a priority", "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nMETADATA\nvalue: 7\ndescription: low",
		[2]string{"value: 7", "value: 8"}, [2]string{"description: low", "preemptionPolicy: PreemptLowerPriority"},
	},
	{
		"a Secret's type", "apiVersion: v1\nkind: Secret\nMETADATA\ntype: Opaque\nstringData: {a: one}",
		[2]string{"Opaque", "example.com/other"}, [2]string{"a: one", "a: two"},
	},
	{
		"immutable data", "apiVersion: v1\nkind: ConfigMap\nMETADATA\nimmutable: true\ndata: {a: one}",
		[2]string{"a: one", "a: two"}, [2]string{"{a: one}", `{"a": "one"}`},
	},
	{
		"a Service's address", "apiVersion: v1\nkind: Service\nMETADATA\nspec: {ports: [{port: 80}]}",
		[2]string{"{ports:", "{clusterIP: None, ports:"}, [2]string{"port: 80", "port: 81"},
	},
}
