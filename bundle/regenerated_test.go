package bundle_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

const shopService = "manifests/shop-metrics_v1_service.yaml"

var twoLabels = bundle.Options{Labels: map[string]string{"a": "x", "b": "x"}, Namespace: "my-ns"}

// The author moves a label that olmlabel added into their own sources, and generates the bundle again.
func TestALabelOfARegeneratedFileIsTheUsers(t *testing.T) {
	for name, edit := range map[string][3]string{
		"in a manifest":   {shopService, "  labels:\n", "  labels:\n    a: x\n"},
		"in a deployment": {shopCSV, "        label:\n", "        label:\n          a: x\n"},
	} {
		t.Run(name, func(t *testing.T) {
			mine := fixture(t, "shop")
			replace(t, mine, edit[0], edit[1], edit[2])
			for _, regenerated := range []testutil.Tree{mine, {edit[0]: mine[edit[0]]}} {
				tree := expand(t, fixture(t, "shop"), twoLabels)
				maps.Copy(tree, regenerated)
				same(t, "reverted", mine, revert(t, tree))
				same(t, "expanded", expand(t, mine, twoLabels), expand(t, tree, twoLabels))
			}
		})
	}
}

// Here the regenerated file equals the expanded one. Nothing can tell them apart, so the run says what it takes.
func TestARegeneratedFileWithAllOurLabels(t *testing.T) {
	tree := expand(t, fixture(t, "shop"), twoLabels)
	tree[shopCSV] = fixture(t, "shop")[shopCSV]
	r, err := load(t, tree.Write(t, t.TempDir())).Revert()
	testutil.Check(t, err)
	same(t, "retired",
		[]string{"a=x", "app.kubernetes.io/part-of=shop", "app.kubernetes.io/version=1.0.0", "b=x"}, r.Retired)
}

func TestALabelDeletedByHandComesBack(t *testing.T) {
	want := expand(t, fixture(t, "backup"), bundle.Options{Labels: team})
	for file := range fixture(t, "backup") {
		if tree := maps.Clone(want); strings.HasPrefix(file, "manifests/") {
			before, after, _ := strings.Cut(tree[file], "    example.com/team: payments\n")
			tree[file] = before + after
			got := expand(t, tree, bundle.Options{Labels: team})
			same(t, file, want[file], got[file])
			if text := revert(t, got)[file]; strings.Contains(text, "payments") {
				t.Errorf("after a revert, %s is\n%s", file, text)
			}
		}
	}
}
