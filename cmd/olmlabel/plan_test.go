package main

import (
	"fmt"
	"io"
	"regexp"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

func TestPlanOnATerminal(t *testing.T) {
	args := []string{"plan", "--any-namespace", "--label=team=a", fixturePath("shop")}
	piped := mustRun(t, args...)
	terminalWidth = func(io.Writer) int { return 60 }
	t.Cleanup(func() { terminalWidth = output.Width })

	summary := mustRun(t, args...)
	for _, want := range []string{
		`8 of 45\s+objects\s+would\s+be\s+labelled`,
		`(?m)^Service +3 +0$`,
		`(?m)^ServiceAccount +1 +2\n  --service-accounts`,
		`olmlabel\s+policy`,
	} {
		if !regexp.MustCompile(want).MatchString(summary) {
			t.Errorf("nothing matches %q in:\n%s", want, summary)
		}
	}
	if long := regexp.MustCompile(`.{61,}`).FindString(summary); long != "" {
		t.Errorf("this line does not fit: %s", long)
	}
	same(t, "with --full", piped, mustRun(t, append(args, "--full")...))
}

func TestPlanPrintsItsSummaryIntoAPipe(t *testing.T) {
	got := mustRun(t, "plan", "--summary", "--any-namespace", "--label=team=a", fixturePath("shop"))
	testutil.Matches(t, "a reason beside its row", `(?m)^ServiceAccount +1 +2 +--service-accounts`, got)
}

func TestABundlesTextStartsNoWorkflowCommand(t *testing.T) {
	dir := testutil.Lamp().With(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
		metadata: {name: "x\n::error::boo ##[error]boo"}}`).Write(t, t.TempDir())
	for _, args := range [][]string{{"plan", "-o", "yaml"}, {"plan", "-o", "json"}, {"plan"}, {"policy"}} {
		stdout := mustRun(t, append(args, "--label=a=b", dir)...)
		testutil.Matches(t, fmt.Sprint(args), "boo", stdout)
		testutil.Same(t, fmt.Sprint(args), "", regexp.MustCompile(`(?m)^\s*::|##\w*\[`).FindString(stdout))
	}
}
