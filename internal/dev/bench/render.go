//go:build linux

package main

import (
	"fmt"
	"slices"
)

// render compares with the release and with opm, which adds no label. Then it doubles the bundles.
func (b *bench) render(root string) {
	dirs := accepted(bundlesIn(root), *olmlabel, labelled("render")...)
	costs := inTurns(3,
		func() cost { return b.run(*opm, append([]string{"render"}, dirs...)...) },
		func() cost { return b.run(*released, labelled("render", dirs...)...) },
		func() cost { return b.run(*olmlabel, labelled("render", dirs...)...) },
	)
	fmt.Printf("| `render` of %d bundles | Time | Peak | Speed against the release |\n|---|---|---|---|\n", len(dirs))
	for i, name := range []string{"opm", "released", "now"} {
		fmt.Printf("| %s | %s | %.2f |\n", name, costs[i], ratio(costs[1], costs[i]))
	}
	for _, times := range []int{2, 4} {
		var more []string
		for _, dir := range slices.Repeat(dirs, times) {
			more = append(more, b.copyOf(dir))
		}
		fmt.Printf("| now, with %d times as many | %s | |\n", times, b.run(*olmlabel, labelled("render", more...)...))
	}
	fmt.Println()
}
