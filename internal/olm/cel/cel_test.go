package cel

import (
	"slices"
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

func TestFillDoesNotSearchItsParts(t *testing.T) {
	got := Fill(`${a} + ${b} + ${a}.matches("x$")`, Parts{"a": `"${b}"`, "b": "1"})
	if want := `"${b}" + 1 + "${b}".matches("x$")`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// names records the order in which variables are defined.
type names struct {
	Writer
	defined []string
}

func (n *names) Define(name, _ string) string {
	n.defined = append(n.defined, name)
	return "variables." + name
}

func TestAVariableComesAfterThoseThatItUses(t *testing.T) {
	w := &names{}
	owners := Variable{Name: "owners", Uses: []Variable{Labels}}
	Variable{Name: "clues", Uses: []Variable{owners}}.In(w)
	if want := []string{"labels", "owners", "clues"}; !slices.Equal(w.defined, want) {
		t.Errorf("got %v, want %v", w.defined, want)
	}
}
