package diag_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/diag"
)

func TestPrintableTextSteersNothing(t *testing.T) {
	for text, want := range map[string]string{
		"plain\r\ntext\té": "plain\r\ntext\té",
		"a\x1b[2J":         `a\x1b[2J`,
		"::error::a":       `:\:error::a`,
		"a ##[group]":      `a ##\[group]`,
	} {
		testutil.Same(t, fmt.Sprintf("%q", text), want, diag.Printable(text))
	}
	testutil.Same(t, "a name stays on its line", `a\nb`, diag.OneLine("a\nb"))
}

func TestEachFindsJoinedProblems(t *testing.T) {
	first := diag.Errorf(diag.Pos{File: "a", Line: 2}, "fix", "one")
	second := diag.Errorf(diag.Pos{File: "b"}, "fix", "two")
	var places []string
	diag.Each(errors.Join(first, errors.Join(nil, second)), func(p *diag.Problem) {
		places = append(places, p.Pos.String())
	})
	testutil.Same(t, "places", []string{"a:2", "b"}, places)
}

func TestAProblemIsCollectedOnce(t *testing.T) {
	var found diag.Problems
	for _, file := range []string{"a", "b", "a"} {
		found.Addf(diag.Drift, diag.Pos{File: file}, "fix", "what")
	}
	testutil.Same(t, "problems", 2, len(found))
	testutil.Same(t, "its check's severity", diag.Error, found[0].Level())
	testutil.Same(t, "its own severity", diag.Note, found[0].AsNote().Level())
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"lables": "labels", "spread": ""} {
		testutil.Same(t, word, want, diag.Nearest(word, []string{"labels", "namespace"}))
	}
}
