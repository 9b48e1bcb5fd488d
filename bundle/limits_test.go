package bundle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	dir := testutil.Tree{"manifests/huge.yaml": ""}.Write(t, t.TempDir())
	testutil.Check(t, os.Truncate(filepath.Join(dir, "manifests", "huge.yaml"), 1<<40)) // sparse, and beyond any memory
	_, err := bundle.Load(dir)
	requireError(t, err, "huge.yaml: the file is over the limit of 32 MiB")
}

func TestTooManyFiles(t *testing.T) {
	files := fstest.MapFS{}
	for i := range tree.MaxFiles + 1 {
		files[fmt.Sprintf("manifests/%d.yaml", i)] = &fstest.MapFile{}
	}
	_, err := bundle.LoadFS("many", files)
	requireError(t, err, "over the limit of 10000 files")
}

func TestDenseFilesAreRefusedUnparsed(t *testing.T) {
	dense := func(items int) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nitems: [" + strings.Repeat("0,", items) + "]\n"
	}
	one := fixture(t, "backup")
	many := fixture(t, "backup")
	one["manifests/dense.yaml"] = dense(300_000)
	for i := range 4 {
		many[fmt.Sprintf("manifests/%d.yaml", i)] = dense(250_000)
	}
	for want, tree := range map[string]testutil.Tree{
		"dense.yaml: the file is over the limit of 300000 keys": one,
		"the bundle is over the limit of 1000000 keys":          many,
	} {
		_, err := bundle.Load(tree.Write(t, t.TempDir()))
		requireError(t, err, want)
	}
}
