package source

import (
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestATreeLeavesOutItsOutputFolder(t *testing.T) {
	const csv = "kind: ClusterServiceVersion\nspec: {install: {strategy: deployment}}\n"
	root := testutil.Tree{
		"a/manifests/a.clusterserviceversion.yaml":     csv,
		"out/a/manifests/a.clusterserviceversion.yaml": csv,
	}.Write(t, t.TempDir())
	args := []string{filepath.Join(root, "...")}

	refs := FindOutside(args, filepath.Join(root, "out"))
	if len(refs) != 1 || refs[0].Name != filepath.Join(root, "a") {
		t.Fatalf("got %+v", refs)
	}
	if len(refs[0].PassedOver) != 1 {
		t.Errorf("a folder that olmlabel did not write is left out with the notes %v", refs[0].PassedOver)
	}
	if refs := FindOutside(args, root); len(refs) != 2 {
		t.Errorf("a tree that is its own output folder has %d bundles, want 2", len(refs))
	}
}
