package catalog

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Document is one of a file's, with its lines.
type Document struct {
	*yamledit.Doc
	File string
	// Index is its place among the parts of yamledit.Split.
	Index       int
	LinesBefore int
}

// EachDocument parses those parts of a file that mention one of some words.
func EachDocument(file string, parts [][]byte, words []string, visit func(Document)) error {
	var errs []error
	line := 0
	for i, part := range parts {
		d := Document{File: file, Index: i, LinesBefore: line}
		line += bytes.Count(part, []byte("\n"))
		if !MentionsAny(part, words) {
			continue
		}
		var err error
		d.Doc, err = yamledit.Parse(file, part)
		if err == nil {
			visit(d)
		}
		errs = append(errs, d.InFile(err))
	}
	return errors.Join(errs...)
}

// InFile makes the lines in an error about the document count from the start of its file.
func (d Document) InFile(err error) error {
	finding.Each(err, func(p *finding.Problem) { p.Pos.Line += d.LinesBefore })
	return err
}

// PosOf returns where a path leads in the file, or as far as it does.
func (d Document) PosOf(path ...string) finding.Pos {
	pos := d.Doc.PosOf(path...)
	pos.Line += d.LinesBefore
	return pos
}

// Text returns the scalar at a path.
func (d Document) Text(path ...string) string { return yamledit.Text(yamledit.Get(d.Root, path...)) }

// itemsOf returns the path of each item of a list.
func (d Document) itemsOf(list ...string) (paths [][]string) {
	for i := range yamledit.Items(yamledit.Get(d.Root, list...)) {
		paths = append(paths, Below(list, strconv.Itoa(i)))
	}
	return paths
}

// Below returns a longer path.
func Below(at []string, path ...string) []string { return slices.Concat(at, path) }

// PropertiesAt returns the path of each property of a type that an olm.bundle has.
func (d Document) PropertiesAt(at []string, typ string) [][]string {
	return slices.DeleteFunc(d.itemsOf(Below(at, "properties")...), func(path []string) bool {
		return d.Text(Below(path, "type")...) != typ
	})
}

// ImageAt reads a whole olm.bundle.
func (d Document) ImageAt(at ...string) *Image {
	image := &Image{Ref: d.Text(Below(at, "image")...), Pos: d.PosOf(Below(at, "image")...)}
	image.Name = d.Text(Below(at, "name")...)
	image.Package = d.Text(Below(at, "package")...)
	for _, p := range d.PropertiesAt(at, property.TypePackage) {
		image.Version = d.Text(Below(p, "value", "version")...)
		image.Release = d.Text(Below(p, "value", "release")...)
	}
	return image
}
