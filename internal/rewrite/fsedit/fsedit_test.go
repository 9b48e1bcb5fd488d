package fsedit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

func file(text string) *tree.File { return &tree.File{Data: []byte(text), Mode: 0o644} }

var (
	before = tree.Files{"same": file("1"), "edited": file("1"), "gone": file("1")}
	after  = tree.Files{"same": file("1"), "edited": file("2"), "new/file": file("2")}
	onDisk = testutil.Tree{"same": "1", "edited": "1", "gone": "1"}
)

func TestApply(t *testing.T) {
	dir := onDisk.Write(t, t.TempDir())
	changes := fsedit.Diff(before, after)
	testutil.Same(t, "changes", 3, len(changes))
	testutil.Check(t, fsedit.In(dir, func(d fsedit.Disk) error { return fsedit.Apply(d, changes) }))
	testutil.Same(t, "files", testutil.Tree{"same": "1", "edited": "2", "new/file": "2"}, testutil.ReadTree(t, dir))
}

// filling is a disk with no room in one folder.
type filling struct{ fsedit.Disk }

func (d filling) WriteFile(name string, data []byte, mode os.FileMode) error {
	if strings.HasPrefix(name, "new/") {
		return errors.New("no space")
	}
	return d.Disk.WriteFile(name, data, mode)
}

func TestAFullDiskChangesNoFile(t *testing.T) {
	dir := onDisk.Write(t, t.TempDir())
	err := fsedit.In(dir, func(d fsedit.Disk) error { return fsedit.Apply(filling{d}, fsedit.Diff(before, after)) })
	testutil.Matches(t, "the error", "new/file: .*no space", fmt.Sprint(err))
	testutil.Same(t, "files", onDisk, testutil.ReadTree(t, dir))
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	dir := onDisk.Write(t, t.TempDir())
	testutil.Check(t, os.Symlink(t.TempDir(), filepath.Join(dir, "new")))
	err := fsedit.In(dir, func(d fsedit.Disk) error { return fsedit.Apply(d, fsedit.Diff(before, after)) })
	testutil.Matches(t, "the error", "symbolic link", fmt.Sprint(err))
}
