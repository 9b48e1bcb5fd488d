package fsedit

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmlabel/olmlabel/internal/testutil"
)

func TestAFailedStepTakesBackTheOthers(t *testing.T) {
	before := testutil.Tree{"edited": "old", "deleted": "old", "folder/file": "old"}
	dir := before.Write(t, t.TempDir())
	old, changed := &File{[]byte("old"), 0o644}, &File{[]byte("new"), 0o644}
	err := Apply([]Change{
		{filepath.Join(dir, "edited"), old, changed},
		{filepath.Join(dir, "deleted"), old, nil},
		{filepath.Join(dir, "created"), nil, changed},
		{filepath.Join(dir, "folder"), nil, changed},
	})
	if err == nil {
		t.Fatal("a file replaced a folder")
	}
	if diff := cmp.Diff(before, testutil.ReadTree(t, dir)); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}
