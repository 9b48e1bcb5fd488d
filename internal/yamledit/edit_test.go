package yamledit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	doc, err := Parse("f.yaml", []byte(text))
	testutil.Check(t, err)
	return doc
}

var (
	labelsPath = []string{"m", "labels"}
	addKV      = Edit{Path: labelsPath, Add: map[string]string{"k": "v"}}
)

func TestApplyAndRevert(t *testing.T) {
	tests := []struct{ name, in, want string }{
		{"in key order", "m:\n  labels:\n    a: b\n    z: b\n", "m:\n  labels:\n    a: b\n    k: v\n    z: b\n"},
		{
			"above the next key's comment",
			"m:\n  labels:\n    # on z\n    z: b\n",
			"m:\n  labels:\n    k: v\n    # on z\n    z: b\n",
		},
		{
			"before what follows the map",
			"m:\n  labels:\n    a: b\n\n  # on x\n  x: b\n",
			"m:\n  labels:\n    a: b\n    k: v\n\n  # on x\n  x: b\n",
		},
		{"missing map", "m:\n    name: x\n", "m:\n    labels:\n        k: v\n    name: x\n"},
		{"missing parent", "a: b\n", "a: b\nm:\n  labels:\n    k: v\n"},
		{"after a flush list", "m:\n  a:\n  - x\nz: b\n", "m:\n  a:\n  - x\n  labels:\n    k: v\nz: b\n"},
		{
			"not after a block scalar",
			"m:\n  a: |+\n    x\n    # y\n\nz: b\n",
			"m:\n  labels:\n    k: v\n  a: |+\n    x\n    # y\n\nz: b\n",
		},
		{"empty map", "m:\n  labels: {} # none\n  z: b\n", "m:\n  labels: # none\n    k: v\n  z: b\n"},
		{"null", "m:\n  labels: null\n", "m:\n  labels:\n    k: v\n"},
		{"no value", "m:\n  labels:\n  z: b\n", "m:\n  labels:\n    k: v\n  z: b\n"},
		{"flow", "m:\n  labels: {z: b} # c\n", "m:\n  labels: {k: v, z: b} # c\n"},
		{"flow parent", "m: {name: é, labels: {}}\n", "m: {name: é, labels: {k: v}}\n"},
		{"no final newline", "m:\n  labels:\n    a: b", "m:\n  labels:\n    a: b\n    k: v"},
		{"CRLF and BOM", "\ufeffm:\r\n  labels:\r\n    a: b\r\n", "\ufeffm:\r\n  labels:\r\n    a: b\r\n    k: v\r\n"},
		{
			"Unicode line break above",
			"a: \"x\u2028 y\"\nm:\n  name: x\n",
			"a: \"x\u2028 y\"\nm:\n  labels:\n    k: v\n  name: x\n",
		},
		{
			"the last of two keys",
			"m:\n  labels:\n    a: b\n  labels:\n    c: d\n",
			"m:\n  labels:\n    a: b\n  labels:\n    c: d\n    k: v\n",
		},
		{"first document only", "---\nm:\n  a: b\n---\nm: {}\n", "---\nm:\n  a: b\n  labels:\n    k: v\n---\nm: {}\n"},
		{
			"JSON", "{\n\t\"m\": {\n\t\t\"a\": \"\\ud83d\\ude00 \\/\"\n\t}\n}\n",
			"{\n\t\"m\": {\n\t\t\"labels\": {\n\t\t\t\"k\": \"v\"\n\t\t},\n\t\t\"a\": \"\\ud83d\\ude00 \\/\"\n\t}\n}\n",
		},
		{"JSON on one line", `{"m":{"labels":null}}`, `{"m":{"labels": {"k": "v"}}}`},
		{"alias", "s: &s\n  a: b\nm:\n  labels: *s\n", "s: &s\n  a: b\nm:\n  labels:\n    <<: *s\n    k: v\n"},
		{"anchor", "m:\n  labels: &s\n    a: b\ns: *s\n", "m:\n  labels:\n    <<: &s\n      a: b\n    k: v\ns: *s\n"},
		{"anchor in flow", "m: {labels: &s {a: b}}\ns: *s\n", "m: {labels: {k: v, <<: &s {a: b}}}\ns: *s\n"},
		{"unused anchor", "m:\n  labels: &s\n    a: b\n", "m:\n  labels: &s\n    a: b\n    k: v\n"},
		{
			"merged map",
			"s: &s\n  labels: {a: b}\nm:\n  <<: *s\n",
			"s: &s\n  labels: {a: b}\nm:\n  <<: *s\n  labels:\n    a: b\n    k: v\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			out, undos, err := mustParse(t, tt.in).Narrow("m").Apply([]Edit{addKV})
			testutil.Check(t, err)
			if diff := cmp.Diff(tt.want, string(out)); diff != "" {
				t.Fatalf("Apply (-want +got):\n%s", diff)
			}
			back, err := mustParse(t, tt.want).Revert(labelsPath, undos[0])
			testutil.Check(t, err)
			if diff := cmp.Diff(tt.in, string(back.Bytes())); diff != "" {
				t.Errorf("Revert (-want +got):\n%s", diff)
			}
		})
	}
}

func TestRevertFitsAFileThatWasReformatted(t *testing.T) {
	tests := []struct{ name, original, reformatted, want string }{
		{
			"JSON, where the map had no value",
			"m:\n  labels:\n  z: b\n", `{"m": {"labels": {"k": "v"}, "z": "b"}}`, `{"m": {"labels": {}, "z": "b"}}`,
		},
		{
			"a value as a block",
			"m:\n  labels:\n    a: b\n", "m:\n  labels:\n    k: >-\n      v\n    a: b\n", "m:\n  labels:\n    a: b\n",
		},
		{
			"mixed line ends",
			"m:\n  labels:\n    a: b\nz: b\n", "m:\r\n  labels:\r\n    a: b\n    k: v\r\nz: b\n",
			"m:\r\n  labels:\r\n    a: b\nz: b\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, undos, err := mustParse(t, tt.original).Apply([]Edit{addKV})
			testutil.Check(t, err)
			back, err := mustParse(t, tt.reformatted).Revert(labelsPath, undos[0])
			testutil.Check(t, err)
			if diff := cmp.Diff(tt.want, string(back.Bytes())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestQuote(t *testing.T) {
	const in = "m:\n  labels: {a: 1.10, b: yes}\n"
	out, undos, err := mustParse(t, in).Apply([]Edit{{Path: labelsPath, Quote: []string{"a", "b"}}})
	testutil.Check(t, err)
	const want = "m:\n  labels: {a: \"1.10\", b: \"yes\"}\n"
	if got := string(out); got != want {
		t.Errorf("Apply = %q, want %q", got, want)
	}
	back, err := mustParse(t, string(out)).Revert(labelsPath, undos[0])
	testutil.Check(t, err)
	if got := string(back.Bytes()); got != in {
		t.Errorf("Revert = %q, want %q", got, in)
	}
}

func TestRevertAfterOthersEditedTheFile(t *testing.T) {
	undo := Undo{Added: map[string]string{"k": "v", "l": "v"}, Created: 1}
	tests := []struct{ name, in, want string }{
		{"label added", "m:\n  labels:\n    k: v\n    l: v\n    mine: x\n", "m:\n  labels:\n    mine: x\n"},
		{"value changed", "m:\n  labels:\n    k: mine\n    l: v\n", "m:\n  labels:\n    k: mine\n"},
		{"generated anew", "m:\n  name: x\n", "m:\n  name: x\n"},
		{"requoted", "m:\n  labels:\n    'k': \"v\"\n    l: v\n  name: x\n", "m:\n  name: x\n"},
		{"moved to the end", `{"m": {"labels": {"a": "b", "k": "v", "l": "v"}}}`, `{"m": {"labels": {"a": "b"}}}`},
		{"map moved to the end", `{"m": {"a": ["]"], "labels": {"k": "v", "l": "v"}}}`, `{"m": {"a": ["]"]}}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := mustParse(t, tt.in).Revert(labelsPath, undo)
			testutil.Check(t, err)
			if diff := cmp.Diff(tt.want, string(got.Bytes())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c < 'k'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 10) + "]\n"
	}
	tests := []struct{ name, in, want string }{
		{"not a map", "m:\n  labels:\n  - a\n", "f.yaml:3: m.labels is not a map"},
		{"shared parent", "m: &m\n  labels: {a: b}\nother: *m\n", "f.yaml:1: m.labels is inside a block that is shared"},
		{"bad indentation far from the block's start", "m:\n  a: b\n  c:\n    d: e\n   f: g\n", "f.yaml:5: broken YAML"},
		{"unknown anchor", "a: b\nm: *nowhere\nz: b\n", "f.yaml:2: broken YAML"},
		{"open quote", "a: b\nm: \"x\nz: b\n", "f.yaml:2: broken YAML"},
		{"Latin-1", "a: b\nm: caf\xe9\n", "f.yaml:2: the file is not UTF-8"},
		{"alias in itself", "m: &m\n  <<: *m\n", "f.yaml:2: a YAML alias here contains itself"},
		{"alias bomb", bomb, "expands beyond the limit"},
		{
			"deep nesting",
			"a: b\nm: " + strings.Repeat("[", 501) + strings.Repeat("]", 501),
			"f.yaml:2: the nesting is over the limit",
		},
		{
			"nesting past the parser's limit",
			"a: b\nm: " + strings.Repeat("[", 50000),
			"f.yaml:2: the nesting is over the limit",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			doc, err := Parse("f.yaml", []byte(tt.in))
			if err == nil {
				_, _, err = doc.Apply([]Edit{addKV})
			}
			if err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want %q", err, tt.want)
			}
		})
	}
}
