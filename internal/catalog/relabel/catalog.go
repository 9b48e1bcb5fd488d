// Package relabel rewrites the entries of a file-based catalog or a template, and renders bundles as such entries.
package relabel

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Catalog holds those files of a catalog that have bundles of the chosen packages, and its templates.
type Catalog struct {
	*catalog.Catalog
	// Entries are those bundles, by file and line. A template's follow.
	Entries []*Entry

	// files holds each file as it was read, and parts the same bytes cut into documents.
	files     tree.Files
	parts     map[string][][]byte
	templates []catalogTemplate
}

// document is one that entries may change.
type document struct {
	catalog.Document
	text *[]byte
}

// catalogTemplate is a document with many entries.
type catalogTemplate struct {
	document
	entries []*Entry
}

// open reads the entries of some packages, or those of all templates.
func open(read *catalog.Catalog, packages []string) (*Catalog, error) {
	c := &Catalog{Catalog: read, files: tree.Files{}, parts: map[string][][]byte{}}
	files := sets.New[string]()
	for _, pkg := range packages {
		files.Insert(c.FilesOf[pkg]...)
	}
	var errs []error
	for _, file := range sets.List(files) {
		errs = append(errs, c.addEntries(file, packages))
	}
	for _, t := range c.Templates {
		errs = append(errs, c.addTemplate(t, packages))
	}
	return c, errors.Join(errs...)
}

func (c *Catalog) load(file string) error {
	if c.files[file] != nil {
		return nil
	}
	name := tree.Join(c.Dir, file)
	info, statErr := os.Lstat(name)
	data, err := os.ReadFile(name)
	if err := errors.Join(err, statErr); err != nil {
		return finding.FileError(name, "make the file readable", err)
	}
	if !info.Mode().IsRegular() {
		return finding.Errorf(finding.Pos{File: name}, "replace the link with a copy",
			"this is a symbolic link, so writing through it would change a file that others may use")
	}
	c.files[file] = &tree.File{Data: data, Mode: info.Mode().Perm()}
	c.parts[file] = yamledit.Split(data)
	return nil
}

func (c *Catalog) addEntries(file string, packages []string) error {
	if err := c.load(file); err != nil {
		return err
	}
	return catalog.EachDocument(tree.Join(c.Dir, file), c.parts[file], packages, func(d catalog.Document) {
		if d.Text("schema") != declcfg.SchemaBundle || !slices.Contains(packages, d.Text("package")) {
			return
		}
		e := &Entry{Image: d.ImageAt(), hasCopies: hasCopies(d, nil)}
		d.Doc = nil // it takes many times the memory of its text
		e.doc = &document{d, &c.parts[file][d.Index]}
		c.Entries = append(c.Entries, e)
	})
}

func (c *Catalog) addTemplate(t *catalog.Template, packages []string) error {
	rel, _ := filepath.Rel(c.Dir, t.File) // it was joined from the two
	file := filepath.ToSlash(rel)
	if err := c.load(file); err != nil {
		return err
	}
	if t.Index >= len(c.parts[file]) || !bytes.Equal(c.parts[file][t.Index], t.Bytes()) {
		return changedMeanwhile(t.File)
	}
	own := catalogTemplate{document: document{t.Document, &c.parts[file][t.Index]}}
	for _, image := range t.Images {
		if len(packages) == 0 || slices.Contains(packages, image.Package) {
			copies := slices.ContainsFunc(image.Entries, func(at []string) bool { return hasCopies(t.Document, at) })
			own.entries = append(own.entries, &Entry{Image: image, hasCopies: copies})
		}
	}
	c.templates = append(c.templates, own)
	c.Entries = append(c.Entries, own.entries...)
	return nil
}

// edit replaces the document's text.
func (d document) edit(change func(*yamledit.Doc) (*yamledit.Doc, error)) error {
	doc, err := yamledit.Parse(d.File, *d.text)
	if err == nil {
		doc, err = change(doc)
	}
	if err != nil {
		return d.InFile(err)
	}
	*d.text = doc.Bytes()
	return nil
}

// update writes the entries' renewals.
func (t catalogTemplate) update() error {
	renewed := slices.DeleteFunc(slices.Clone(t.entries), func(e *Entry) bool { return e.renewal == nil })
	if len(renewed) == 0 {
		return nil
	}
	return t.edit(func(doc *yamledit.Doc) (_ *yamledit.Doc, err error) {
		var mentions []yamledit.Value
		for _, e := range renewed {
			for _, path := range e.Mentions {
				mentions = append(mentions, yamledit.Value{Path: path, Text: e.renewal.image})
			}
			for _, at := range e.Entries {
				doc, err = e.renewal.apply(doc, at)
				if err != nil {
					return nil, err
				}
			}
		}
		return doc.Set(mentions)
	})
}

func changedMeanwhile(file string) error {
	return finding.Errorf(finding.Pos{File: file}, "run the command again",
		"the file changed while the images were being pulled or pushed")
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
		name := tree.Join(c.Dir, change.Path)
		if now, err := os.ReadFile(name); err != nil || !bytes.Equal(now, change.Before.Data) {
			return changedMeanwhile(name)
		}
	}
	for _, staged := range slices.Compact(c.Staged) {
		changes = append(changes, fsedit.Change{Path: staged})
	}
	return fsedit.In(c.Dir, func(disk fsedit.Disk) error { return fsedit.Apply(disk, changes) })
}
