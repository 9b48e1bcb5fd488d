package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func sinceMain(t *testing.T, path string) string {
	t.Helper()
	return checked.Spell(t, check.Request{Since: "main"}, "", path)
}

func TestSinceBlamesOnlyTheNewWork(t *testing.T) {
	release := func(version, replaces, app string) testutil.Tree {
		return testutil.LampRelease(t, version, replaces).Replacing(t, "app: lamp", "app: "+app)
	}
	for _, tt := range []struct {
		rule, want string
		work       map[string]testutil.Tree
		deleted    string
	}{
		{rule: "a broken history is not reported", want: "^$"},
		{
			rule: "nor beside a sound release", want: "^$",
			work: map[string]testutil.Tree{"1.3.0": release("1.3.0", "1.2.0", "b")},
		},
		{
			rule: "the step into a new release", want: `^\S+ error selector-changed: .*lamp.v1.2.0.*\n$`,
			work: map[string]testutil.Tree{"1.3.0": release("1.3.0", "1.2.0", "c")},
		},
		{
			rule: "the step out of an edited release",
			want: `(?s)note release-edited: lamp.v1.1.0 .*error selector-changed: .*lamp.v1.1.0`,
			work: map[string]testutil.Tree{"1.1.0": release("1.1.0", "1.0.0", "a")},
		},
		{
			rule: "a release that follows none", want: `upgrade-stranded|channel-heads`,
			work: map[string]testutil.Tree{"1.3.0": release("1.3.0", "1.1.0", "b")},
		},
		{rule: "what a deletion strands", want: `upgrade-stranded: .*lamp.v1.0.0`, deleted: "1.1.0"},
	} {
		t.Run(tt.rule, func(t *testing.T) {
			t.Chdir(t.TempDir())
			release("1.0.0", "", "a").Write(t, "lamp/1.0.0")
			release("1.1.0", "1.0.0", "b").Write(t, "lamp/1.1.0")
			release("1.2.0", "1.1.0", "b").Write(t, "lamp/1.2.0")
			testutil.Commit(t, ".")
			for version, files := range tt.work {
				files.Write(t, filepath.Join("lamp", version))
			}
			if tt.deleted != "" {
				testutil.Check(t, os.RemoveAll(filepath.Join("lamp", tt.deleted)))
			}
			testutil.Matches(t, "the findings", tt.want, sinceMain(t, "."))
		})
	}
}

func TestSinceTakesTheLastReleaseFromGit(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Lamp().Write(t, "bundle")
	testutil.Commit(t, ".")
	testutil.LampRelease(t, "1.1.0", "1.0.0").Write(t, "bundle")
	testutil.Same(t, "a sound release", "", sinceMain(t, "bundle"))
	testutil.LampRelease(t, "1.1.0", "1.0.0").Replacing(t, "Namespaced", "Cluster").Write(t, "bundle")
	testutil.Matches(t, "a broken one", `^\S+ error crd-scope-changed.*\n$`, sinceMain(t, "bundle"))
	testutil.Lamp().Replacing(t, "displayName: Lamp", "displayName: Light").Write(t, "bundle")
	testutil.Same(t, "an edit that installs the same", "", sinceMain(t, "bundle"))

	testutil.Check(t, os.RemoveAll("bundle"))
	testutil.LampRelease(t, "1.1.0", "1.0.0").Replacing(t, "Namespaced", "Cluster").Write(t, "renamed")
	for _, arg := range []string{"renamed", "."} {
		testutil.Matches(t, "a renamed folder", `^\S+ error crd-scope-changed.*\n$`, sinceMain(t, arg))
	}
}

func TestSinceNamesWhatItPassesOver(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Lamp().Write(t, "lamp/1.0.0")
	testutil.Commit(t, ".")
	testutil.Tree{"manifest/a.clusterserviceversion.yaml": "kind: ClusterServiceVersion"}.Write(t, "lamp/1.1.0")
	report, err := (&check.Request{Since: "main"}).Run(t.Context(), []string{"."})
	testutil.Check(t, err)
	testutil.Matches(t, "the files", `^\S+version.yaml$`, strings.Join(report.Unrelated, " "))
	testutil.Matches(t, "the findings", `^\S+ note passed-over: .*in no bundle`, sinceMain(t, "."))

	testutil.Commit(t, testutil.Lamp().Write(t, "other"))
	_, err = (&check.Request{Since: "main"}).Run(t.Context(), []string{"."})
	testutil.Matches(t, "a clone within the clone", "other: this folder is another git clone", fmt.Sprint(err))
}

func TestSinceLooksAtTheCatalogAroundAChange(t *testing.T) {
	lamp := testutil.ReadTree(t, checked.LampCatalog(t, "[{name: v1.0.0}]"))["index.yaml"]
	torch := strings.ReplaceAll(lamp, "lamp", "torch")
	const deprecation = `{schema: olm.deprecations, package: lamp, entries: [{message: old,
  reference: {schema: olm.bundle, name: lamp.v1.0.0}}]}`
	const readme = "A catalog.\nIt has: lamps\n"
	for _, tt := range []struct {
		rule, want string
		added      testutil.Tree
		deleted    string
	}{
		{"a renamed folder", "^$", testutil.Tree{"a/light/index.yaml": lamp}, "a/lamp"},
		{"a renamed file", "^$", testutil.Tree{"a/lamp/all.yaml": lamp}, "a/lamp/index.yaml"},
		{"a move to another catalog", "package-gone", testutil.Tree{"c/lamp/index.yaml": lamp}, "a/lamp"},
		{"a renamed catalog", "^$", testutil.Tree{"c/lamp/index.yaml": lamp, "c/torch/index.yaml": torch}, "a"},
		{"a copied folder", "catalog-invalid: .*declared twice", testutil.Tree{"a/light/index.yaml": lamp}, ""},
		{"a copied file", "catalog-invalid: .*declared twice", testutil.Tree{"a/lamp/index.yaml.orig": lamp}, ""},
		{"a copied catalog", "^$", testutil.Tree{"c/lamp/index.yaml": lamp}, ""},
		{"a new package in two catalogs", "^$", testutil.Tree{"b/torch/i.yaml": torch, "c/torch/i.yaml": torch}, ""},
		{"a second catalog of one file", "^$", testutil.Tree{"files/2.yaml": lamp}, ""},
		{"a sound file beside the package", "^$", testutil.Tree{"a/old.yaml": deprecation}, ""},
		{
			"a break of the unchanged file beside it", "old.yaml:1 error catalog-invalid",
			testutil.Tree{"b/lamp/index.yaml": strings.ReplaceAll(lamp, "1.0.0", "1.1.0")}, "",
		},
		{"a file that opm cannot read", "^README.md:1 error", testutil.Tree{"a/lamp/README.md": readme}, ""},
		{"one beside the packages", "^README.md:1 error", testutil.Tree{"a/README.md": readme}, ""},
		{"one that is ignored", "^$", testutil.Tree{"b/lamp/README.md": readme + "more"}, ""},
		{"one that is no longer ignored", "^README.md:1 error", nil, "b/.indexignore"},
		{"one beside the catalogs", "^$", testutil.Tree{"README.md": readme}, ""},
	} {
		t.Run(tt.rule, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testutil.Tree{
				".indexignore":       "OWNERS",
				"a/lamp/index.yaml":  lamp,
				"a/torch/index.yaml": torch,
				"b/.indexignore":     "*.md",
				"b/lamp/index.yaml":  lamp,
				"b/lamp/old.yaml":    deprecation,
				"b/lamp/README.md":   readme,
				"files/1.yaml":       lamp,
			}.Write(t, "catalogs")
			testutil.Commit(t, ".")
			if tt.deleted != "" {
				testutil.Check(t, os.RemoveAll(filepath.Join("catalogs", tt.deleted)))
			}
			tt.added.Write(t, "catalogs")
			testutil.Matches(t, "the findings", tt.want, sinceMain(t, "catalogs"))
		})
	}
}

func TestSinceJudgesACatalogAgainstItsFormerSelf(t *testing.T) {
	t.Chdir(t.TempDir())
	publish := func(entries string) { testutil.ReadTree(t, checked.LampCatalog(t, entries)).Write(t, "catalog/lamp") }
	const stranding = "{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0, skips: [v1.1.0]}"
	publish("[" + stranding + "]")
	testutil.Commit(t, ".")
	publish("[" + stranding + ", {name: v1.3.0, replaces: v1.2.0}]")
	testutil.Same(t, "what was stranded before", "", sinceMain(t, "catalog"))
	publish("[" + stranding + ", {name: v1.3.0, replaces: v1.2.0, skips: [v1.2.0]}]")
	testutil.Matches(t, "what is stranded now", `upgrade-stranded: .*1 release .*: lamp.v1.1.0 `, sinceMain(t, "catalog"))
	testutil.Check(t, os.RemoveAll("catalog/lamp"))
	testutil.Matches(t, "a package that is gone", `warning \S+-gone`, sinceMain(t, "catalog"))
}

func TestSinceJudgesAChangedBundleAlongACatalogsEdges(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.ReadTree(t, checked.LampCatalog(t, "[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}]")).Write(t,
		"catalog/lamp")
	testutil.Lamp().Write(t, "operators/lamp/1.0.0")
	next := testutil.LampRelease(t, "1.1.0", "").Replacing(t, "Namespaced", "Cluster")
	next.Write(t, "operators/lamp/1.1.0")
	testutil.Commit(t, ".")
	gate := func() string {
		return checked.Spell(t, check.Request{Since: "main", Bundles: "operators"}, "", "catalog")
	}
	testutil.Same(t, "what was broken before", "", gate())
	next.Replacing(t, "app: lamp", "app: light").Write(t, "operators/lamp/1.1.0")
	testutil.Matches(t, "what the change breaks", `error selector-changed: .*cut off from lamp.v1.1.0`, gate())
	testutil.Same(t, "and no more", false, strings.Contains(gate(), "crd-scope-changed"))
}

func TestSinceJudgesAChangeOfTheUpdateGraph(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Lamp().Write(t, "lamp/1.0.0")
	testutil.LampRelease(t, "1.1.0", "").Write(t, "lamp/1.1.0")
	testutil.Tree{"ci.yaml": "updateGraph: semver-mode"}.Write(t, "lamp")
	testutil.Commit(t, ".")
	testutil.Tree{"ci.yaml": "updateGraph: replaces-mode"}.Write(t, "lamp")
	testutil.Matches(t, "the findings", `lamp.v1.0.0`, sinceMain(t, "."))
}

func TestSinceChecksAllThatAChangedConfigGoverns(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Lamp().Write(t, "lamp/1.0.0")
	testutil.Lamp().Replacing(t, "lamp", "torch").Write(t, "torch/1.0.0")
	testutil.Commit(t, ".")
	testutil.Tree{"olmlabel.yaml": "formatVersion: 1"}.Write(t, "torch")
	request := check.Request{Since: "main", Inputs: config.Inputs{Nearest: &config.Nearest{}}}
	report, err := request.Run(t.Context(), []string{"."})
	testutil.Check(t, err)
	testutil.Same(t, "bundles", 1, len(report.Entries))
	testutil.Same(t, "the bundle", filepath.Join("torch", "1.0.0"), report.Entries[0].Path)
}

func TestSinceFindsAPackagesHistoryInFoldersThatDidNotChange(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Lamp().Write(t, "releases/spring/lamp")
	testutil.Lamp().Replacing(t, "v1: lamp", "v1: torch").Write(t, "releases/summer/torch")
	testutil.Tree{"manifests/a.yaml": "kind: [", "metadata/annotations.yaml": "a: b"}.Write(t, "releases/old/broken")
	testutil.Commit(t, ".")
	testutil.LampRelease(t, "1.1.0", "1.0.0").Replacing(t, "Namespaced", "Cluster").Write(t, "releases/autumn/lamp")
	testutil.Matches(t, "an earlier release", `^\S+ error crd-scope-changed.*\n$`, sinceMain(t, "releases"))

	testutil.Commit(t, ".")
	testutil.Lamp().Replacing(t, "v1: lamp", "v1: candle").Write(t, "releases/winter/candle")
	testutil.Matches(t, "another package", `note crd-shared: the packages candle, lamp, torch`, sinceMain(t, "releases"))
}

func TestARepositoryWithACatalogForEachOpenShift(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Lamp().Write(t, filepath.Join("operators", "lamp", "1.0.0"))
	for _, version := range []string{"v4.15", "v4.16"} {
		testutil.ReadTree(t, checked.LampCatalog(t, "[{name: v1.0.0}]")).Write(t, filepath.Join("catalogs", version, "lamp"))
	}
	testutil.Same(t, "each is a catalog of its own", "", checked.Spell(t, check.Request{}, "", "operators", "catalogs"))

	testutil.Commit(t, ".")
	testutil.Check(t, os.RemoveAll(filepath.Join("catalogs", "v4.15")))
	testutil.Matches(t, "retiring one", `^v4.15:0 \w+ package-gone: .*\n$`,
		checked.Spell(t, check.Request{Since: "main"}, "", "operators", "catalogs"))
}
