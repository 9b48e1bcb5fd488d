package check_test

import (
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

func TestSeverityLowersACheckAndRaisesARisk(t *testing.T) {
	next := clusterScoped(t, testutil.LampRelease(t, "1.1.0", "1.0.0")).Replacing(t, "example.com/lamp",
		"example.org/lamp")
	root := t.TempDir()
	testutil.LampRelease(t, "1.0.0", "").Write(t, filepath.Join(root, "1.0.0"))
	next.Write(t, filepath.Join(root, "1.1.0"))
	testutil.Matches(t, "by default", `^\S+ error crd-scope-changed: .*\n$`, checked.Spell(t, check.Request{}, "", root))

	found := checked.Spell(t, check.Request{},
		"check: {severity: {crd-scope-changed: note, image-repository-new: error}}", root)
	testutil.Matches(t, "lowered", ` note crd-scope-changed: `, found)
	testutil.Matches(t, "raised", ` error image-repository-new: `, found)
}

func TestExcludeLeavesPathsOut(t *testing.T) {
	root := t.TempDir()
	testutil.Lamp().Write(t, filepath.Join(root, "bundle"))
	testutil.Tree{"manifests/lamp.clusterserviceversion.yaml": "kind: [", "metadata/annotations.yaml": "a: b"}.
		Write(t, filepath.Join(root, "test", "broken"))
	for exclude, wantErrors := range map[string]bool{"other/*": true, "test/*": false} {
		testutil.Tree{"olmlabel.yaml": "formatVersion: 1\ncheck: {exclude: [" + exclude + "]}\n"}.Write(t, root)
		file, err := config.Read(tree.Disk{}, filepath.Join(root, "olmlabel.yaml"))
		testutil.Check(t, err)
		request := check.Request{Inputs: config.Inputs{File: file}}
		result, err := request.Run(t.Context(), []string{root})
		testutil.Check(t, err)
		testutil.Same(t, "findings without "+exclude, wantErrors, len(result.All()) > 0)
	}
}
