package bundle_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// forBothOLMs returns the shop without its APIService, which OLM v1 refuses.
func forBothOLMs(t *testing.T) testutil.Tree {
	tree := fixture(t, "shop")
	replace(t, tree, shopCSV, "  apiservicedefinitions:", "  formerAPIServices:")
	replace(t, tree, shopCSV, "type: ConversionWebhook", "type: MutatingAdmissionWebhook")
	return tree
}

func TestAValueThatIsEditedToTheNextVersionIsTheUsers(t *testing.T) {
	opts := bundle.Options{EditOnly: true, Labels: map[string]string{"track": "v1.0.0-beta"}}
	tree := expand(t, fixture(t, "shop"), opts)
	replace(t, tree, shopService, "track: v1.0.0-beta", "track: v1.0.0")
	if got := revert(t, tree)[shopService]; !strings.Contains(got, "track: v1.0.0") {
		t.Errorf("the edit is gone:\n%s", got)
	}
}

func TestWhatIsAddedToAStandInIsNotLost(t *testing.T) {
	const role = "manifests/olmlabel_shop-manager_2-role.yaml"
	for name, edit := range map[string][2]string{
		"a second document": {"\nrules:", "\nrules: []\n---\nmine:"},
		"a label of OLM's":  {"  labels:\n", "  labels:\n    olm.mine: x\n"},
		"an owner":          {"  ownerReferences:\n", "  ownerReferences:\n  - {kind: ConfigMap, name: mine}\n"},
	} {
		tree := expand(t, fixture(t, "shop"), pinned)
		replace(t, tree, role, edit[0], edit[1])
		if _, err := bundle.Load(tree.Write(t, t.TempDir())); err == nil || !strings.Contains(err.Error(), "edited since") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestACommentInACopyIsNotLost(t *testing.T) {
	for _, withReceipt := range []bool{true, false} {
		source := fixture(t, "shop").Write(t, t.TempDir())
		out := filepath.Join(t.TempDir(), "out")
		write := func(team string) error {
			r, err := load(t, source).Expand(bundle.Options{EditOnly: true, Labels: map[string]string{"team": team}})
			testutil.Check(t, err)
			return r.WriteCopy(out)
		}
		testutil.Check(t, write("a"))
		copied := testutil.ReadTree(t, out)
		replace(t, copied, shopService, "team: a", "team: a # ask Finance first")
		if !withReceipt {
			out = filepath.Join(t.TempDir(), "out")
		}
		copied.Write(t, out)

		if err := write("b"); err == nil {
			t.Errorf("with a receipt: %v: the copy was replaced", withReceipt)
		}
		same(t, "the copy", copied, testutil.ReadTree(t, out))
	}
}

func TestALongValueIsInTheLockOnce(t *testing.T) {
	long := strings.Repeat("word", 10_000)
	tree := expand(t, fixture(t, "shop"), bundle.Options{EditOnly: true, Annotations: map[string]string{"notes": long}})
	same(t, "only the option spells it", 1, strings.Count(tree["metadata/olmlabel.lock.yaml"], long))
	same(t, "reverted", fixture(t, "shop"), revert(t, tree))
}
