package cel

import (
	"testing"
)

func TestLiterals(t *testing.T) {
	for want, got := range map[string]string{
		`"a\"\n\u00e9"`:        Text("a\"\né"),
		`["a", "b"]`:           Set([]string{"b", "a", "b"}),
		`{"a": "1", "b": "2"}`: Dict(map[string]string{"b": "2", "a": "1"}, Text),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
