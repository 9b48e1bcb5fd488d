package inspect_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

func TestABundleWithoutItsLockFileStillTellsItsShape(t *testing.T) {
	dir := testutil.ReadTree(t, filepath.Join("..", "..", "testdata", "golden", "shop")).Write(t, t.TempDir())
	testutil.Check(t, os.Remove(filepath.Join(dir, tree.Lock)))
	b, err := inspect.Open(t.Context(), source.Ref{Name: dir}, nil, config.Inputs{})
	testutil.Check(t, err)
	testutil.Same(t, "the shape", upgrade.Shape{MadeFor: targets.Named("v0"), PinnedTo: "shop-system"}, b.Shape())
	testutil.Same(t, "the namespace it was expanded for", "shop-system", b.LastSettings().Namespace)
}
