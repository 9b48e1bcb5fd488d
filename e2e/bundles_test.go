package e2e

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

const teamLabel = "--label=example.com/team=payments"

// release is one version of an operator, in both forms.
type release struct {
	dirs [2]string
	// flags are those of expand, or nil if the release is plain on both sides.
	flags []string
}

// fixture reads a bundle of testdata under another name. The name is part of every cluster-scoped
// object's, so that tests can share the clusters. Pairs of further strings are replaced too.
func fixture(t *testing.T, original, name string, replacements ...string) testutil.Tree {
	t.Helper()
	tree := testutil.ReadTree(t, filepath.Join("..", "testdata", original))
	for pair := range slices.Chunk(slices.Concat(replacements, []string{original, name}), 2) {
		found := false
		for file, content := range tree {
			found = found || strings.Contains(content, pair[0])
			tree[file] = strings.ReplaceAll(content, pair[0], pair[1])
		}
		if !found {
			t.Fatalf("%s does not hold %q", original, pair[0])
		}
	}
	return tree
}

func newRelease(t *testing.T, tree testutil.Tree, flags ...string) release {
	t.Helper()
	dir := tree.Write(t, t.TempDir())
	r := release{dirs: [2]string{dir, dir}, flags: flags}
	if flags != nil {
		r.dirs[expanded] = t.TempDir()
		runOlmlabel(t, slices.Concat([]string{"expand", "--output-dir", r.dirs[expanded], dir}, flags)...)
	}
	return r
}

// tryProgram returns what a program printed, and its exit code.
func tryProgram(t testing.TB, program string, args ...string) (stdout, stderr []byte, code int) {
	t.Helper()
	var errOut bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &errOut
	stdout, err := cmd.Output()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return stdout, errOut.Bytes(), cmd.ProcessState.ExitCode()
}

func runProgram(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	stdout, stderr, code := tryProgram(t, program, args...)
	if code != 0 {
		t.Fatalf("%s %s exits with %d:\n%s%.5000s", filepath.Base(program), args[0], code, stderr, stdout)
	}
	return stdout
}

func runOlmlabel(t testing.TB, args ...string) []byte {
	t.Helper()
	return runProgram(t, *olmlabel, args...)
}

// plan returns what "olmlabel plan" promises for the release.
func (r release) plan(t *testing.T, mode string) []bundle.Object {
	t.Helper()
	var out struct{ Bundles []bundle.Plan }
	args := slices.Concat([]string{"plan", "-o", "json", "--install-mode", mode, r.dirs[plain]}, r.flags)
	testutil.Check(t, json.Unmarshal(runOlmlabel(t, args...), &out))
	return out.Bundles[0].Objects
}

// csvOf returns the content of a bundle's CSV.
func csvOf(t *testing.T, dir string) []byte {
	t.Helper()
	for _, content := range testutil.ReadTree(t, filepath.Join(dir, "manifests")) {
		if csvKind.MatchString(content) {
			return []byte(content)
		}
	}
	t.Fatalf("%s has no CSV", dir)
	return nil
}

var csvKind = regexp.MustCompile(`(?m)^ ?"?kind"?: ["']?ClusterServiceVersion\b`)
