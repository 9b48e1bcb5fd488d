package relabel

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/interrupt"
)

// spool keeps printed entries in a temporary file, so that memory does not grow with their number. They cannot go
// out at once: opm's order is known only at the end, and part of a catalog would be taken for all of it.
type spool struct {
	file *os.File
	size atomic.Int64
}

func newSpool() (*spool, error) {
	defer interrupt.Postpone()()
	file, err := os.CreateTemp("", "olmlabel-")
	if err != nil {
		return nil, noRoom(err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing; where an open file cannot go, close removes it
	return &spool{file: file}, nil
}

// add stores a text, and returns the way to read it back. It may be called from many goroutines.
func (s *spool) add(text []byte) (io.Reader, error) {
	length := int64(len(text))
	offset := s.size.Add(length) - length
	if _, err := s.file.WriteAt(text, offset); err != nil {
		return nil, noRoom(err)
	}
	return io.NewSectionReader(s.file, offset, length), nil
}

func (s *spool) close() {
	_ = s.file.Close() // all of it has been read
	_ = os.Remove(s.file.Name())
}

func noRoom(err error) error {
	return finding.FileError(os.TempDir(), "point TMPDIR at a folder that can be written and has room", err)
}
