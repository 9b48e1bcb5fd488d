//go:build linux

// Command bench times "olmlabel expand" against kustomize and cp, in one run. Use "make bench".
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

var (
	olmlabel  = flag.String("olmlabel", "", "the olmlabel binary")
	kustomize = flag.String("kustomize", "", "the kustomize binary")
	archive   = flag.String("bundles", "", "the archive of public bundles")
)

// cost is that of one process, or the total time and the highest peak of many.
type cost struct {
	time time.Duration
	// peak is in KiB. Linux counts this program's own memory in it too, so that must stay small.
	peak int64
}

func (c *cost) add(other cost) { c.time, c.peak = c.time+other.time, max(c.peak, other.peak) }

func (c cost) String() string {
	return fmt.Sprintf("%.3f s | %d MB", c.time.Seconds(), c.peak*1024/1e6)
}

func ratio(a, b cost) float64 { return float64(a.time) / float64(b.time) }

func run(program string, args ...string) (cost, error) {
	var stderr strings.Builder
	cmd, start := exec.Command(program, args...), time.Now()
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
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
	return b.run(*olmlabel, append([]string{"expand", "--namespace=my-ns", "--label=example.com/team=payments", "--output-dir", b.fresh()}, dirs...)...)
}

func median(n int, measure func() cost) cost {
	costs := make([]cost, n)
	for i := range costs {
		costs[i] = measure()
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.time - b.time) })
	return costs[n/2]
}

func main() {
	flag.Parse()
	work, err := os.MkdirTemp("", "olmlabel-bench-")
	if err != nil {
		log.Fatal(err)
	}
	b := &bench{work: work}
	b.public()
	b.scaling()
	if err := errors.Join(b.err, os.RemoveAll(work)); err != nil {
		log.Fatal(err)
	}
}
