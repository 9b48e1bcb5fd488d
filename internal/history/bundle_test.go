package history_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

func TestABundleWithoutItsLockFileStillTellsItsShape(t *testing.T) {
	dir := testutil.ReadTree(t, filepath.Join("..", "..", "testdata", "golden", "shop")).Write(t, t.TempDir())
	testutil.Check(t, os.Remove(filepath.Join(dir, tree.Lock)))
	state, err := new(history.Reader).Open(t.Context(), config.Inputs{}, []string{dir})
	testutil.Check(t, err)
	b, err := state.Bundles[0].Open(false)
	testutil.Check(t, err)
	testutil.Same(t, "the shape", history.Shape{MadeFor: targets.Named("v0"), PinnedTo: "shop-system"}, b.Shape())
	testutil.Same(t, "the namespace it was expanded for", "shop-system", b.LastSettings().Namespace)
}
