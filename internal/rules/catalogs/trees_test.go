package catalogs_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// public returns a package's folder with a ci.yaml, and releases that each replace the one before.
func public(t *testing.T, ci string, more testutil.Tree, ranges ...string) string {
	dir := t.TempDir()
	replaces := ""
	for i, offered := range ranges {
		version := fmt.Sprintf("1.%d.0", i)
		files := testutil.LampRelease(t, version, replaces).Replacing(t, "1.30.0", "1.20.0")
		files["metadata/annotations.yaml"] += "  com.redhat.openshift.versions: '" + offered + "'\n"
		files.Write(t, filepath.Join(dir, version))
		replaces = version
	}
	testutil.Tree{"ci.yaml": ci}.Write(t, dir)
	return more.Write(t, dir)
}

func TestATreeAsThePipelinePublishesIt(t *testing.T) {
	const (
		byReplaces = "updateGraph: replaces-mode"
		basic      = "fbc: {catalog_mapping: [{template_name: a.yaml, type: olm.template.basic}]}"
		semver     = "fbc: {catalog_mapping: [{template_name: a.yaml, type: olm.semver}]}"
	)
	placed := func(first, second string) testutil.Tree {
		return testutil.Tree{
			"1.0.0/release-config.yaml": "catalog_templates: [{template_name: a.yaml, " + first + "}]",
			"1.1.0/release-config.yaml": "catalog_templates: [{template_name: a.yaml, " + second + "}]",
		}
	}
	moved := func(to string, files testutil.Tree) testutil.Tree {
		out := testutil.Tree{}
		for name, text := range files {
			out[to+"/"+name] = text
		}
		return out
	}
	template := func(entries string) testutil.Tree {
		return testutil.Tree{"catalog-templates/a.yaml": "schema: olm.template.basic\nentries: [" + entries + "]"}
	}
	two := []string{"v4.12", "v4.12"}
	for _, tt := range []struct {
		rule, ci string
		more     testutil.Tree
		ranges   []string
		want     string
	}{
		{"a later release may need a later OpenShift", byReplaces, nil, []string{"v4.18", "v4.18", "v4.19"}, ""},
		{
			"a range takes a release out of the way", byReplaces, nil, []string{"v4.18", "=v4.18", "v4.18"},
			`^\S+ warning openshift-stranded: on OpenShift 4.19 and later, .*v1.0.0.*\n\S+ warning pipeline-refuses: .*\n$`,
		},
		{
			"a forgotten replaces", byReplaces, moved("1.2.0", testutil.LampRelease(t, "1.2.0", "")), two,
			`warning upgrade-stranded: .*lamp.v1.1.0`,
		},
		{
			"one folder too deep", byReplaces, moved("1.2.0/bundle", testutil.LampRelease(t, "1.2.0", "1.1.0")), two,
			`^\S+ warning layout-differs: .*deeper.*\n$`,
		},
		{
			"a folder of another version", byReplaces, moved("1.3.0", testutil.LampRelease(t, "1.2.0", "1.1.0")), two,
			`^\S+ warning pipeline-refuses: the folder 1.3.0.*\n$`,
		},
		{"a new basic template", basic, placed("channels: [s]", "channels: [s], replaces: lamp.v1.0.0"), two, ""},
		{
			"a key in another case", basic, placed("channels: [s]", "channels: [s], Replaces: lamp.v1.0.0"), two,
			`(?s)error channel-heads.*warning edges-unread: .*Replaces|(?s)Replaces.*error channel-heads`,
		},
		{"a new semver template", semver, placed("channels: [Fast]", "channels: [Fast]"), two, ""},
		{"a list that it lacks", semver, placed("channels: [Fast]", "channels: [fast]"), two, `pipeline-refuses: .*"fast"`},
		{
			"a release twice", basic, template("{schema: olm.channel, name: s, entries: [{name: a}, {name: a}]}"), two[:1],
			"error catalog-invalid: .*twice",
		},
	} {
		dir := public(t, tt.ci, tt.more, tt.ranges...)
		testutil.Matches(t, tt.rule, tt.want, checked.Spell(t, check.Request{}, "", dir))
	}
}

func TestTheFormOfACatalogForOpenShift(t *testing.T) {
	config := checked.Channel(t, "a", "[{name: v1.0.0}]")
	config.Bundles[0].Properties = append(config.Bundles[0].Properties, property.MustBuildBundleObject([]byte("{}")))
	files := testutil.ReadTree(t, testutil.WriteCatalog(t, config))
	for folder, want := range map[string]string{"catalogs/v4.16": "",
		"catalogs/v4.17": `^\S+ warning metadata-form.*\n$`} {
		testutil.Matches(t, folder, want,
			checked.Spell(t, check.Request{}, "", files.Write(t, filepath.Join(t.TempDir(), folder))))
	}
}

func TestASwitchOfChannelsIsAStep(t *testing.T) {
	config := checked.Channel(t, "lamp", "[{name: v1.0.0}, {name: v1.1.0, skipRange: <1.1.0}]")
	fast := config.Channels[0]
	fast.Name = "fast"
	fast.Entries = fast.Entries[1:]
	config.Channels[0].Entries = config.Channels[0].Entries[:1]
	config.Channels = append(config.Channels, fast)
	bundles := checked.Lamps(t, map[string]testutil.Tree{
		"1.0.0": testutil.Lamp(), "1.1.0": testutil.Lamp().Replacing(t, "app: lamp", "app: light"),
	})
	testutil.Matches(t, "the findings", `^\S+ warning selector-changed: after a switch to the channel fast.*\n$`,
		checked.Spell(t, check.Request{Bundles: bundles}, "", testutil.WriteCatalog(t, config)))
}

func TestWithATreeATemplateIsNotPulled(t *testing.T) {
	bundles := checked.Lamps(t, map[string]testutil.Tree{
		"1.0.0": testutil.Lamp(), "1.1.0": testutil.Lamp().Replacing(t, "app: lamp", "app: light"),
	})
	dir := testutil.Tree{"basic.yaml": `schema: olm.template.basic
entries:
- {schema: olm.package, name: lamp, defaultChannel: s}
- {schema: olm.channel, package: lamp, name: s,
   entries: [{name: lamp.v1.0.0}, {name: lamp.v1.1.0, replaces: lamp.v1.0.0}]}
- {schema: olm.bundle, image: "registry.invalid/lamp:v1.0.0"}
- {schema: olm.bundle, image: "registry.invalid/lamp:latest"}
`}.Write(t, t.TempDir())
	testutil.Matches(t, "the findings", `^\S+ error selector-changed.*\n$`,
		checked.Spell(t, check.Request{Bundles: bundles}, "", filepath.Join(dir, "basic.yaml")))
}
