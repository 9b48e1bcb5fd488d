package v1

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/graph"
)

// Choose implements olm.Target. It mirrors resolve/catalog.go: every entry is a candidate, the highest version and
// build first, and the deprecated ones last.
func (Target) Choose(c *graph.Channel) graph.Choice {
	var current, deprecated []*graph.Entry
	highestFirst := func(a, b *graph.Entry) int { return b.Compare(a.Release) }
	for _, e := range slices.SortedFunc(slices.Values(c.Entries), highestFirst) {
		if e.Deprecated {
			deprecated = append(deprecated, e)
		} else {
			current = append(current, e)
		}
	}
	return graph.Choice{
		Candidates:      append(current, deprecated...),
		WeighsInstalled: true,
		WhyNot:          func(*graph.Entry) string { return "that is deprecated" },
	}
}
