package bundle_test

import (
	"fmt"
	"os"
	"slices"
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

func TestOptionsChooseAProfileAndDeclareForAPIs(t *testing.T) {
	b := load(t, testutil.Lamp().Write(t, t.TempDir()))
	file, err := bundle.ParseConfig("c.yaml", []byte(
		"{formatVersion: 1, editOnly: true, labels: {tier: a}, profiles: {prod: {labels: {tier: b}}}}"))
	testutil.Check(t, err)
	opts, err := file.Apply(bundle.Options{Profile: "prod", Declarations: bundle.Declarations{
		APIs:        []bundle.ForAPI{{Name: "bulbs.*", Labels: map[string]string{"api": "bulbs"}}},
		Deployments: []bundle.ForDeployment{{Name: "absent", Labels: team, Optional: true}},
	}}, b)
	testutil.Check(t, err)
	p, err := b.Plan(opts, bundle.InstallMode{})
	testutil.Check(t, err)
	i := slices.IndexFunc(p.Objects, func(o bundle.Object) bool { return o.Kind == "CustomResourceDefinition" })
	testutil.Same(t, "the CRD's labels", map[string]string{"api": "bulbs", "tier": "b"}, p.Objects[i].Labels)

	_, err = file.Apply(bundle.Options{Profile: "prd"}, b)
	testutil.Matches(t, "a misspelt profile", `no profile "prd"\n.*prod`, fmt.Sprint(err))
}
