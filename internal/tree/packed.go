package tree

import (
	"compress/gzip"
	"encoding/base64"
	"sync"
)

// MaxPacked is what OLM's unpack ConfigMap holds, each file gzipped and in base64.
const MaxPacked = 1 << 20

// Oversize reports whether files pass MaxPacked. Compressing is the slowest step of all, so it is done
// only as far as the answer needs.
func Oversize(files Files) bool {
	// bound holds even if nothing shrinks, and tightens as files are compressed.
	worst := func(f *File) int { return base64.StdEncoding.EncodedLen(len(f.Data) + len(f.Data)/1000 + 64) }
	bound := 0
	for _, f := range files {
		bound += worst(f)
	}
	if bound <= MaxPacked {
		return false
	}
	// OLM's level packs tighter than the fastest. The margin is for a rare file where it does not.
	if packedSize(files, &fastest) <= MaxPacked*9/10 {
		return false
	}
	return packedSize(files, &likeOLM) > MaxPacked
}

func writers(level int) func() any {
	return func() any {
		w, _ := gzip.NewWriterLevel(nil, level) // the level is valid
		return w
	}
}

var (
	fastest = sync.Pool{New: writers(gzip.BestSpeed)}
	likeOLM = sync.Pool{New: writers(gzip.DefaultCompression)}
)

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func packedSize(files Files, pool *sync.Pool) (size int) {
	w := pool.Get().(*gzip.Writer)
	defer pool.Put(w)
	for _, f := range files {
		var n counter
		w.Reset(&n)
		_, _ = w.Write(f.Data) // a counter never fails
		_ = w.Close()
		size += base64.StdEncoding.EncodedLen(int(n))
	}
	return size
}
