package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Disk is where the paths of a run lead. The zero value is the file system.
type Disk struct {
	// View, if set, shows other files under the same paths, such as those of a git commit.
	View View
}

// View is a set of files that does not change during a run.
type View interface {
	// Dir returns what is at a path, as ".", and all below it.
	Dir(name string) fs.FS
	// ID returns a text that is the same in two views only if all at and below a path is. What is absent has one too.
	ID(name string) string
}

// Digest stands for all that something is read from.
type Digest [sha256.Size]byte

// DigestOf joins digests and other values whose text tells them apart.
func DigestOf(parts ...any) Digest {
	hash := sha256.New()
	for _, part := range parts {
		if digest, ok := part.(Digest); ok {
			hash.Write(digest[:])
		} else {
			_, _ = fmt.Fprintf(hash, "%v\x00", part) // a hash takes all
		}
	}
	return Digest(hash.Sum(nil))
}

// Digest returns that of some files and folders. The file system has only one state in a run, so there the names do.
func (d Disk) Digest(names ...string) Digest {
	var parts []any
	for _, name := range names {
		if d.View != nil {
			name = d.View.ID(name)
		}
		parts = append(parts, name)
	}
	return DigestOf(parts...)
}

// Dir is os.DirFS.
func (d Disk) Dir(name string) fs.FS {
	if d.View == nil {
		return os.DirFS(name)
	}
	return d.View.Dir(name)
}

// Stat is os.Stat.
func (d Disk) Stat(name string) (fs.FileInfo, error) {
	if d.View == nil {
		return os.Stat(name)
	}
	return fs.Stat(d.View.Dir(name), ".")
}

// Exists is true for a broken link too, so that reading it reports the link.
func (d Disk) Exists(name string) bool {
	stat := d.Stat
	if d.View == nil {
		stat = os.Lstat
	}
	_, err := stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// IsDir reports whether a name leads to a folder.
func (d Disk) IsDir(name string) bool {
	info, err := d.Stat(name)
	return err == nil && info.IsDir()
}

// ReadDir is os.ReadDir.
func (d Disk) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(d.Dir(name), ".") }

// Open is os.Open.
func (d Disk) Open(name string) (fs.File, error) {
	if d.View == nil {
		return os.Open(name)
	}
	return d.View.Dir(name).Open(".")
}

// ReadFile is ReadInput for a named file.
func (d Disk) ReadFile(name string) ([]byte, error) {
	f, err := d.Open(name)
	if err != nil {
		return nil, finding.FileError(name, "name a file that can be read", err)
	}
	defer func() { _ = f.Close() }() // only read
	return ReadInput(name, f)
}

// IsSameFile reports whether two names lead to one file that exists.
func (d Disk) IsSameFile(a, b string) bool {
	return IsSameFile(a, b) || (d.View != nil && RealPath(a) == RealPath(b) && d.Exists(a))
}
