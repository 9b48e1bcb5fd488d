package bundle_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/testutil"
)

func toJSON(t *testing.T, content, indent string) string {
	t.Helper()
	compact, err := yaml.YAMLToJSON([]byte(content))
	testutil.Check(t, err)
	if indent == "" {
		return string(compact)
	}
	var out bytes.Buffer
	testutil.Check(t, json.Indent(&out, compact, "", indent))
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	variants := map[string]struct {
		save      func(string) string
		sameBytes bool
	}{
		"CRLF":             {func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }, true},
		"BOM":              {func(s string) string { return "\ufeff" + s }, true},
		"no final newline": {func(s string) string { return strings.TrimSuffix(s, "\n") }, true},
		"JSON":             {func(s string) string { return toJSON(t, s, "\t") }, false},
		"JSON on one line": {func(s string) string { return toJSON(t, s, "") }, false},
	}
	clean := expand(t, fixture(t, "shop"), pinned)
	for name, v := range variants {
		t.Run(name, func(t *testing.T) {
			in := fixture(t, "shop")
			for file := range in {
				in[file] = v.save(in[file])
			}
			got := expand(t, in, pinned)
			same(t, "number of files", len(clean), len(got))
			for file, want := range clean {
				if _, authored := in[file]; authored && v.sameBytes {
					same(t, file, v.save(want), got[file])
				} else if file != lock.Path {
					same(t, file, toJSON(t, want, " "), toJSON(t, got[file], " "))
				}
			}
			same(t, "second run", got, expand(t, got, pinned))
		})
	}
}

func TestAWindowsCheckoutOfAnExpandedBundleIsUpToDate(t *testing.T) {
	tree := expand(t, fixture(t, "shop"), pinned)
	for file := range tree {
		tree[file] = strings.ReplaceAll(tree[file], "\n", "\r\n")
	}
	same(t, "second run", tree, expand(t, tree, pinned))
}

func TestFileModesStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	dir := fixture(t, "shop").Write(t, t.TempDir())
	name := filepath.Join(dir, shopCSV)
	testutil.Check(t, os.Chmod(name, 0o550))
	expandDir(t, dir, pinned)
	info, err := os.Stat(name)
	testutil.Check(t, err)
	same(t, "mode", 0o550, info.Mode().Perm())
}
