package report_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

func TestPlanAndExpandCountAlike(t *testing.T) {
	b, err := rewrite.Origin{Name: "b", Files: testutil.Lamp().FS()}.Load()
	testutil.Check(t, err)
	r, err := b.Expand(fixture.Settings(t, "namespace: ns\nlabels: {a: b}"))
	testutil.Check(t, err)
	testutil.Matches(t, "expand", "11 of 24 objects labelled", report.Summary(r, report.Where{}))
	testutil.Matches(t, "plan", "11 of 24 objects would be labelled", report.Overview([]*plan.Plan{r.Plan}, 100))
}
