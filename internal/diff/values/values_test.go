package values_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/diff/values"
)

func TestItemsAreMatchedByKeyAndNeverByPosition(t *testing.T) {
	parse := func(text string) (v values.Value) {
		testutil.Check(t, yaml.Unmarshal([]byte(text), &v))
		return v
	}
	for _, tt := range []struct{ rule, was, now, want string }{
		{"by name", "env: [{name: a}, {name: b}]", "env: [{name: b}]", "env[a]: {name: a} -> null"},
		{
			"by the key that the type declares",
			"volumeMounts: [{name: a, mountPath: /x}]", "volumeMounts: [{name: b, mountPath: /x}]",
			"volumeMounts[/x].name: a -> b",
		},
		{
			"a repeated key is no key",
			"ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]", "ports: [{containerPort: 53}]",
			"ports[]: {containerPort: 53, protocol: UDP} -> null",
		},
		{"one scalar becomes another", "args: [-a, -b]", "args: [-a, -c]", "args[]: -b -> -c"},
		{"a scalar comes twice", "args: [-v]", "args: [-v, -v]", "args[]: null -> -v"},
		{"the order counts", "args: [a, b]", "args: [b, a]", "args: [a, b] -> [b, a]"},
		{"a number is no text", "x: 1", "x: '1'", `x: 1 -> "1"`},
		{"a key with dots is quoted", "a.b: 1", "a.b: 2", `["a.b"]: 1 -> 2`},
		{"an empty map is a value", "{}", "resources: {}", "resources: null -> {}"},
		{"an empty list is none", "{}", "args: []", ""},
		{"a value of the wrong type", "env: [a]", "env: b", "env: [a] -> b"},
	} {
		var got []string
		for _, c := range values.Compare(parse(tt.was), parse(tt.now), corev1.Container{}) {
			got = append(got, fmt.Sprintf("%s: %s -> %s", c.Path, values.Spell(c.Old), values.Spell(c.New)))
		}
		testutil.Same(t, tt.rule, tt.want, strings.Join(got, "\n"))
	}
}
