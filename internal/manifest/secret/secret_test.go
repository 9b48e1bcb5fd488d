package secret_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func treeOf(t *testing.T, text string) any {
	doc, err := yamledit.Parse("", []byte(text))
	testutil.Check(t, err)
	return secret.Tree(doc.Root)
}

func TestTreeShowsOnlyTheListedFields(t *testing.T) {
	inlined := base64.StdEncoding.EncodeToString([]byte(`{"data": {"a": "b"}, "kind": "Secret"}`))
	for text, want := range map[string]string{
		"{kind: Secret, type: t, data: {a: b}, c: {d: e}}": "map[c:(hidden) data:map[a:(hidden)] kind:Secret type:t]",
		"{kind: Secret, metadata: {name: a, labels: {b: c}, annotations: {d: e}}}": "map[kind:Secret " +
			"metadata:map[annotations:map[d:(hidden)] labels:map[b:c] name:a]]",
		"{kind: Secret, data: {a:b}}":                 "map[data:map[(hidden):(hidden)] kind:Secret]",
		"{kind: SecretList, items: [{data: {a: b}}]}": "map[items:[map[data:map[a:(hidden)]]] kind:SecretList]",
		"{a: &x b, c: {kind: Secret, data: {d: *x}}}": "map[a:(hidden) c:map[data:map[d:(hidden)] kind:Secret]]",
		"{kind: Secret, data: a, kind: Service}":      "map[data:(hidden) kind:Service]",
		"{a: " + inlined + "}":                        "map[a:(hidden)]",
		"{kind: ConfigMap, data: {a: secret}}":        "map[data:map[a:secret] kind:ConfigMap]",
		"{ref: {kind: Secret, name: a}}":              "map[ref:map[kind:Secret name:a]]",
	} {
		testutil.Same(t, text, want, fmt.Sprint(treeOf(t, text)))
	}
}

func TestHiddenValuesCanBeCompared(t *testing.T) {
	of := func(word string) any { return treeOf(t, "{kind: Secret, data: "+word+"}").(map[string]any)["data"] }
	testutil.Same(t, "equal values", true, of("a") == of(`"a"`))
	testutil.Same(t, "other values", false, of("a") == of("b"))
}

func TestLines(t *testing.T) {
	const head = "kind: Secret\nmetadata:\n  name: a\n"
	for _, tt := range []struct {
		rule, text, other string
		want              []int
	}{
		{"a text lasts until the next key", "kind: Secret\ndata:\n  a: |\n    b\n    c\ntype: d\n", "", []int{3, 4, 5}},
		{"a flow value may end beside a key", "{kind: Secret,\ndata: {a: 'b\n c'}, type: d,\nimmutable: e}", "", []int{2, 3}},
		{"a later document", "kind: Service\n---\nkind: Secret\ndata: a", "", []int{4}},
		{"a broken document", "kind: Secret\ndata: [", "", []int{1, 2}},
		{"an added annotation", head + "  annotations:\n    b: c\n    d: e", head + "  annotations: {b: c}", []int{5}},
		{"no Secret", "kind: ConfigMap\ndata: {a: secret}", "", []int{}},
	} {
		testutil.Same(t, tt.rule, tt.want, sets.List(secret.Lines([]byte(tt.text), []byte(tt.other))))
	}
}

func TestWords(t *testing.T) {
	for _, tt := range []struct{ data, err, want string }{
		{"kind: Service", "unknown anchor 'a'", "^unknown anchor 'a'$"},
		{"kind: Secret", "unknown anchor 'a'", "^the decoder's words are left out"},
		{"kind: Secret", "Object 'Kind' is missing in '{a}'", "^Object 'Kind' is missing$"},
	} {
		testutil.Matches(t, tt.err, tt.want, secret.Words(errors.New(tt.err), []byte(tt.data)))
	}
}
