//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// releasesOf returns a package's folders that are named after a version, the lowest first.
func releasesOf(pkg string) []string {
	dirs, _ := filepath.Glob(filepath.Join(pkg, "[0-9]*")) // the pattern is valid
	version := func(dir string) semver.Version {
		v, _ := semver.ParseTolerant(filepath.Base(dir)) // any other name counts as the lowest
		return v
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return version(a).Compare(version(b)) })
	return dirs
}

// histories compares check with the last release, on all releases of some public packages.
func (b *bench) histories(operators string) {
	fmt.Print("\n| Run | Released | Peak | Now | Peak | Times as fast |\n|---|---|---|---|---|---|\n")
	compare("`check` of whole public histories", 3, func(program string) cost {
		return b.run(program, "check", operators)
	})
}

// validate compares check with operator-sdk's validators, which check runs too.
func (b *bench) validate(root string) {
	var ours, theirs cost
	count := 0
	for _, dir := range bundlesIn(root) {
		validated, err := run(*sdk, "bundle", "validate", dir)
		if err != nil {
			continue
		}
		count++
		theirs.add(validated)
		ours.add(b.run(*olmlabel, "check", dir))
	}
	if count == 0 {
		b.err = errors.Join(b.err, errors.New("operator-sdk accepted no bundle"))
		return
	}
	fmt.Printf("\n| A process for each of %d bundles | Time | Peak | Times as long |\n|---|---|---|---|\n", count)
	fmt.Printf("| `operator-sdk bundle validate` | %s | 1 |\n", theirs)
	fmt.Printf("| `olmlabel check` | %s | %.2f |\n", ours, ratio(ours, theirs))
}

// diff compares diff with check --previous, on the last two releases of each package.
func (b *bench) diff(operators string) {
	var checked, diffed cost
	worst := 0.0
	packages, _ := filepath.Glob(filepath.Join(operators, "*")) // the pattern is valid
	for _, pkg := range packages {
		releases := releasesOf(pkg)
		pair := releases[max(len(releases)-2, 0):]
		costs := inTurns(3,
			func() cost { return b.run(*olmlabel, slices.Concat([]string{"check", "--previous"}, pair)...) },
			func() cost { return b.run(*olmlabel, slices.Concat([]string{"diff"}, pair)...) },
		)
		checked.add(costs[0])
		diffed.add(costs[1])
		worst = max(worst, ratio(costs[1], costs[0]))
	}
	fmt.Printf("\n`diff` of %d pairs takes %.2f times as long as `check --previous`, and %.2f times at the worst.\n",
		len(packages), ratio(diffed, checked), worst)
}

func (b *bench) commit(dir string) {
	git := []string{"-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}
	for _, command := range []string{"init --quiet", "add --all", "commit --quiet --message=history", "gc --quiet"} {
		b.run("git", slices.Concat(git, strings.Fields(command))...)
	}
}

// since adds a public package's last release to a repository of that package, and to one with 7,000 more bundles.
func (b *bench) since(operators string) {
	fmt.Print("\n| Package | `check` of it | `--since` | Among 7,000 | `git status` there | Times as long |\n" +
		"|---|---|---|---|---|---|\n")
	for _, pkg := range []string{"rabbitmq-cluster-operator", "percona-postgresql-operator", "sn-operator"} {
		b.sinceIn(operators, pkg)
	}
}

func (b *bench) sinceIn(operators, pkg string) {
	repository := func(others int) (dir string) {
		dir = b.fresh()
		b.run("mkdir", dir)
		b.run("cp", "-r", filepath.Join(operators, pkg), dir)
		for i := range others {
			r := release{pkg: fmt.Sprint("other", i/20), number: i % 20}
			bundle := filepath.Join(dir, r.pkg, fmt.Sprintf("1.%d.0", r.number))
			b.write(filepath.Join(bundle, "manifests", "csv.yaml"), r.csv())
			b.write(filepath.Join(bundle, "metadata", "annotations.yaml"), r.annotations())
			for j := range crdsInRelease {
				b.write(filepath.Join(bundle, "manifests", fmt.Sprint(j, ".yaml")), "kind: CustomResourceDefinition\n")
			}
		}
		releases := releasesOf(filepath.Join(dir, pkg))
		last := releases[len(releases)-1]
		aside := b.fresh()
		b.err = errors.Join(b.err, os.Rename(last, aside))
		b.commit(dir)
		b.err = errors.Join(b.err, os.Rename(aside, last))
		return dir
	}
	alone := repository(0)
	among := repository(7000)
	costs := inTurns(9,
		func() cost { return b.run(*olmlabel, "check", alone) },
		func() cost { return b.run(*olmlabel, "check", "--since", "HEAD", alone) },
		func() cost { return b.run(*olmlabel, "check", "--since", "HEAD", among) },
		func() cost { return b.run("git", "-C", among, "status", "--porcelain") },
	)
	fmt.Printf("| %s |", pkg)
	for _, c := range costs {
		fmt.Printf(" %.2f s |", c.time.Seconds())
	}
	fmt.Printf(" %.2f |\n", ratio(cost{time: costs[2].time - costs[3].time}, costs[0]))
}
