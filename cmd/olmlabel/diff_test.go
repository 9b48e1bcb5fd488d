package main

import (
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// lamps writes each release to a folder of its version's name.
func lamps(t *testing.T, releases map[string]testutil.Tree) (root string) {
	root = t.TempDir()
	for version, files := range releases {
		files.Replacing(t, "1.0.0", version).Write(t, filepath.Join(root, version))
	}
	return root
}

func clusterScopedLamp(t *testing.T) testutil.Tree {
	return testutil.Lamp().Replacing(t, "scope: Namespaced", "scope: Cluster")
}

func TestABreakFailsCheckUnlessItIsAccepted(t *testing.T) {
	root := lamps(t, map[string]testutil.Tree{"1.0.0": testutil.Lamp(), "2.0.0": clusterScopedLamp(t)})
	for version, want := range map[string]string{
		"2.0.0": `(?s)note: .*accepts it.*0 errors`,
		"2.0.1": `1 upgrade checked\n1 bundle: 1 error`,
	} {
		config := "formatVersion: 1\ncheck: {accept: [{check: crd-scope-changed, version: " + version + "}]}"
		file := filepath.Join(testutil.Tree{"c.yaml": config}.Write(t, t.TempDir()), "c.yaml")
		stdout, _, _ := olmlabel(t, "check", "--config", file, "--previous", root+"/1.0.0", root+"/2.0.0")
		testutil.Matches(t, "accepted for "+version, want, stdout)
		verdict := mustRun(t, "diff", "--config", file, root+"/1.0.0", root+"/2.0.0")
		testutil.Matches(t, "accepting a break does not mend it", `^.*: the upgrade (can|would) fail`, verdict)
	}
	stdout := mustRun(t, "check", "--strict", root)
	testutil.Matches(t, "a guess gives only notes",
		`(?s)note: .*\[crd-scope-changed\].*next lower version, lamp.v1.0.0`, stdout)
}

func TestAnUnlikelyPreviousIsNoted(t *testing.T) {
	following := func(name string) testutil.Tree {
		return testutil.Lamp().Replacing(t, "  version: 1.0.0", "  replaces: "+name+"\n  version: 1.0.0")
	}
	root := lamps(t, map[string]testutil.Tree{
		"1.1.0": testutil.Lamp(), "1.2.0": following("lamp.v1.1.0"), "1.3.0": following("lamp.v1.1.0"),
	})
	for _, tt := range []struct{ rule, from, to, want string }{
		{"the edge is there", "1.1.0", "1.2.0", `^1 upgrade checked`},
		{"a release follows itself", "1.2.0", "1.2.0", `^1 upgrade checked`},
		{"the two are swapped", "1.2.0", "1.1.0", `note: lamp.v1.1.0 has a lower version than lamp.v1.2.0`},
		{"replaces was not updated", "1.2.0", "1.3.0", `note: the CSV follows lamp.v1.1.0, and not lamp.v1.2.0`},
	} {
		stdout := mustRun(t, "check", "--strict", "--previous", filepath.Join(root, tt.from), filepath.Join(root, tt.to))
		testutil.Matches(t, tt.rule, tt.want, stdout)
	}
}

func TestTheSummarySaysWhyNoUpgradeWasChecked(t *testing.T) {
	lamp := testutil.Lamp().Write(t, t.TempDir())
	testutil.Matches(t, "without an earlier release", `0 upgrades checked, since no earlier release was given\n`,
		mustRun(t, "check", lamp))
	stdout, _, _ := olmlabel(t, "check", "--output=github", "--previous", filepath.Join(lamp, "absent"), lamp)
	testutil.Matches(t, "with one that cannot be read", `cannot read the earlier release.*\n0 upgrades checked\n`, stdout)
}

func TestCheckFollowsACatalogsChannel(t *testing.T) {
	root := lamps(t, map[string]testutil.Tree{"1.0.0": testutil.Lamp(), "2.0.0": clusterScopedLamp(t)})
	catalog := mustRun(t, "render", "--edit-only", root) +
		`{"schema": "olm.package", "name": "lamp", "defaultChannel": "a"}
{"schema": "olm.channel", "package": "lamp", "name": "a",
  "entries": [{"name": "lamp.v1.0.0"}, {"name": "lamp.v2.0.0", "replaces": "lamp.v1.0.0"}]}`
	stdout, _, _ := olmlabel(t, "check", "--package=lamp", testutil.Tree{"index.json": catalog}.Write(t, t.TempDir()))
	testutil.Matches(t, "the edge is in the catalog alone", `error: .*\[crd-scope-changed\]`, stdout)
}

func TestDiffShowsTheFaultsOfTheNewBundle(t *testing.T) {
	withJob := testutil.Lamp().With("{apiVersion: batch/v1, kind: Job, metadata: {name: once}}")
	unreadable := testutil.Lamp()
	unreadable["metadata/dependencies.yaml"] = "dependencies: ["
	for _, tt := range []struct {
		rule     string
		was, now testutil.Tree
		want     string
	}{
		{"what OLM refuses", testutil.Lamp(), withJob, `(?s)the new bundle has errors.*kind Job.*\[not-installable\]`},
		{"even if it did before", withJob, withJob, `the new bundle has errors`},
		{"a file that opm ignores", testutil.Lamp(), unreadable, `! metadata/dependencies.yaml:1: opm silently ignores`},
		{"but only once", unreadable, unreadable, `nothing else changes`},
	} {
		got := mustRun(t, "diff", tt.was.Write(t, t.TempDir()), tt.now.Write(t, t.TempDir()))
		testutil.Matches(t, tt.rule, tt.want, got)
	}
}

func TestDiff(t *testing.T) {
	odd := clusterScopedLamp(t).With("{apiVersion: v1, kind: ConfigMap, metadata: {name: \"```\\n# @all <b>\"}}")
	root := lamps(t, map[string]testutil.Tree{"1.0.0": testutil.Lamp(), "2.0.0": odd})
	was := root + "/1.0.0"
	now := root + "/2.0.0"

	testutil.Matches(t, "text leads with the failure",
		`^lamp.v1.0.0 -> lamp.v2.0.0 on OLM v0: the upgrade would fail.\n\nWould fail\n`, mustRun(t, "diff", was, now))
	testutil.Matches(t, "Markdown keeps text in code", "````diff\n\\+ ConfigMap ```\\\\n# @all <b>\n.*\n````\n",
		mustRun(t, "diff", "-omarkdown", was, now))
	testutil.Matches(t, "JSON has the finding", `(?s)"check": "crd-scope-changed".*"access": \[\]`,
		mustRun(t, "diff", "-ojson", was, now))

	mustRun(t, "expand", "--edit-only", "--label=team=a", was)
	testutil.Matches(t, "an expanded release is taken as shipped", `label team: "a" -> "b" on 3 objects`,
		mustRun(t, "diff", "--label=team=b", was, was))

	_, stderr, _ := olmlabel(t, "diff", root+"/absent", now)
	testutil.Matches(t, "an unreadable release", "absent: cannot read the earlier release", stderr)
}

// The expected lines were read off the files of each pair.
func TestDiffOfPublicReleases(t *testing.T) {
	operators := filepath.Join(testutil.PublicRepository(t), "operators")
	for _, tt := range []struct{ was, now, want string }{
		{"keda/2.1.0", "keda/2.2.0", `would fail.*selector of Deployment keda-olm-operator`},
		{"kube-green/0.6.0", "kube-green/0.7.0", `still granted.*delete clusterrolebinding kube-green-manager-rolebinding`},
		{"kube-green/0.7.0", "kube-green/0.7.1", `kube-green:0.7.0 -> docker.io/kubegreen/kube-green:0.7.1`},
		{"dell-csm-operator/0.3.0", "dell-csm-operator/1.0.0", `- containerstoragemodules.storage.dell.com/v1alpha1`},
	} {
		text := mustRun(t, "diff", filepath.Join(operators, tt.was), filepath.Join(operators, tt.now))
		testutil.Matches(t, tt.now, "(?s)"+tt.want, text)
	}
}
