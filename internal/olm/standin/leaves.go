package standin

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Leaf is a scalar's place in a stand-in. Its path starts with the kind, and has no indexes.
type Leaf struct {
	Path string
	// Value is set only in a rule, since the other values change with the release and the settings.
	Value string
}

// Leaves returns those of a file.
func Leaves(doc *yamledit.Doc) sets.Set[Leaf] {
	leaves := sets.New[Leaf]()
	var walk func(n *yaml.Node, path []string)
	walk = func(n *yaml.Node, path []string) {
		for _, e := range yamledit.Entries(n) {
			walk(e.Value, append(slices.Clip(path), e.Key.Value))
		}
		for _, item := range yamledit.Items(n) {
			walk(item, path)
		}
		if yamledit.Resolve(n).Kind != yaml.ScalarNode {
			return
		}
		leaf := Leaf{Path: strings.Join(path, ".")}
		if len(path) > 1 && path[1] == "rules" {
			leaf.Value = yamledit.Text(n)
		}
		leaves.Insert(leaf)
	}
	walk(doc.Root, []string{yamledit.Text(yamledit.Get(doc.Root, "kind"))})
	return leaves
}
