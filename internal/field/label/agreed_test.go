package label

import (
	"maps"
	"testing"
)

func TestAgreed(t *testing.T) {
	type set = map[string]string
	for rule, tt := range map[string]struct {
		sets []set
		want set
	}{
		"no set agrees on nothing":        {nil, set{}},
		"one set agrees with itself":      {[]set{{"a": "1"}}, set{"a": "1"}},
		"another value is disagreement":   {[]set{{"a": "1", "b": "1"}, {"a": "1", "b": "2"}}, set{"a": "1"}},
		"an empty value is not a missing": {[]set{{"a": ""}, {}}, set{}},
	} {
		if got := Agreed(tt.sets...); !maps.Equal(got, tt.want) {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}
