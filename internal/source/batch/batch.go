// Package batch works on many bundles at once, and hands over the results in order.
package batch

import (
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
)

// ahead bounds the results that wait for an earlier one, and so the memory.
const ahead = 16

// Run calls work for 0 to n-1 in parallel, and emit for each result in order, from the caller's goroutine.
// If progress is not nil, it shows a line that is erased before each emit.
func Run[T any](n int, progress io.Writer, work func(i int) T, emit func(T)) {
	run(runtime.GOMAXPROCS(0), n, progress, work, emit)
}

// Each does some jobs in parallel.
func Each(jobs []func()) {
	Run(len(jobs), nil, func(i int) int {
		jobs[i]()
		return i
	}, func(int) {})
}

// Pull is Run for work that mostly waits for a registry.
func Pull[T any](n int, progress io.Writer, work func(i int) T, emit func(T)) {
	const atOnce = 6
	run(max(atOnce, runtime.GOMAXPROCS(0)), n, progress, work, emit)
}

func run[T any](atOnce, n int, progress io.Writer, work func(i int) T, emit func(T)) {
	workers := make(chan struct{}, atOnce)
	queue := make(chan chan T, ahead*cap(workers))
	var done atomic.Int64
	go func() {
		defer close(queue)
		for i := range n {
			result := make(chan T, 1)
			queue <- result
			workers <- struct{}{}
			go func() {
				r := work(i)
				done.Add(1)
				<-workers
				result <- r
			}()
		}
	}()
	if n < 2 || progress == nil {
		progress = io.Discard
	}
	for result := range queue {
		_, _ = fmt.Fprintf(progress, "%d of %d bundles", done.Load(), n) // only a courtesy
		r := <-result
		_, _ = io.WriteString(progress, "\r\x1b[K")
		emit(r)
	}
}
