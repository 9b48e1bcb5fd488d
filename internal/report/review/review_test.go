package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// large returns a diff in which each of some objects has one long value changed.
func large(t *testing.T, objects int, breaks bool) *check.Review {
	side := diff.Side{Name: fmt.Sprint("breaks-", breaks), Plan: fixture.Plan(t, testutil.Lamp(), "")}
	d := &check.Review{Diff: &diff.Diff{Old: side, New: side}}
	if breaks {
		d.Problems = []finding.Problem{finding.CannotRun.At(finding.Pos{}, "mend it", "it breaks")}
	}
	for i := range objects {
		d.Objects = append(d.Objects, diff.Change{
			Change: diff.Changed, Name: fmt.Sprint("ConfigMap ", i), Path: "data.a",
			Old: strings.Repeat("x", 100), New: strings.Repeat("y", 100),
		})
	}
	return d
}

func TestTextFitsAScreenUnlessItIsVerbose(t *testing.T) {
	text, err := Render(large(t, 100, false), "text", false)
	testutil.Check(t, err)
	testutil.Matches(t, "says what it left out", `and 360 more lines\nAdd --verbose`, text)
	for line := range strings.Lines(text) {
		testutil.Same(t, line, true, len(line) <= width+1)
	}
	text, err = Render(large(t, 100, false), "text", true)
	testutil.Check(t, err)
	testutil.Same(t, "verbose has every object", 100, strings.Count(text, "~ ConfigMap"))
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	text, err := RenderAll([]*check.Review{large(t, 9000, false), large(t, 9000, false), large(t, 9000, true)}, "markdown",
		true)
	testutil.Check(t, err)
	testutil.Same(t, "within 1 MiB", true, len(text) < 1<<20)
	testutil.Matches(t, "a break comes first", "^### `+ ?breaks-true", text[:100])
	testutil.Matches(t, "says what it left out", `(?s)more lines, which would not fit.*more reports? would not fit`, text)
}
