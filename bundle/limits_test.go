package bundle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/testutil"
	"github.com/olmlabel/olmlabel/internal/tree"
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
