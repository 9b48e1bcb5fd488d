package fbc

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const readable = `give a catalog template, or the folder of a file-based catalog that "opm validate" accepts`

// Catalog holds those files of a catalog that have bundles of the chosen packages, and its templates.
type Catalog struct {
	// Entries are those bundles, by file and line. A template's follow, and are known only by their images at first.
	Entries []*Entry
	// Packages holds the graphs of the chosen packages. Those of templates follow, once their images are identified.
	Packages []*Package

	dir string
	// files holds each file as it was read, and parts the same bytes cut into documents.
	files  tree.Files
	parts  map[string][][]byte
	staged []string
	// filesOf holds the files that have each package's bundles.
	filesOf   map[string][]string
	templates []*catalogTemplate
	// otherPackages holds those that any template names.
	otherPackages []string
}

// Open reads the catalog in a folder or a file, to change the entries of some packages.
func Open(ctx context.Context, name string, packages []string) (*Catalog, error) {
	c, err := openGraph(ctx, name, packages)
	if err != nil {
		return nil, err
	}
	files := sets.New[string]()
	for _, pkg := range packages {
		files.Insert(c.filesOf[pkg]...)
	}
	ofTemplates := c.Entries
	c.Entries = nil
	var errs []error
	for _, file := range sets.List(files) {
		errs = append(errs, c.readEntries(file, packages))
	}
	c.Entries = append(c.Entries, ofTemplates...)
	return c, errors.Join(errs...)
}

// newCatalog returns a catalog that is not read yet. only is set if the name is that of a file.
func newCatalog(name string) (c *Catalog, only string, err error) {
	c = &Catalog{dir: name, files: tree.Files{}, parts: map[string][][]byte{}, filesOf: map[string][]string{}}
	if info, err := os.Stat(name); err != nil {
		return nil, "", finding.FileError(name, readable, err)
	} else if !info.IsDir() {
		c.dir = filepath.Dir(name)
		only = filepath.Base(name)
	}
	return c, only, nil
}

// openGraph reads the graphs of some packages, or of all, and the templates.
func openGraph(ctx context.Context, name string, packages []string) (*Catalog, error) {
	c, only, err := newCatalog(name)
	if err != nil {
		return nil, err
	}
	templateFiles, err := c.survey(ctx, only, packages)
	if err != nil {
		return nil, err
	}
	if len(c.filesOf)+len(templateFiles) == 0 {
		return nil, finding.Errorf(finding.Pos{File: tree.Join(c.dir, only)}, readable,
			"found no olm.bundle entry and no catalog template here")
	}
	var errs []error
	for _, pkg := range packages {
		if c.filesOf[pkg] == nil && len(templateFiles) == 0 {
			errs = append(errs, c.noSuchPackage(pkg, slices.Collect(maps.Keys(c.filesOf))))
		}
	}
	for _, file := range templateFiles {
		errs = append(errs, c.readTemplates(file, packages))
	}
	return c, errors.Join(errs...)
}

// Dir returns the folder that the paths of Changes start from.
func (c *Catalog) Dir() string { return c.dir }

func (c *Catalog) noSuchPackage(pkg string, known []string) error {
	return finding.Errorf(finding.Pos{File: c.dir}, finding.Suggest(pkg, known), "the catalog has no bundle of the package %q", pkg)
}

// document is one of a file's, which entries may change.
type document struct {
	*yamledit.Doc
	file        string
	text        *[]byte
	linesBefore int
}

func (d document) pos(path ...string) finding.Pos {
	pos := d.PosOf(path...)
	pos.Line += d.linesBefore
	return pos
}

func (d document) textAt(path ...string) string { return yamledit.Text(yamledit.Get(d.Root, path...)) }

// edit replaces the document's text.
func (d document) edit(change func(*yamledit.Doc) (*yamledit.Doc, error)) error {
	doc, err := yamledit.Parse(d.file, *d.text)
	if err == nil {
		doc, err = change(doc)
	}
	if err != nil {
		return shift(err, d.linesBefore)
	}
	*d.text = doc.Bytes()
	return nil
}

// read parses those documents of a file that mention one of some words.
func (c *Catalog) read(file string, words []string, visit func(document) error) error {
	name := tree.Join(c.dir, file)
	if c.files[file] == nil {
		info, statErr := os.Lstat(name)
		data, err := os.ReadFile(name)
		if err := errors.Join(err, statErr); err != nil {
			return finding.FileError(name, readable, err)
		}
		if !info.Mode().IsRegular() {
			return finding.Errorf(finding.Pos{File: name}, "replace the link with a copy",
				"this is a symbolic link, so writing through it would change a file that others may use")
		}
		c.files[file] = &tree.File{Data: data, Mode: info.Mode().Perm()}
		c.parts[file] = yamledit.Split(data)
	}
	var errs []error
	line := 0
	for i, part := range c.parts[file] {
		before := line
		line += bytes.Count(part, []byte("\n"))
		if !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(part, []byte(word)) }) {
			continue
		}
		if doc, err := yamledit.Parse(name, part); err != nil {
			errs = append(errs, shift(err, before))
		} else {
			errs = append(errs, visit(document{doc, name, &c.parts[file][i], before}))
		}
	}
	return errors.Join(errs...)
}

func (c *Catalog) readEntries(file string, packages []string) error {
	return c.read(file, packages, func(d document) error {
		if d.textAt("schema") != declcfg.SchemaBundle || !slices.Contains(packages, d.textAt("package")) {
			return nil
		}
		e := entryAt(d)
		d.Doc = nil // it takes many times the memory of its text
		e.doc = &d
		c.Entries = append(c.Entries, e)
		return nil
	})
}

// shift makes the lines in err count from the start of the file.
func shift(err error, lines int) error {
	finding.Each(err, func(p *finding.Problem) { p.Pos.Line += lines })
	return err
}

// Changes returns the files whose entries were updated.
func (c *Catalog) Changes() ([]fsedit.Change, error) {
	for _, t := range c.templates {
		if err := t.update(); err != nil {
			return nil, err
		}
	}
	after := tree.Files{}
	for file, f := range c.files {
		after[file] = &tree.File{Data: bytes.Join(c.parts[file], nil), Mode: f.Mode}
	}
	return fsedit.Diff(c.files, after), nil
}

// Write makes those changes, unless a file has changed since Open.
func (c *Catalog) Write(changes []fsedit.Change) error {
	for _, change := range changes {
		name := tree.Join(c.dir, change.Path)
		if now, err := os.ReadFile(name); err != nil || !bytes.Equal(now, change.Before.Data) {
			return finding.Errorf(finding.Pos{File: name}, "run the command again",
				"the file changed while the images were being pushed")
		}
	}
	for _, staged := range slices.Compact(c.staged) {
		changes = append(changes, fsedit.Change{Path: staged})
	}
	return fsedit.In(c.dir, func(disk fsedit.Disk) error { return fsedit.Apply(disk, changes) })
}
