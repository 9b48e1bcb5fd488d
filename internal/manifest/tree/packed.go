package tree

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"slices"
	"sync"

	quick "github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
)

// MaxPacked is what OLM's unpack ConfigMap holds, each file gzipped and in base64.
const MaxPacked = 1 << 20

// Oversize reports whether files exceed MaxPacked. Compressing is the slowest step of all, so it is done only as far as
// the answer needs.
func Oversize(files Files) bool {
	// OLM's level packs tighter than the quick ways. The margin is for a rare file where it does not.
	return !fits(files, estimate, MaxPacked*9/10) &&
		!fits(files, packedBy(&fastest), MaxPacked*9/10) &&
		!fits(files, packedBy(&likeOLM), MaxPacked)
}

// estimate only looks for repeats. It takes pieces of the size of gzip's window, so that it finds none that gzip
// cannot.
func estimate(data []byte) (size int) {
	for piece := range slices.Chunk(data, 32<<10) {
		n := s2.EstimateBlockSize(piece)
		if n < 0 {
			n = len(piece)
		}
		size += n + len(piece)/100
	}
	return size + 64
}

func packedBy(pool *sync.Pool) func([]byte) int {
	return func(data []byte) int {
		var n counter
		w := pool.Get().(compressor)
		defer pool.Put(w)
		w.Reset(&n)
		_, _ = w.Write(data) // a counter never fails
		_ = w.Close()
		return int(n)
	}
}

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	fastest = sync.Pool{New: func() any {
		w, _ := quick.NewWriterLevel(nil, 5) // the level is valid
		return w
	}}
	likeOLM = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// fits starts from a size that holds even if nothing shrinks, and tightens it file by file, the largest first.
func fits(files Files, packed func([]byte) int, limit int) bool {
	worst := func(f *File) int { return base64.StdEncoding.EncodedLen(len(f.Data) + len(f.Data)/1000 + 64) }
	size := 0
	for _, f := range files {
		size += worst(f)
	}
	if size <= limit {
		return true
	}
	for _, f := range slices.SortedFunc(maps.Values(files), func(a, b *File) int {
		return cmp.Or(len(b.Data)-len(a.Data), bytes.Compare(a.Data, b.Data))
	}) {
		size += base64.StdEncoding.EncodedLen(packed(f.Data)) - worst(f)
		if size <= limit {
			return true
		}
	}
	return false
}
