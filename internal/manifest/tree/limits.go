package tree

import (
	"io"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// The largest public bundle has 7 MB in 107 files.
const (
	MaxFileSize  = 32 << 20
	MaxTotalSize = 256 << 20
	MaxFiles     = 10_000
)

// Budget counts what a bundle has used of the limits.
type Budget struct{ files, bytes int64 }

// Spend counts a file before it is read, and refuses one that passes a limit.
func (b *Budget) Spend(name string, size int64) error {
	const fix = "keep only the bundle's own files here: OLM installs at most 1 MiB after compression"
	b.files++
	b.bytes += size
	switch pos := (finding.Pos{File: name}); {
	case size > MaxFileSize:
		return finding.Errorf(pos, fix, "the file is over the limit of %d MiB", MaxFileSize>>20)
	case b.bytes > MaxTotalSize:
		return finding.Errorf(pos, fix, "with this file, the bundle is over the limit of %d MiB", MaxTotalSize>>20)
	case b.files > MaxFiles:
		return finding.Errorf(pos, fix, "with this file, the bundle is over the limit of %d files", MaxFiles)
	}
	return nil
}

// ReadInput reads an input that is not part of a bundle. It may be a pipe.
func ReadInput(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, finding.FileError(name, "name a file that can be read", err)
	}
	if len(data) > MaxFileSize {
		return nil, finding.Errorf(finding.Pos{File: name}, "check that this is the file you meant",
			"the file is over the limit of %d MiB", MaxFileSize>>20)
	}
	return data, nil
}
