package tree

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"sync"

	quick "github.com/klauspost/compress/gzip"
)

// MaxPacked is what OLM's unpack ConfigMap holds, each file gzipped and in base64.
const MaxPacked = 1 << 20

// Oversize reports whether files pass MaxPacked. Compressing is the slowest step of all, so it is done
// only as far as the answer needs.
func Oversize(files Files) bool {
	// OLM's level packs tighter than the fastest. The margin is for a rare file where it does not.
	return !fits(files, &fastest, MaxPacked*9/10) && !fits(files, &likeOLM, MaxPacked)
}

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	fastest = sync.Pool{New: func() any {
		w, _ := quick.NewWriterLevel(nil, quick.BestSpeed) // the level is valid
		return w
	}}
	likeOLM = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// fits starts from a size that holds even if nothing shrinks, and tightens it file by file.
func fits(files Files, pool *sync.Pool, limit int) bool {
	worst := func(f *File) int { return base64.StdEncoding.EncodedLen(len(f.Data) + len(f.Data)/1000 + 64) }
	size := 0
	for _, f := range files {
		size += worst(f)
	}
	for _, f := range files {
		if size <= limit {
			break
		}
		var n counter
		w := pool.Get().(compressor)
		w.Reset(&n)
		_, _ = w.Write(f.Data) // a counter never fails
		_ = w.Close()
		pool.Put(w)
		size += base64.StdEncoding.EncodedLen(int(n)) - worst(f)
	}
	return size <= limit
}
