//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// compare prints a row.
func compare(name string, runs int, measure func(program string) cost) {
	costs := inTurns(runs, func() cost { return measure(*released) }, func() cost { return measure(*olmlabel) })
	fmt.Printf("| %s | %s | %s | %.2f |\n", name, costs[0], costs[1], ratio(costs[0], costs[1]))
}

// accepted returns the bundles that a command takes, which is not measured.
func accepted(dirs []string, program string, args ...string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		_, err := run(program, append(slices.Clip(args), dir)...)
		return err != nil
	})
}

func (b *bench) againstRelease(root string) {
	all := bundlesIn(root)
	versions := b.versionsOf(all)
	forV1 := accepted(all, *olmlabel, labelled("plan", "--olm=v1")...)
	expanded := map[string]string{}
	for _, program := range []string{*released, *olmlabel} {
		expanded[program] = b.copyOf(root)
		b.run(program, labelled("expand", expanded[program])...)
	}

	fmt.Print("| Run | Released | Peak | Now | Peak | Times as fast |\n|---|---|---|---|---|---|\n")
	compare(fmt.Sprintf("`expand` of %d bundles", len(all)), 9, func(program string) cost {
		return b.run(program, labelled("expand", "--output-dir", b.fresh(), root)...)
	})
	compare("a second `expand`", 9, func(program string) cost {
		return b.run(program, labelled("expand", expanded[program])...)
	})
	compare(fmt.Sprintf("`expand --olm v1` of %d bundles", len(forV1)), 5, func(program string) cost {
		return b.run(program, append(labelled("expand", "--olm=v1", "--output-dir", b.fresh()), forV1...)...)
	})
	compare("`check`, in one call", 3, func(program string) cost { return b.run(program, "check", root) })
	compare("`check` of 30 versions of one operator", 5, func(program string) cost {
		return b.run(program, "check", versions)
	})
	var before, now cost
	for _, dir := range all {
		before.add(b.run(*released, "check", dir))
		now.add(b.run(*olmlabel, "check", dir))
	}
	fmt.Printf("| `check`, a process for each | %s | %s | %.2f |\n", before, now, ratio(before, now))
	compare("`version`, which is all start-up", 201, func(program string) cost { return b.run(program, "version") })
	fmt.Println()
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
		b.run(*released,
			labelled("expand", fmt.Sprint("--label=release=", i), "--output-dir", filepath.Join(root, fmt.Sprint(i)),
				bySize[len(bySize)*9/10])...)
	}
	return root
}
