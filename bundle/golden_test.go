package bundle_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/plan/view"
	"github.com/olmlabel/olmlabel/internal/report"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

var goldenRuns = map[string]bundle.Options{
	"shop":   {Labels: team, Namespace: "shop-system"},
	"wiki":   {Namespace: "docs", Pods: true},
	"backup": {Labels: team, Pods: true},
}

func TestGolden(t *testing.T) {
	for name, opts := range goldenRuns {
		t.Run(name, func(t *testing.T) {
			dir := fixture(t, name).Write(t, t.TempDir())
			plan := expandDir(t, dir, opts).Plan
			plan.Path = name
			got := testutil.ReadTree(t, dir)
			got["plan.txt"] = tableOf(t, plan)

			golden := filepath.Join("..", "testdata", "golden", name)
			if *update {
				testutil.Check(t, os.RemoveAll(golden))
				got.Write(t, golden)
			}
			same(t, "expanded bundle", testutil.ReadTree(t, golden), got)
			same(t, "validation errors", nil, validationErrors(dir))
			same(t, "changes of a second run", nil, expandDir(t, dir, opts).Changes())
		})
	}
}

func TestServiceAccountsFailValidationAsDocumented(t *testing.T) {
	dir := fixture(t, "backup").Write(t, t.TempDir())
	expandDir(t, dir, bundle.Options{Labels: team, ServiceAccounts: true})
	if errs := validationErrors(dir); len(errs) != 1 || !strings.Contains(errs[0], "invalid service account") {
		t.Errorf("validation errors: %q", errs)
	}
}

// tableOf goes by way of JSON, and so also shows that the public plan holds all that the command prints.
func tableOf(t *testing.T, p *bundle.Plan) string {
	t.Helper()
	data, err := json.Marshal(p)
	testutil.Check(t, err)
	var printed view.Plan
	testutil.Check(t, json.Unmarshal(data, &printed))
	return report.Table([]*view.Plan{&printed})
}
