package report_test

import (
	"os"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

func TestWarningsWithOneCauseAreCounted(t *testing.T) {
	var warnings finding.Problems
	for i := range 10 {
		warnings.Addf(label.LabelNotSpread, finding.Pos{File: "a"}, "one fix", "number %d", i)
	}
	warnings.Addf(label.LabelNotSpread, finding.Pos{File: "b"}, "another fix", "the odd one")

	got := report.Warnings(warnings)
	testutil.Matches(t, "a few, the count, and the other cause", `(?s)number 2.*and 7 more like this.*the odd one`, got)
	testutil.Same(t, "examples", 3, strings.Count(got, "number "))
	testutil.Same(t, "all of them", 10, strings.Count(report.AllWarnings(warnings), "number "))
}

func TestEveryRunNamesWhatItLeavesOut(t *testing.T) {
	dir := testutil.Lamp().Write(t, t.TempDir())
	expand := func(config string) *rewrite.Result {
		b, err := rewrite.Origin{Name: "b", Files: os.DirFS(dir)}.Load()
		testutil.Check(t, err)
		r, err := b.Expand(fixture.Settings(t, config))
		testutil.Check(t, err)
		return r
	}
	for _, change := range expand("editOnly: true\nlabels: {old: x}").Changes() {
		testutil.Tree{change.Path: string(change.After.Data)}.Write(t, dir)
	}
	r := expand("editOnly: true\nlabels: {new: x}")
	for _, isCopy := range []bool{false, true} {
		got := report.Summary(r, report.Where{IsCopy: isCopy})
		testutil.Same(t, "the summary names the old label", true, strings.Contains(got, "old=x"))
	}
}
