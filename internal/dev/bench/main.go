//go:build linux

// Command bench times olmlabel against its last release, opm, operator-sdk, kustomize and cp, in one run.
// Use "make bench".
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const allParts = "released,render,kustomize,upgrades,histories,validate,catalogs,diff,since,growth,shares"

var (
	olmlabel  = flag.String("olmlabel", "", "the olmlabel binary")
	released  = flag.String("released", "", "the binary of the last release")
	opm       = flag.String("opm", "", "the opm binary")
	kustomize = flag.String("kustomize", "", "the kustomize binary")
	parts     = flag.String("parts", allParts, "the tables to make")
	archive   = flag.String("bundles", "", "the archive of public bundles")

	repository = flag.String("repository", "", "the archive of a public repository's catalogs and histories")
	sdk        = flag.String("operator-sdk", "", "the operator-sdk binary")
)

// cost is that of one process, or the total time and the highest peak of many.
type cost struct {
	time time.Duration
	// peak is in KiB. Linux counts this program's own memory in it too, so that must stay small.
	peak int64
}

func (c *cost) add(other cost) {
	c.time += other.time
	c.peak = max(c.peak, other.peak)
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s | %d MB", c.time.Seconds(), c.peak*1024/1e6)
}

func ratio(a, b cost) float64 { return float64(a.time) / float64(b.time) }

func run(program string, args ...string) (cost, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	start := time.Now()
	cmd.Stderr = &stderr
	err := cmd.Run()
	hasFindings := args[0] == "check" && cmd.ProcessState.ExitCode() == 1 // as some public bundles do
	if err != nil && !hasFindings {
		return cost{}, fmt.Errorf("%s: %w: %s", program, err, &stderr)
	}
	return cost{time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

// bench keeps the first error, after which its figures mean nothing.
type bench struct {
	work string
	runs int
	err  error
}

func (b *bench) run(program string, args ...string) cost {
	c, err := run(program, args...)
	if b.err == nil {
		b.err = err
	}
	return c
}

// fresh returns a folder that does not exist yet.
func (b *bench) fresh() string {
	b.runs++
	return filepath.Join(b.work, fmt.Sprint("out", b.runs))
}

// expand writes a whole copy, as kustomize and cp do.
func (b *bench) expand(dirs ...string) cost {
	return b.run(*olmlabel, labelled("expand", append([]string{"--output-dir", b.fresh()}, dirs...)...)...)
}

func labelled(command string, args ...string) []string {
	return append([]string{command, "--namespace=my-ns", "--label=example.com/team=payments"}, args...)
}

// copyOf returns a new copy of a file or a folder.
func (b *bench) copyOf(path string) string {
	out := b.fresh()
	b.run("cp", "-r", path, out)
	return out
}

func median(n int, measure func() cost) cost {
	costs := make([]cost, n)
	for i := range costs {
		costs[i] = measure()
	}
	return middle(costs)
}

// inTurns returns the median of each measure. They take turns, so that a busy moment slows all alike.
func inTurns(runs int, measures ...func() cost) (medians []cost) {
	costs := make([][]cost, len(measures))
	for range runs {
		for i, measure := range measures {
			costs[i] = append(costs[i], measure())
		}
	}
	for _, c := range costs {
		medians = append(medians, middle(c))
	}
	return medians
}

func bundlesIn(root string) []string {
	dirs, _ := filepath.Glob(filepath.Join(root, "*", "*")) // the pattern is valid
	return dirs
}

func middle(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return int(a.time - b.time) })
	return costs[len(costs)/2]
}

func main() {
	flag.Parse()
	work, err := os.MkdirTemp("", "olmlabel-bench-")
	if err != nil {
		log.Fatal(err)
	}
	b := &bench{work: work}
	// A binary as the linker left it can start a few milliseconds slower than its copy.
	*olmlabel = b.copyOf(*olmlabel)
	*released = b.copyOf(*released)
	root := filepath.Join(work, "bundles")
	b.run("mkdir", root)
	b.run("tar", "-xf", *archive, "-C", root)
	public := filepath.Join(work, "repository")
	b.run("mkdir", public)
	b.run("tar", "-xf", *repository, "-C", public)
	operators := filepath.Join(public, "operators")
	for _, part := range strings.Split(*parts, ",") {
		switch part {
		case "released":
			b.againstRelease(root)
		case "render":
			b.render(root)
		case "upgrades":
			b.upgrades()
		case "histories":
			b.histories(operators)
		case "validate":
			b.validate(root)
		case "catalogs":
			b.catalogs(filepath.Join(public, "catalogs"))
			b.catalogGrowth()
		case "diff":
			b.diff(operators)
		case "since":
			b.since(operators)
		case "kustomize":
			b.public(root)
		case "shares":
			b.shares(root)
		case "growth":
			b.scaling()
			b.fleetScaling()
		default:
			b.err = errors.Join(b.err, fmt.Errorf("there is no part %q", part))
		}
	}
	if err := errors.Join(b.err, os.RemoveAll(work)); err != nil {
		log.Fatal(err)
	}
}
