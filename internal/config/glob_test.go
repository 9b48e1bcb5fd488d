package config

import (
	"testing"
)

func TestGlobs(t *testing.T) {
	for _, tt := range []struct {
		glob        Glob
		match, miss string
	}{
		{"a*", "a.b", "ba"}, {"a.?", "a.b", "axb"}, {"[!k]*", "other", "kite"}, {"[^k]*", "!", "kite"},
		{"[a-c!]", "!", "d"}, {`\*`, "*", "a"}, {`[\-x]`, "-", "a"},
	} {
		if matches := tt.glob.Matcher(); !matches(tt.match) || matches(tt.miss) {
			t.Errorf("%s should match %s and not %s", tt.glob, tt.match, tt.miss)
		}
	}
}
