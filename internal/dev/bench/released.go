//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// compare prints a row. The two programs take turns, so that a busy moment slows both alike.
func (b *bench) compare(name string, runs int, args func() []string) {
	var before, now []cost
	for range runs {
		before, now = append(before, b.run(*released, args()...)), append(now, b.run(*olmlabel, args()...))
	}
	fmt.Printf("| %s | %s | %s | %.2f |\n", name, middle(before), middle(now), ratio(middle(before), middle(now)))
}

// accepted returns the bundles that a command takes, which is not measured.
func (b *bench) accepted(dirs []string, args ...string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		_, err := run(*olmlabel, append(slices.Clip(args), dir)...)
		return err != nil
	})
}

func (b *bench) againstRelease(root string) {
	all, _ := filepath.Glob(filepath.Join(root, "*", "*")) // the pattern is valid
	expanded, versions := b.copyOf(root), b.versionsOf(all)
	b.run(*olmlabel, labelled("expand", expanded)...)
	renderable, forV1 := b.accepted(all, labelled("render")...), b.accepted(all, labelled("plan", "--olm=v1")...)

	fmt.Print("| In one call | Released | Peak | Now | Peak | Times as fast |\n|---|---|---|---|---|---|\n")
	b.compare(fmt.Sprintf("`expand` of %d bundles", len(all)), 5, func() []string { return labelled("expand", "--output-dir", b.fresh(), root) })
	b.compare("a second `expand`", 5, func() []string { return labelled("expand", expanded) })
	b.compare("`check`", 3, func() []string { return []string{"check", root} })
	b.compare("`check` of 30 versions of one operator", 3, func() []string { return []string{"check", versions} })
	b.compare(fmt.Sprintf("`render` of %d bundles", len(renderable)), 3, func() []string { return labelled("render", renderable...) })
	b.compare("`version`, which is all start-up", 201, func() []string { return []string{"version"} })
	fmt.Printf("| `expand --olm v1` of %d bundles | | | %s | |\n\n", len(forV1), median(3, func() cost { return b.expand(append(forV1, "--olm=v1")...) }))
}

// versionsOf makes a tree of one bundle with CRDs of some size, expanded each time with another version label.
func (b *bench) versionsOf(dirs []string) string {
	size := func(dir string) (bytes int64) {
		entries, _ := os.ReadDir(filepath.Join(dir, "manifests")) // then it counts as empty
		for _, e := range entries {
			if info, err := e.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return bytes
	}
	bySize := slices.SortedStableFunc(slices.Values(dirs), func(x, y string) int { return cmp.Compare(size(x), size(y)) })
	root := b.fresh()
	for i := range 30 {
		b.run(*olmlabel, labelled("expand", fmt.Sprint("--label=release=", i), "--output-dir", filepath.Join(root, fmt.Sprint(i)), bySize[len(bySize)*9/10])...)
	}
	return root
}
