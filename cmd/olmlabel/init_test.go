package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/plan/view"
)

func TestInitLeavesEveryPublicBundleAsSoundAsItWas(t *testing.T) {
	_, dirs := testutil.PublicBundles(t)
	warnings := func(t *testing.T, args ...string) (names []string, passes bool) {
		t.Helper()
		stdout, _, err := olmlabel(t, append([]string{"check", "-o", "json"}, args...)...)
		for _, f := range findingsIn(t, stdout) {
			if f.Severity != "note" {
				names = append(names, f.Check)
			}
		}
		return names, err == nil
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
			t.Parallel()
			config := "--config=" + filepath.Join(t.TempDir(), "olmlabel.yaml")
			before, passes := warnings(t, dir)
			if !passes {
				t.Skip("it fails check as it is")
			}
			mustRun(t, "init", config, dir)
			mustRun(t, "expand", config, dir)
			after, passes := warnings(t, config, dir)
			if !passes || len(after) > len(before) {
				t.Errorf("check found %v, and now finds %v", before, after)
			}
		})
	}
}

// The recipe's fixture is shaped like an operator that bundles several others.
func TestTheRecipeForComponents(t *testing.T) {
	recipe := regexp.MustCompile("(?s)```yaml\n(apis:.*?)```").FindStringSubmatch(readDocs(t, "author/recipes.md"))[1]
	name := filepath.Join(t.TempDir(), "olmlabel.yaml")
	mustRun(t, "init", "--config", name, fixturePath("shop"))
	drafted, err := os.ReadFile(name)
	testutil.Check(t, errors.Join(err, os.WriteFile(name, append(drafted, recipe...), 0o644)))

	var plan struct{ Bundles []view.Plan }
	text := mustRun(t, "plan", "-o", "json", "--config", name, fixturePath("shop"))
	testutil.Check(t, json.Unmarshal([]byte(text), &plan))
	var without []string
	for _, o := range plan.Bundles[0].Objects {
		const key = "app.kubernetes.io/component"
		if o.Labels[key]+o.Missing[key] == "" {
			without = append(without, o.Kind+" "+o.Name)
		}
	}
	same(t, "what belongs to no component", []string{
		"ClusterServiceVersion shop.v1.0.0",
		"OperatorCondition shop.v1.0.0", "Role shop.v1.0.0", "RoleBinding shop.v1.0.0",
		"Service shop-metrics",
	}, without)
}
