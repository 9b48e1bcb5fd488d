package yamledit

import (
	"bytes"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

const (
	// maxAliased bounds the nodes that aliases stand for. The largest CRDs have about 100,000 in all.
	maxAliased = 1_000_000
	// bytesPerNode makes a long text count as many nodes: decoders copy it for each alias.
	bytesPerNode = 32
	// maxDepth bounds nesting. The deepest CRDs have about 40 levels.
	maxDepth = 500
)

// measure notes the anchors, and refuses a tree that would take too long or too much stack to walk.
func (d *Doc) measure() error {
	d.aliased = map[*yaml.Node]bool{}
	type extent struct{ nodes, depth int }
	anchors := map[*yaml.Node]extent{}
	var err error
	var aliased int
	var walk func(n *yaml.Node, depth int) extent
	walk = func(n *yaml.Node, depth int) extent {
		e := extent{nodes: 1 + len(n.Value)/bytesPerNode}
		if n.Kind == yaml.AliasNode {
			var complete bool
			e, complete = anchors[n.Alias]
			d.aliased[n.Alias] = true
			aliased += e.nodes
			if !complete || aliased > maxAliased {
				err = finding.Errorf(d.Pos(n), "write the value out in full",
					"a YAML alias here contains itself or expands beyond the limit of %d nodes", maxAliased)
			}
		}
		if depth+e.depth > maxDepth {
			err = finding.Errorf(d.Pos(n), "flatten it", "the nesting is over the limit of %d levels", maxDepth)
		}
		for i := 0; i < len(n.Content) && err == nil; i++ {
			child := walk(n.Content[i], depth+1)
			e = extent{e.nodes + child.nodes, max(e.depth, child.depth+1)}
		}
		if n.Anchor != "" {
			anchors[n] = e
			d.anchored = true
		}
		return e
	}
	if d.Root != nil {
		walk(d.Root, 0)
	}
	return err
}

// MaxDensity bounds the memory that parsing a file takes. It is several times that of the densest public file.
const MaxDensity = 300_000

// Density counts the characters that can start a key or an item, without parsing. Each stands for two nodes at most.
func Density(data []byte) (n int) {
	for _, indicator := range []string{":", ",", "[", "{", "?", "-"} {
		n += bytes.Count(data, []byte(indicator))
	}
	return n
}

// IsTooDense reports whether a file is over MaxDensity.
func IsTooDense(data []byte) bool { return len(data) > MaxDensity && Density(data) > MaxDensity }

// TooDense returns the error for something whose density is over a limit.
func TooDense(name, what string, limit int) error {
	return finding.Errorf(finding.Pos{File: name}, "split it, or shrink it: OLM installs at most 1 MiB after compression",
		"%s is over the limit of %d keys and items, counted as the characters : , - ? [ and {", what, limit)
}
