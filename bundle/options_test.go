package bundle_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func parseConfig(t *testing.T, text string) *bundle.Config {
	t.Helper()
	c, err := bundle.ParseConfig("olmlabel.yaml", []byte("formatVersion: 1\n"+text))
	testutil.Check(t, err)
	return c
}

func TestAConfigGoesOverOptionsAndReplacesAnEarlierOne(t *testing.T) {
	dir := fixture(t, "shop").Write(t, t.TempDir())
	if _, expanded := load(t, dir).LastOptions(); expanded {
		t.Error("a plain bundle has last options")
	}
	first := parseConfig(t, "pods: true\nlabels: {a: config}\npackages: {shop: {namespace: one}}")
	opts, err := first.Apply(bundle.Options{Labels: map[string]string{"a": "options", "b": "options"}, EditOnly: true},
		load(t, dir))
	testutil.Check(t, err)
	plan := expandDir(t, dir, opts).Plan
	same(t, "first run", "one config options", plan.PinnedTo+" "+plan.Labels["a"]+" "+plan.Labels["b"])

	last, _ := load(t, dir).LastOptions()
	same(t, "changes with the last options", nil, expandDir(t, dir, last).Changes())
	opts, err = parseConfig(t, "labels: {c: second}").Apply(last, load(t, dir))
	testutil.Check(t, err)
	plan, err = load(t, dir).Plan(opts, bundle.InstallMode{})
	testutil.Check(t, err)
	same(t, "with a second file", "false  options second",
		fmt.Sprint(opts.Pods, " ", opts.Namespace+plan.Labels["a"], " ", plan.Labels["b"], " ", plan.Labels["c"]))
}

func TestValidateNeedsNoBundle(t *testing.T) {
	testutil.Check(t, pinned.Validate())
	requireError(t, bundle.Options{Labels: map[string]string{"olm.owner": "x"}}.Validate(), "OLM owns the label key")
}

func TestFSHasTheWholeResult(t *testing.T) {
	tree := fixture(t, "shop")
	tree["tests/scorecard/config.yaml"] = "{}"
	r, err := load(t, tree.Write(t, t.TempDir())).Expand(pinned)
	testutil.Check(t, err)
	files, err := r.FS()
	testutil.Check(t, err)
	dir := t.TempDir()
	testutil.Check(t, os.CopyFS(dir, files))
	same(t, "files", expand(t, tree, pinned), testutil.ReadTree(t, dir))
}
