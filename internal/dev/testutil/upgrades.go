package testutil

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Upgrade is a step between two lamps, with the severity and the name of what the step should draw on each OLM.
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
		{"a field goes", lamp, edit(colour, ""), "", schema},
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
	out = slices.Concat(out, narrowings(t), retirements(t))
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

// narrowings change what the stored Bulb's 9 watts must fit.
func narrowings(t testing.TB) []Upgrade {
	const (
		watts      = "watts: {type: integer"
		mayFail    = "warning crd-schema-changed"
		fails      = "error crd-schema-changed"
		conversion = `  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: none, namespace: none}}}
  versions:
`
	)
	with := func(keywords string) Tree { return Lamp().Replacing(t, watts, watts+", "+keywords) }
	converting := func(files Tree) Tree { return files.Replacing(t, "  versions:\n", conversion) }
	return []Upgrade{
		{"a value is ruled out", Lamp(), with("not: {enum: [9]}"), mayFail, fails},
		{"a multiple is asked for", Lamp(), with("multipleOf: 2"), mayFail, fails},
		{"a limit becomes exclusive", with("maximum: 9"), with("maximum: 9, exclusiveMaximum: true"), mayFail, fails},
		{"allOf narrows", with("allOf: [{minimum: 1}]"), with("allOf: [{minimum: 10}]"), mayFail, fails},
		{"a limit rises", with("maximum: 9"), with("maximum: 10"), "", ""},
		{"a converting CRD narrows", converting(Lamp()), converting(with("maximum: 5")), "note crd-schema-changed", fails},
	}
}

// retirements take away a CRD or a version, or add a version that differs.
func retirements(t testing.TB) []Upgrade {
	const (
		ownsV1     = "    - {name: bulbs.lamp.example.com, kind: Bulb, version: v1}\n"
		ownsV2     = "    - {name: bulbs.lamp.example.com, kind: Bulb, version: v2}\n"
		served     = "- name: v2\n    served: true"
		notServed  = "- name: v2\n    served: false"
		turnedOff  = "note crd-version-turned-off"
		stays      = "note crd-dropped"
		conversion = `  webhookdefinitions:
  - {type: ConversionWebhook, generateName: convert.lamp.example.com, deploymentName: lamp, containerPort: 443,
     sideEffects: None, admissionReviewVersions: [v1], webhookPath: /convert, conversionCRDs: [bulbs.lamp.example.com]}
`
	)
	two := AlsoServing(t, "v2")
	servedLast := two.Replacing(t, ownsV1+ownsV2, ownsV2+ownsV1)

	kept := Lamp().Replacing(t, "  name: bulbs.lamp.example.com\n",
		"  name: bulbs.lamp.example.com\n  annotations: {helm.sh/resource-policy: keep}\n")
	none := Lamp().Replacing(t, ownsV1, "      []\n")
	delete(none, "manifests/bulbs.yaml")

	// A conversion webhook needs AllNamespaces to be the only mode.
	plain := func(files Tree) Tree {
		return WithoutWebhook(files).Replacing(t, "  - {type: OwnNamespace, supported: true}\n", "")
	}
	differing := plain(two)
	differing["manifests/bulbs.yaml"] = strings.TrimSuffix(two["manifests/bulbs.yaml"],
		"{type: string}\n") + "{type: integer}\n"
	converted := maps.Clone(differing)
	converted[LampCSV] += conversion

	budget := Lamp().With("{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: lamp}, spec: {}}")
	return []Upgrade{
		{"the last owned version is turned off", two, two.Replacing(t, served, notServed), turnedOff, ""},
		{"another owned version is turned off", servedLast, servedLast.Replacing(t, served, notServed), turnedOff, ""},
		{"a CRD goes", Lamp(), none, stays, "warning crd-dropped"},
		{"a kept CRD goes", kept, none, stays, stays},
		{"served versions differ", plain(Lamp()), differing, "", "error crd-schema-changed"},
		{"the CSV converts between them", plain(Lamp()), converted, "", ""},
		{"a removed API comes", Lamp(), budget, "", ""},
	}
}

var admissionWebhooks = regexp.MustCompile(`(?s)  webhookdefinitions:.*?  install:`)

// WithoutWebhook returns a lamp whose Bulbs a test can store, and whose install is short.
func WithoutWebhook(files Tree) Tree {
	files = maps.Clone(files)
	files[LampCSV] = admissionWebhooks.ReplaceAllString(files[LampCSV], "  install:")
	return files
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
