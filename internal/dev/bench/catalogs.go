//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// catalogs compares check with opm validate, on real catalogs without their bundles' contents.
func (b *bench) catalogs(root string) {
	fmt.Print("\n| Catalog | `opm validate` | Peak | `check` | Peak | Times as long |\n|---|---|---|---|---|---|\n")
	dirs, _ := filepath.Glob(filepath.Join(root, "*")) // the pattern is valid
	for _, dir := range dirs {
		costs := inTurns(5,
			func() cost { return b.run(*opm, "validate", dir) },
			func() cost { return b.run(*olmlabel, "check", dir) },
		)
		fmt.Printf("| %s | %s | %s | %.2f |\n", filepath.Base(dir), costs[0], costs[1], ratio(costs[1], costs[0]))
	}
}

// madeUpPackage returns a package with one channel, in which each release has a skipRange over all earlier ones.
func madeUpPackage(name string, releases int) string {
	var entries, bundles strings.Builder
	for i := range releases {
		fmt.Fprintf(&entries, "- name: %s.v1.%d.0\n  skipRange: <1.%[2]d.0\n", name, i)
		if i > 0 {
			fmt.Fprintf(&entries, "  replaces: %s.v1.%d.0\n", name, i-1)
		}
		fmt.Fprintf(&bundles, `---
schema: olm.bundle
package: %[1]s
name: %[1]s.v1.%[2]d.0
image: example.com/%[1]s:1.%[2]d.0
properties:
- {type: olm.package, value: {packageName: %[1]s, version: 1.%[2]d.0}}
`, name, i)
	}
	return fmt.Sprintf(`schema: olm.package
name: %[1]s
defaultChannel: stable
---
schema: olm.channel
package: %[1]s
name: stable
entries:
%[2]s%[3]s`, name, &entries, &bundles)
}

func (b *bench) catalogGrowth() {
	check := func(packages, releases int) func() cost {
		dir := b.fresh()
		for i := range packages {
			name := fmt.Sprint("p", i)
			b.write(filepath.Join(dir, name, "catalog.yaml"), madeUpPackage(name, releases))
		}
		return func() cost { return b.run(*olmlabel, "check", "--portable", dir) }
	}
	fmt.Print("\n| Grows tenfold | Before | Peak | After | Peak | Times as long |\n|---|---|---|---|---|---|\n")
	row := func(name string, small, large func() cost) {
		costs := inTurns(5, small, large)
		fmt.Printf("| %s | %s | %s | %.1f |\n", name, costs[0], costs[1], ratio(costs[1], costs[0]))
	}
	row("packages of 20 releases, to 500", check(50, 20), check(500, 20))
	row("releases in one channel, to 2,000", check(1, 200), check(1, 2000))
}
