package batch

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestResultsComeInOrderThoughTheFirstEndsLast(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var progress strings.Builder
	var got []int
	lastDone := make(chan struct{})
	Run(4, &progress, func(i int) int {
		switch i {
		case 0:
			<-lastDone
		case 3:
			close(lastDone)
		}
		return i
	}, func(i int) {
		got = append(got, i)
		if !strings.HasSuffix(progress.String(), "\r\x1b[K") {
			t.Errorf("the progress line is still there: %q", progress.String())
		}
	})
	if !slices.Equal(got, []int{0, 1, 2, 3}) || !strings.Contains(progress.String(), "4 of 4 bundles") {
		t.Errorf("got %v, with the progress %q", got, progress.String())
	}
}
