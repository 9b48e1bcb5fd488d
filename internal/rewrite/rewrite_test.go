package rewrite_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

func load(t *testing.T, files testutil.Tree) *rewrite.Bundle {
	t.Helper()
	b, err := rewrite.Origin{Name: "b", Files: files.FS()}.Load()
	testutil.Check(t, err)
	return b
}

func filesOf(t *testing.T) func(*rewrite.Result, error) testutil.Tree {
	return func(r *rewrite.Result, err error) testutil.Tree {
		t.Helper()
		testutil.Check(t, err)
		out := testutil.Tree{}
		for name, f := range r.Files {
			out[name] = string(f.Data)
		}
		return out
	}
}

func expand(t *testing.T, files testutil.Tree, config string) testutil.Tree {
	t.Helper()
	return filesOf(t)(load(t, files).Expand(fixture.Settings(t, config)))
}

const pinned = "namespace: ns\nlabels: {team: a, release: 'r{{.Version}}'}\n"

func TestWhatARunWrites(t *testing.T) {
	for _, tt := range []struct{ rule, config, file, want string }{
		{
			"a file gains only its lines",
			pinned,
			"manifests/bulbs.yaml",
			"metadata:\n  labels:\n    release: r1.0.0\n    team: a\n  name:",
		},
		{
			"a deployment's labels go to OLM's field",
			pinned,
			testutil.LampCSV,
			`label: \{release: r1.0.0, team: a, tier: control\}`,
		},
		{"a stand-in names its namespace", pinned, "manifests/olmlabel_lamp_3-rolebinding.yaml", "olm.owner.namespace: ns"},
		{"editOnly adds no manifest", "editOnly: true\nlabels: {a: b}", "manifests/olmlabel_lamp_2-role.yaml", ""},
		{"for v1 the lists move", pinned + "olm: v1", testutil.LampCSV, "movedClusterPermissions:"},
	} {
		testutil.Matches(t, tt.rule, tt.want, expand(t, testutil.Lamp(), tt.config)[tt.file])
	}
}

func TestWhoOwnsAValue(t *testing.T) {
	for _, tt := range []struct {
		rule, old, with, want string
	}{
		{"an untouched value is olmlabel's", "Lamp", "Light", ""},
		{"so is one that follows a bump", "1.0.0", "7.77.0-rc.1", ""},
		{"a changed value is the user's", "    team: a\n  name: bulbs", "    team: mine\n  name: bulbs", "team=mine"},
		{
			"so is another version",
			"r1.0.0\n    team: a\n  name: bulbs",
			"r2.0.0\n    team: a\n  name: bulbs",
			"release=r2.0.0",
		},
		{"so is all in a map that lost a key", "    team: a\n  name: bulbs", "  name: bulbs", "release=r1.0.0"},
	} {
		edited := expand(t, testutil.Lamp(), pinned).Replacing(t, tt.old, tt.with)
		reverted := load(t, filesOf(t)(load(t, edited).Revert()))
		testutil.Same(t, tt.rule, tt.want, labels.Set(reverted.Current.All[0].Labels()).String())
	}
}

func TestAnEditedStandInStopsTheRun(t *testing.T) {
	edited := expand(t, testutil.Lamp(), pinned).Replacing(t, "  - leases\n", "  - secrets\n")
	_, err := rewrite.Origin{Name: "b", Files: edited.FS()}.Load()
	testutil.Matches(t, "the edit would be lost", "edited since", fmt.Sprint(err))
}
