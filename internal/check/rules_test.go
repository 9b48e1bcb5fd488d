package check_test

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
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
		{"that some cluster serves", edit(minimum, "").With(budget), "", `note api-removed: .*1.24 at the latest`},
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
		testutil.Matches(t, tt.rule, tt.want, spell(t, &check.Request{}, tt.config, tt.files.Write(t, t.TempDir())))
	}
}

func TestWhetherOLMv1InstallsABundle(t *testing.T) {
	lamp := testutil.Lamp()
	gated := lamp.Replacing(t, "AllNamespaces, supported: true", "AllNamespaces, supported: false")
	needy := lamp.Replacing(t, "    owned:\n", "    required: [{name: a.example.com, kind: A, version: v1}]\n    owned:\n")
	for _, tt := range []struct {
		files        testutil.Tree
		config, want string
		installs     finding.Installs
	}{
		{lamp, "", "", finding.Yes},
		{gated, "", "error v1-gate", finding.WithGate},
		{gated, "installMode: OwnNamespace", "note v1-gate", finding.WithGate},
		{needy, "", "error v1-dependency", finding.No},
		{needy, "check: {disable: [v1-dependency]}", "", finding.No},
		{gated.Replacing(t, "OwnNamespace", "MultiNamespace"), "", "error not-installable", finding.No},
	} {
		request := check.Request{Inputs: config.Inputs{File: fixture.Config(t, "olm: v1\n"+tt.config)}}
		report, err := request.Run(t.Context(), []string{tt.files.Write(t, t.TempDir())})
		testutil.Check(t, err)
		testutil.Matches(t, "the findings", tt.want, fixture.Spell(report.All()))
		testutil.Same(t, "the verdict with "+tt.want, tt.installs, report.Entries[0].Verdict.Installs)
	}
}

func TestAValueThatNoReleaseChangesIsNoVersion(t *testing.T) {
	selecting := func(value string) testutil.Tree { return testutil.Lamp().Replacing(t, "app: lamp", "app: "+value) }
	for second, want := range map[string]string{"v0.3": `^(\S+ note upgrade-.*\n)+$`, "v0.4": "version-in-selector"} {
		root := lampsIn(t, map[string]testutil.Tree{"1.0.0": selecting("v0.3"), "1.1.0": selecting(second)})
		testutil.Matches(t, second, want, spell(t, &check.Request{}, "", root))
		testutil.Matches(t, "alone", "version-in-selector", spell(t, &check.Request{}, "", filepath.Join(root, "1.0.0")))
	}
}

func TestAcceptCanNameAPackage(t *testing.T) {
	root := lampsIn(t, map[string]testutil.Tree{
		"1.0.0": testutil.Lamp(), "1.1.0": testutil.Lamp().Replacing(t, "{app: lamp}", "{app: b}"),
	})
	for pkg, want := range map[string]string{"": "note", ", package: lamp": "note", ", package: other": "error"} {
		request := &check.Request{Previous: []string{filepath.Join(root, "1.0.0")}}
		configText := "check: {accept: [{check: selector-changed, version: 1.1.0" + pkg + "}]}"
		testutil.Matches(t, pkg, want+" selector-changed", spell(t, request, configText, filepath.Join(root, "1.1.0")))
	}
}
