package main

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/checks"
	"github.com/olmlabel/olmlabel/internal/report/output"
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

// requireCurrent compares a file of the repository with what it is generated from, or with -update rewrites it.
func requireCurrent(t *testing.T, name string, generate func(old string) string) {
	t.Helper()
	file := filepath.Join("..", "..", name)
	old, _ := os.ReadFile(file) // a missing file differs too
	want := generate(string(old))
	if *update {
		testutil.Check(t, os.WriteFile(file, []byte(want), 0o644))
	} else if string(old) != want {
		t.Errorf(`%s is out of date; run "make golden"`, name)
	}
}

func TestGoldenReferenceOfChecks(t *testing.T) {
	requireCurrent(t, "docs/reference/checks.md", func(string) string { return checks.Page() })
}

func TestGoldenCheckNames(t *testing.T) {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(finding.Checks)), func(name string) bool {
		return finding.Checks[name].IsMandatory
	})
	requireCurrent(t, "internal/config/checknames.txt", func(string) string { return strings.Join(optional, "\n") + "\n" })

	enum := regexp.MustCompile(`(?s)("checkName": \{\s*"enum": \[\n).*?( *\])`)
	const indent = "        "
	names := output.Wrap(indent, indent, `"`+strings.Join(optional, `", "`)+`"`, 120)
	requireCurrent(t, "olmlabel.schema.json", func(old string) string {
		return enum.ReplaceAllString(old, "${1}"+names+"${2}")
	})
}
