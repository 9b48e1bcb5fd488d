package v0

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/graph"
)

// Choose implements olm.Target. It mirrors sortChannel in registry/resolver/resolver.go: the candidates are the chain
// of replaces from the head, less every entry that some entry skips.
func (Target) Choose(c *graph.Channel) graph.Choice {
	skippedBy := map[string]string{}
	for _, e := range c.Entries {
		for _, skipped := range e.Skips {
			skippedBy[skipped] = e.Name
		}
	}
	chain, _ := c.Chain()
	return graph.Choice{
		Candidates: slices.DeleteFunc(chain, func(e *graph.Entry) bool { return skippedBy[e.Name] != "" }),
		WhyNot: func(e *graph.Entry) string {
			if skippedBy[e.Name] != "" {
				return skippedBy[e.Name] + " skips that"
			}
			return "the head's chain of replaces does not reach that"
		},
	}
}
