package bundle_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var (
	team   = map[string]string{"example.com/team": "payments"}
	pinned = bundle.Options{Labels: team, Namespace: "my-ns"}
)

func fixture(t *testing.T, name string) testutil.Tree {
	t.Helper()
	return testutil.ReadTree(t, filepath.Join("..", "testdata", name))
}

func load(t testing.TB, dir string) *bundle.Bundle {
	t.Helper()
	b, err := bundle.Load(dir)
	testutil.Check(t, err)
	return b
}

func expandDir(t testing.TB, dir string, opts bundle.Options) *bundle.Result {
	t.Helper()
	x, err := load(t, dir).Expand(opts)
	testutil.Check(t, err)
	testutil.Check(t, x.Write())
	return x
}

func expand(t *testing.T, tree testutil.Tree, opts bundle.Options) testutil.Tree {
	t.Helper()
	dir := tree.Write(t, t.TempDir())
	expandDir(t, dir, opts)
	return testutil.ReadTree(t, dir)
}

func revert(t *testing.T, tree testutil.Tree) testutil.Tree {
	t.Helper()
	dir := tree.Write(t, t.TempDir())
	revertDir(t, dir)
	return testutil.ReadTree(t, dir)
}

func revertDir(t testing.TB, dir string) {
	t.Helper()
	r, err := load(t, dir).Revert()
	testutil.Check(t, err)
	testutil.Check(t, r.Write())
}

// replace edits one file of the tree, and fails if there is nothing to replace.
func replace(t *testing.T, tree testutil.Tree, file, old, with string) {
	t.Helper()
	if !strings.Contains(tree[file], old) {
		t.Fatalf("%s does not hold %q", file, old)
	}
	tree[file] = strings.ReplaceAll(tree[file], old, with)
}

func same[T any](t *testing.T, what string, want, got T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// validationErrors runs what "operator-sdk bundle validate" runs by default.
func validationErrors(dir string) []string {
	b, err := manifests.GetBundleFromDir(dir)
	if err != nil {
		return []string{err.Error()}
	}
	var out []string
	for _, result := range validation.DefaultBundleValidators.Validate(b.ObjectsToValidate()...) {
		for _, e := range result.Errors {
			out = append(out, e.Field+": "+e.Detail) // BadValue may print as an address
		}
	}
	return out
}
