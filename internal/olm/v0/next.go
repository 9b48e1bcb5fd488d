package v0

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/graph"
)

// Choose implements olm.Target. It mirrors sortChannel in registry/resolver/resolver.go: the candidates are the chain
// of replaces from the head, less every entry that some entry skips.
func (Target) Choose(c *graph.Channel) graph.Choice {
	skipped := sets.New[string]()
	for _, e := range c.Entries {
		skipped.Insert(e.Skips...)
	}
	chain, _ := c.Chain()
	return graph.Choice{Candidates: slices.DeleteFunc(chain, func(e *graph.Entry) bool { return skipped.Has(e.Name) })}
}
