//go:build unix

package bundle_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestRootLeavesFilesWithTheirOwner(t *testing.T) {
	const nobody = 65534
	dir := fixture(t, "shop").Write(t, t.TempDir())
	if filepath.WalkDir(dir,
		func(name string, _ fs.DirEntry, _ error) error { return os.Chown(name, nobody, nobody) }) != nil {
		t.Skip("only root can give files away")
	}
	expandDir(t, dir, pinned)
	for file := range testutil.ReadTree(t, dir) {
		info, err := os.Stat(filepath.Join(dir, file))
		testutil.Check(t, err)
		same(t, "the owner of "+file, nobody, info.Sys().(*syscall.Stat_t).Uid)
	}
}
