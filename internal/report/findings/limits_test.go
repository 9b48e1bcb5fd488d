package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/source"
)

func TestSARIFKeepsTheErrorsWithinItsLimit(t *testing.T) {
	var b finding.Entry
	for i := range 25_001 {
		b.Findings = append(b.Findings, source.PassedOver.At(finding.Pos{File: "a", Line: i + 1}, "f", "a note"))
	}
	b.Findings = append(b.Findings, finding.CannotRun.At(finding.Pos{File: "b"}, "f", "the error"))
	text, err := findings.Report{Result: finding.Result{Entries: []finding.Entry{b}}}.Render("sarif")
	testutil.Check(t, err)
	testutil.Same(t, "the results", 25_000, strings.Count(text, `"ruleId"`))
	testutil.Matches(t, "the error is first",
		`(?s)last 2 of 25002 results are left out.*"results": \[\s+{\s+"ruleId": "cannot-run"`,
		text[:5000])
}

func TestOneCauseInManyReleasesIsOneFinding(t *testing.T) {
	var r findings.Report
	for _, version := range []string{"1.9.0", "1.10.0", "1.2.0"} {
		subject := finding.Subject{Package: "a", Release: "a.v" + version, Version: version}
		b := finding.Entry{Path: version}
		for _, field := range []string{"spec", "status"} {
			f := plan.InstanceOnCRD.At(finding.Pos{File: version, Line: 1}, "f", "%s has it in %s", subject.Release, field)
			b.Findings = append(b.Findings, f.About(subject).In(field))
		}
		r.Entries = append(r.Entries, b)
	}
	for format, want := range map[string]string{
		"text":   `^(1.10.0:1: warning: a.v1.10.0 has it .*\(in 3 releases\) .*\n){2}.*\nAdd --verbose.*\n.* 2 warnings\n$`,
		"github": `^(::warning .*::1.10.0:1: a.v1.10.0 has it .*\(in 3 releases.*\n){2}3 bundles`,
		"json":   `"warnings": 6`,
	} {
		text, err := r.Render(format)
		testutil.Check(t, err)
		testutil.Matches(t, fmt.Sprint("in ", format), want, text)
	}
}

func TestAPackageWhoseErrorsAreLeftOutIsNamed(t *testing.T) {
	var b finding.Entry
	for i, pkg := range []string{"a", "a", "a", "a", "b", "c"} {
		f := finding.CannotRun.At(finding.Pos{File: pkg, Line: i + 1}, "f", "broken")
		b.Findings = append(b.Findings, f.About(finding.Subject{Package: pkg}))
	}
	text, err := findings.Report{Result: finding.Result{Entries: []finding.Entry{b}}}.Render("text")
	testutil.Check(t, err)
	testutil.Matches(t, "the rest", "and 3 more like this, 6 in all, also in b, c\n", text)
}
