package yamledit

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var replacement = Edit{Path: []string{"m"}, Add: map[string]string{"by": "olm", "new": "x"}, Replace: []string{"by"}}

func TestAReplacedValueComesBack(t *testing.T) {
	for _, tt := range []struct{ rule, text, formatted, want string }{
		{rule: "a comment stays", text: "m:\n  by: kustomize # why\n  z: y\n"},
		{rule: "quotes and line ends", text: "m:\r\n  by:   'it''s'\r\n"},
		{rule: "a number", text: "m: {by: 1.10}\n"},
		{rule: "JSON", text: `{"m": {"by": "kustomize", "z": "y"}}`},
		{"YAML became JSON", "m:\n  by: 'a'\n", `{"m": {"by": "olm", "new": "x"}}`, `{"m": {"by": "a"}}`},
		{"block became flow", "m:\n  by: a, b\n", "m: {by: olm, new: x}\n", "m: {by: \"a, b\"}\n"},
		{"ours became a block", "m:\n  by: a\n", "m:\n  by: >-\n    olm\n  new: x\n", "m:\n  by: a\n"},
		{"the user's later value stays", "m:\n  by: a\n", "m:\n  by: helm\n  new: x\n", "m:\n  by: helm\n"},
	} {
		data, undos, err := mustParse(t, tt.text).Apply([]Edit{replacement})
		testutil.Check(t, err)
		testutil.Same(t, tt.rule, "olm", Text(Get(mustParse(t, string(data)).Root, "m", "by")))

		back, err := mustParse(t, cmp.Or(tt.formatted, string(data))).Revert(replacement.Path, undos[0])
		testutil.Check(t, err)
		testutil.Same(t, tt.rule, cmp.Or(tt.want, tt.text), string(back.Bytes()))
	}
}

func TestWhatCannotBeReplaced(t *testing.T) {
	for text, want := range map[string]string{
		"m: &a\n  by: a\nn: *a\n":   "f.yaml:2: .* shared through a YAML anchor",
		"m:\n  by: &a a\nn: *a\n":   "f.yaml:2: .* shared through a YAML anchor",
		"m:\n  by: |\n    a\n":      "f.yaml:2: .* so that revert restores it",
		"m:\n  by: two\n   lines\n": "f.yaml:2: .* so that revert restores it",
		"m:\n  by:\n  z: y\n":       "f.yaml:2: .* so that revert restores it",
	} {
		_, _, err := mustParse(t, text).Apply([]Edit{replacement})
		testutil.Matches(t, text, want, fmt.Sprint(err))
	}
}
