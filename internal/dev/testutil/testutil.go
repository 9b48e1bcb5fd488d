// Package testutil holds what the tests of several packages, and of the e2e module, have in common.
package testutil

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Shared returns the folder of public bundles and recordings, or skips the test.
func Shared(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("OLMLABEL_SHARED")
	if dir == "" {
		t.Skip("OLMLABEL_SHARED is not set")
	}
	return dir
}

// unpack returns a temporary folder with the content of a shared archive.
func unpack(t testing.TB, name string) (root string) {
	t.Helper()
	archive := filepath.Join(Shared(t), name)
	root = t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", root).CombinedOutput(); err != nil {
		t.Fatalf("unpacking %s: %v\n%s", archive, err, out)
	}
	return root
}

// PublicBundles unpacks the public bundles, as <package>/<version>, and returns their folders.
func PublicBundles(t testing.TB) (root string, dirs []string) {
	t.Helper()
	root = unpack(t, "bundles.tar.xz")
	dirs, err := filepath.Glob(filepath.Join(root, "*", "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no bundles in %s: %v", root, err)
	}
	return root, dirs
}

// PublicRepository unpacks the slice of a public repository, with its folders catalogs and operators.
func PublicRepository(t testing.TB) (root string) { return unpack(t, "repository.tar.xz") }

// Tree is a folder's files, by slash-separated path.
type Tree map[string]string

// ReadTree reads all files below dir.
func ReadTree(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	fsys := os.DirFS(dir)
	Check(t, fs.WalkDir(fsys, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, path)
		tree[path] = string(data)
		return err
	}))
	return tree
}

// Write writes the files below dir, and returns dir.
func (tree Tree) Write(t testing.TB, dir string) string {
	t.Helper()
	for path, content := range tree {
		name := filepath.Join(dir, filepath.FromSlash(path))
		Check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		Check(t, os.WriteFile(name, []byte(content), 0o644))
	}
	return dir
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// AwkwardTexts are values that YAML, JSON, CEL or a template could take for something else.
var AwkwardTexts = []string{
	"", "null", "1.10", "two\nlines\n", "\n  led by a break\n\n", "\ttab\r\n", " a: b # c ", `"it's" \n \`, "Grüße, 世界 😀",
	"\x00\x1b\x7f\u0085\u2028\ufeff", "{{ $labels.pod }} {{ .Name }}", "--- <a> & b", "2026-01-01",
	strings.Repeat("long  words ", 20),
}
