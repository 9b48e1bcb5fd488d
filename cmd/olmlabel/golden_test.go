package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// A change to a policy's CEL shows in these files, where a reviewer can read it.
func TestGoldenPolicies(t *testing.T) {
	t.Chdir(fixturePath("policies"))
	const tenants = "--all --pod-templates --config tenants.olmlabel.yaml"
	got := testutil.Tree{}
	for name, args := range map[string]string{
		"all-plain":           "--all --label team=a",
		"all-tenants":         tenants,
		"all-tenants-kyverno": tenants + " --engine kyverno",
		"one-v0":              "--label team=a ../wiki",
		"one-v0-kyverno":      "--label team=a --engine kyverno ../wiki",
		"one-v1":              "--label team=a --olm v1 --install-mode OwnNamespace ../backup",
	} {
		got[name+".yaml"] = mustRun(t, append([]string{"policy"}, strings.Fields(args)...)...)
	}
	if *update {
		testutil.Check(t, os.RemoveAll("golden"))
		got.Write(t, "golden")
	}
	testutil.Same(t, `the policies; if the change is meant, run "make golden"`,
		testutil.ReadTree(t, "golden"), got)
}
