package fbc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// A whole public catalog, rendered with inlined objects, has some hundred megabytes, and its largest entry about ten.
const (
	maxFile     = 2 << 30
	maxDocument = 64 << 20
)

// survey is what a first pass over a catalog finds.
type survey struct {
	// filesOf holds the files that have each package's bundles.
	filesOf   map[string]map[string]bool
	templates []string
}

// survey reads every document that opm would, and keeps the channels of the chosen packages.
func (c *Catalog) survey(ctx context.Context, only string) (*survey, error) {
	s := &survey{filesOf: map[string]map[string]bool{}}
	fsys := &boundedFS{FS: os.DirFS(c.dir), dir: c.dir}
	visit := func(file string, meta *declcfg.Meta, err error) error {
		fsys.read = 0
		switch {
		case tree.IsStaged(path.Base(file)):
			c.staged = append(c.staged, file)
		case fsys.err != nil:
			return fsys.err
		case err != nil:
			return c.locate(file, err)
		default:
			return c.take(s, file, meta)
		}
		return nil
	}
	var err error
	if only == "" {
		err = declcfg.WalkMetasFS(ctx, fsys, visit, declcfg.WithConcurrency(1))
	} else if f, openErr := fsys.Open(only); openErr != nil {
		err = openErr
	} else {
		err = errors.Join(declcfg.WalkMetasReader(f, func(meta *declcfg.Meta, err error) error {
			return visit(only, meta, err)
		}), f.Close())
	}
	err = cmp.Or(fsys.err, err)
	if diag.Unexplained(err) {
		err = diag.Errorf(diag.Pos{File: c.dir}, readable, "%v", err)
	}
	if err == nil && len(s.filesOf)+len(s.templates) == 0 {
		err = diag.Errorf(diag.Pos{File: tree.Join(c.dir, only)}, readable,
			"this holds no olm.bundle entry, and no catalog template")
	}
	return s, err
}

func (c *Catalog) take(s *survey, file string, meta *declcfg.Meta) error {
	pos := diag.Pos{File: tree.Join(c.dir, file)}
	switch {
	case len(meta.Blob) == 0 || strings.TrimSpace(string(meta.Blob)) == "null":
		return diag.Errorf(c.emptyDocument(file), `remove this "---", or the comment above it`,
			`there is nothing but a comment or blank lines above this "---", and opm rejects such an empty document`)
	case meta.Schema == "":
		return diag.Errorf(pos, "move the file out of the catalog, or list it in .indexignore",
			"a document has no schema, so opm would reject the catalog")
	case templates.HasSchema(meta.Schema):
		s.templates = append(s.templates, file)
	case meta.Schema == declcfg.SchemaBundle:
		if s.filesOf[meta.Package] == nil {
			s.filesOf[meta.Package] = map[string]bool{}
		}
		s.filesOf[meta.Package][file] = true
	default:
		return c.graph.add(pos, meta)
	}
	return nil
}

// locate finds the line of a document that opm cannot read, since its own message counts from that document.
func (c *Catalog) locate(file string, cause error) error {
	pos, _ := c.find(file, func(part []byte) bool {
		return declcfg.WalkMetasReader(bytes.NewReader(part), func(_ *declcfg.Meta, err error) error { return err }) != nil
	})
	return diag.Errorf(pos, "correct it, or list the file in .indexignore",
		"opm cannot read the document that starts here: %.300v", cause)
}

// emptyDocument returns where the first one ends.
func (c *Catalog) emptyDocument(file string) diag.Pos {
	pos, lines := c.find(file, func(part []byte) bool {
		doc, err := yamledit.Parse(file, part)
		return err == nil && doc.Root == nil
	})
	pos.Line += lines
	return pos
}

// find returns where a file's first such document starts, and its number of lines.
func (c *Catalog) find(file string, is func([]byte) bool) (pos diag.Pos, lines int) {
	pos = diag.Pos{File: tree.Join(c.dir, file), Line: 1}
	f, err := os.Open(pos.File)
	if err != nil {
		return pos, 0
	}
	defer func() { _ = f.Close() }()                      // only read
	data, _ := io.ReadAll(io.LimitReader(f, maxDocument)) // beyond that, the line stays unknown
	for _, part := range yamledit.Split(data) {
		lines = bytes.Count(part, []byte("\n"))
		if is(part) {
			return pos, lines
		}
		pos.Line += lines
	}
	return diag.Pos{File: pos.File}, 0
}

// boundedFS ends the reading of a file, or of one document, that is over its limit. It is for one reader at a time.
type boundedFS struct {
	fs.FS
	dir string
	// read counts the bytes since the last document.
	read int
	err  error
}

func (b *boundedFS) Open(name string) (fs.File, error) {
	info, err := fs.Stat(b.FS, name)
	switch {
	case err != nil || info.IsDir():
		return b.FS.Open(name)
	case !info.Mode().IsRegular():
		return nil, b.refuse(name, "this is not a regular file")
	case info.Size() > maxFile:
		return nil, b.refuse(name, fmt.Sprintf("the file is over the limit of %d GiB", maxFile>>30))
	}
	f, err := b.FS.Open(name)
	b.read = 0
	return &boundedFile{f, b, name}, err
}

func (b *boundedFS) refuse(name, what string) error {
	b.err = diag.Errorf(diag.Pos{File: tree.Join(b.dir, name)},
		"move the file out of the catalog, or list it in .indexignore", "%s", what)
	return b.err
}

type boundedFile struct {
	fs.File
	fsys *boundedFS
	name string
}

func (f *boundedFile) Read(p []byte) (int, error) {
	if f.fsys.read > maxDocument {
		return 0, f.fsys.refuse(f.name, fmt.Sprintf("a document is over the limit of %d MiB", maxDocument>>20))
	}
	n, err := f.File.Read(p)
	f.fsys.read += n
	return n, err
}
