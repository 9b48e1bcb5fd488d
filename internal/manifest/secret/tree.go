package secret

import (
	"crypto/sha256"
	"fmt"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// value stands for a hidden value. It can be compared, and prints as Hidden.
type value [sha256.Size]byte

func (value) String() string { return Hidden }

// MarshalText implements encoding.TextMarshaler.
func (value) MarshalText() ([]byte, error) { return []byte(Hidden), nil }

func valueOf(parts ...any) value { return sha256.Sum256(fmt.Appendf(nil, "%#v", parts)) }

// Tree is yamledit.Tree for a document that may be printed.
func Tree(root *yaml.Node) any {
	hidden := hiddenIn(root)
	if len(hidden) == 0 {
		return yamledit.Tree(root)
	}
	return treeWithout(hidden, root)
}

func treeWithout(hidden sets.Set[*yaml.Node], n *yaml.Node) any {
	switch {
	case hidden.Has(yamledit.Resolve(n)):
		return valueOf(yamledit.Tree(n))
	case yamledit.IsMap(n):
		out := map[string]any{}
		for _, e := range yamledit.Entries(n) {
			if hidden.Has(e.Key) {
				out[Hidden] = valueOf(out[Hidden], e.Key.Value, yamledit.Tree(e.Value))
			} else {
				out[e.Key.Value] = treeWithout(hidden, e.Value)
			}
		}
		return out
	case len(yamledit.Items(n)) > 0:
		var out []any
		for _, item := range yamledit.Items(n) {
			out = append(out, treeWithout(hidden, item))
		}
		return out
	}
	return yamledit.Tree(n)
}
