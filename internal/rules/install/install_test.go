package install_test

import (
	"maps"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestRulesOfOneBundle(t *testing.T) {
	lamp := testutil.Lamp()
	edit := func(pairs ...string) testutil.Tree { return lamp.Replacing(t, pairs...) }
	withFile := func(name, text string) testutil.Tree {
		files := maps.Clone(lamp)
		files[name] = text
		return files
	}
	const (
		image   = "image: example.com/lamp"
		minimum = "  minKubeVersion: 1.30.0\n"
		budget  = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}"
		oldCRD  = `{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition,
 metadata: {name: bulbs.lamp.example.com},
 spec: {group: lamp.example.com, version: v1, scope: Namespaced,
  names: {kind: Bulb, listKind: BulbList, plural: bulbs, singular: bulb}}}`
	)
	unserved := testutil.AlsoServing(t, "v2").Replacing(t, "v2\n    served: true", "v2\n    served: false")
	for _, tt := range []struct {
		rule         string
		files        testutil.Tree
		config, want string
	}{
		{"a dropped field", edit(image, image+", env: [{name: A, image: b}]"), "",
			`^\S+:47 warning unknown-field: .* template.spec.containers\[0\].env\[0\].image,.*\n$`},
		{"in a webhook too", edit("    sideEffects", "    path: /a\n    sideEffects"), "",
			`unknown-field: the webhook .* path,`},
		{"a number for text", edit(image, image+", env: [{name: A, value: b}, {name: B, value: 80}]"), "",
			`^\S+:47 error not-installable: .* the number 80 where.*\n$`},
		{"below an embedded struct", edit(image, image+", livenessProbe: {exec: {command: [true]}}"), "",
			`:47 error not-installable: .* the bool true where`},
		{"an empty one does no harm", edit(image, image+", other: {}"), "", ""},
		{"OLM ignores case", edit(image, image+", imagepullpolicy: Always"), "", ""},
		{"a removed API", lamp.With(budget), "", `error api-removed: .*1.25 removed, and minKubeVersion admits`},
		{"that some cluster serves", edit(minimum, "").With(budget), "", `warning api-removed: .*1.24 at the latest`},
		{
			"by the OpenShift range",
			edit(minimum, "", "annotations:\n", "annotations:\n  com.redhat.openshift.versions: v4.12-v4.14\n").With(budget),
			"", `error api-removed: .*com.redhat.openshift.versions admits`,
		},
		{"an old CRD has one finding", withFile("manifests/bulbs.yaml", oldCRD), "",
			`^\S+ error api-removed: .*v1beta1.*\n$`},
		{"an unserved last entry", unserved, "", `^\S+ error owned-version-unserved.*\n$`},
		{"which v1 does not read", unserved, "olm: v1", ""},
		{
			"a version as a number",
			withFile("metadata/properties.yaml", "properties: [{type: olm.maxOpenShiftVersion, value: 4.20}]"),
			"", `version-as-number: olm.maxOpenShiftVersion is the number 4.20`,
		},
		{"that keeps its digits", withFile("metadata/properties.yaml", "properties: [{type: a, value: 4.19}]"), "", ""},
	} {
		testutil.Matches(t, tt.rule, tt.want, checked.Bundle(t, tt.files, tt.config))
	}
}
