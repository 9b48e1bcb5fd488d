package finding_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestPrintableTextSteersNothing(t *testing.T) {
	for text, want := range map[string]string{
		"plain\r\ntext\té": "plain\r\ntext\té",
		"a\x1b[2J":         `a\x1b[2J`,
		"::error::a":       `:\:error::a`,
		"a ##[group]":      `a ##\[group]`,
	} {
		testutil.Same(t, fmt.Sprintf("%q", text), want, finding.Printable(text))
	}
	testutil.Same(t, "a name stays on its line", `a\nb`, finding.OneLine("a\nb"))
}

func TestEachFindsJoinedProblems(t *testing.T) {
	first := finding.Errorf(finding.Pos{File: "a", Line: 2}, "fix", "one")
	second := finding.Errorf(finding.Pos{File: "b"}, "fix", "two")
	var places []string
	finding.Each(errors.Join(first, errors.Join(nil, second)), func(p *finding.Problem) {
		places = append(places, p.Pos.String())
	})
	testutil.Same(t, "places", []string{"a:2", "b"}, places)
}

func TestAProblemIsCollectedOnce(t *testing.T) {
	var found finding.Problems
	for _, file := range []string{"a", "b", "a"} {
		found.Addf(finding.CannotRun, finding.Pos{File: file}, "fix", "what")
	}
	testutil.Same(t, "problems", 2, len(found))
	testutil.Same(t, "its check's severity", finding.Error, found[0].Level())
	testutil.Same(t, "its own severity", finding.Note, found[0].AsNote().Level())
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"lables": "labels", "spread": ""} {
		testutil.Same(t, word, want, finding.Nearest(word, []string{"labels", "namespace"}))
	}
}
