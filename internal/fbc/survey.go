package fbc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// A whole public catalog, rendered with inlined objects, has some hundred megabytes, and its largest entry about ten.
const (
	maxFile     = 2 << 30
	maxDocument = 64 << 20
)

// surveyed is what a first pass finds in one file.
type surveyed struct {
	lines *lines
	// read counts the bytes since the last document, and documents those before that.
	read, documents int
	declared        []*declared
	// packages names those that have a bundle in the file.
	packages    sets.Set[string]
	hasTemplate bool
	err         error
}

// survey reads every document that opm would, several files at a time. It keeps the graphs of some packages, or of all,
// and returns the files that hold templates.
func (c *Catalog) survey(ctx context.Context, only string, packages []string) (templateFiles []string, err error) {
	fsys := &boundedFS{FS: os.DirFS(c.dir), dir: c.dir}
	// An error stays with its file, so that the first file's is reported whichever is read first.
	visit := func(name string, meta *declcfg.Meta, err error) {
		file := fsys.file(name)
		file.read = 0
		switch {
		case file.err != nil || tree.IsStaged(path.Base(name)):
			return
		case err != nil:
			file.err = file.unreadable(err)
		default:
			file.err = c.take(file, meta, packages)
		}
	}
	if only == "" {
		err = declcfg.WalkMetasFS(ctx, fsys, func(name string, meta *declcfg.Meta, err error) error {
			visit(name, meta, err)
			return nil
		})
	} else if f, openErr := fsys.Open(only); openErr != nil {
		err = openErr
	} else {
		err = errors.Join(declcfg.WalkMetasReader(f, func(meta *declcfg.Meta, err error) error {
			visit(only, meta, err)
			return nil
		}), f.Close())
	}

	var documents []*declared
	for _, name := range slices.Sorted(maps.Keys(fsys.files)) {
		file := fsys.files[name]
		if file.err == nil && file.documents > 0 {
			file.err = file.cutShort()
		}
		if file.err != nil {
			return nil, file.err
		}
		documents = append(documents, file.declared...)
		for pkg := range file.packages {
			c.filesOf[pkg] = append(c.filesOf[pkg], name)
		}
		if file.hasTemplate {
			templateFiles = append(templateFiles, name)
		}
		if tree.IsStaged(path.Base(name)) {
			c.staged = append(c.staged, name)
		}
	}
	c.Packages = packagesOf(documents)
	if diag.Unexplained(err) {
		err = diag.Errorf(diag.Pos{File: c.dir}, readable, "%v", err)
	}
	return templateFiles, err
}

func (c *Catalog) take(file *surveyed, meta *declcfg.Meta, packages []string) error {
	find := file.lines.finder(file.documents)
	file.documents++
	switch {
	case len(meta.Blob) == 0 || strings.TrimSpace(string(meta.Blob[:min(len(meta.Blob), len("null\n"))])) == "null":
		return diag.Errorf(file.emptyDocument(), `remove this "---", or the comment above it`,
			`there is nothing but a comment or blank lines above this "---", and opm rejects such an empty document`)
	case meta.Schema == "":
		return diag.Errorf(find(""), "move the file out of the catalog, or list it in .indexignore",
			"a document has no schema, so opm would reject the catalog")
	case templates.HasSchema(meta.Schema):
		file.hasTemplate = true
		return nil
	case meta.Schema == declcfg.SchemaBundle:
		file.packages.Insert(meta.Package)
	}
	if len(packages) > 0 && !slices.Contains(packages, cmp.Or(meta.Package, meta.Name)) {
		return nil
	}
	d, err := decode(meta)
	if err != nil {
		return diag.Errorf(find(""), readable, "cannot read the %s %s: %v", meta.Schema, meta.Name, err)
	}
	if d != nil {
		d.find = find
		file.declared = append(file.declared, d)
	}
	return nil
}

// boundedFS ends the reading of a file, or of one document, that is over its limit. Each file has one reader.
type boundedFS struct {
	fs.FS
	dir string

	mu    sync.Mutex
	files map[string]*surveyed
}

func (b *boundedFS) file(name string) *surveyed {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.files == nil {
		b.files = map[string]*surveyed{}
	}
	if b.files[name] == nil {
		b.files[name] = &surveyed{lines: linesOf(tree.Join(b.dir, name)), packages: sets.New[string]()}
	}
	return b.files[name]
}

func (b *boundedFS) Open(name string) (fs.File, error) {
	info, err := fs.Stat(b.FS, name)
	switch {
	case err != nil || info.IsDir():
		return b.FS.Open(name)
	case !info.Mode().IsRegular():
		return nil, b.file(name).refuse("this is not a regular file")
	case info.Size() > maxFile:
		return nil, b.file(name).refuse(fmt.Sprintf("the file is over the limit of %d GiB", maxFile>>30))
	}
	f, err := b.FS.Open(name)
	return &boundedFile{f, b.file(name)}, err
}

func (s *surveyed) refuse(what string) error {
	s.err = diag.Errorf(diag.Pos{File: s.lines.file},
		"move the file out of the catalog, or list it in .indexignore", "%s", what)
	return s.err
}

type boundedFile struct {
	fs.File
	*surveyed
}

func (f *boundedFile) Read(p []byte) (int, error) {
	if f.read > maxDocument {
		return 0, f.refuse(fmt.Sprintf("a document is over the limit of %d MiB", maxDocument>>20))
	}
	n, err := f.File.Read(p)
	f.read += n
	return n, err
}
