package strict_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

type sample struct {
	FormatVersion int           `json:"formatVersion"`
	On            *bool         `json:"on"`
	Names         []strict.Text `json:"names"`
}

func TestTextIsAsTypedAndKnowsItsLine(t *testing.T) {
	var got sample
	testutil.Check(t, strict.Read("f", []byte("formatVersion: 1\nnames:\n- 1.10\n"), 1, &got))
	testutil.Same(t, "names", []strict.Text{{Value: "1.10", Pos: finding.Pos{File: "f", Line: 3}}}, got.Names)
	testutil.Same(t, "an absent switch", nil, got.On)
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"names: []":                     "f:1: .*no formatVersion",
		"formatVersion: 2":              "reads up to 1",
		"formatVersion: 1\nname: [a]":   `(?s)f:2: .*"name".*names`,
		"formatVersion: 1\nnames: a":    "f:2: .*is not a list",
		"formatVersion: 1\non: 'maybe'": "f:2: .*is not true or false",
		"formatVersion: 1\n---\na: b":   "a second YAML document",
	} {
		testutil.Matches(t, text, want, fmt.Sprint(strict.Read("f", []byte(text), 1, new(sample))))
	}
}
