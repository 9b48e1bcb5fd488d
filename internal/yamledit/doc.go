// Package yamledit adds entries to string maps in YAML and JSON files, and takes them out again,
// leaving every other byte alone. No YAML library writes a file back unchanged, so the parser only
// finds positions. Each change is confirmed by parsing the result.
package yamledit

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

var bom = []byte("\xef\xbb\xbf")

// Doc is the first document of a file, which is all that OLM reads. It is immutable: edits return a new Doc.
type Doc struct {
	// Root is nil if the file holds no document.
	Root *yaml.Node
	// NextLine is the line of a further document, or 0.
	NextLine int

	name       string
	head, tail []byte // kept, never parsed: a BOM, and what Narrow cut off
	unparsed   []byte
	text       text
	aliased    map[*yaml.Node]bool
	anchored   bool
	// undoing is set on a Doc from Without, whose text is ahead of its tree.
	undoing *undoing
	// read is the Doc that this one was spliced from at first. Its lines are those that the user sees.
	read *Doc
}

func (d *Doc) asRead() *Doc { return cmp.Or(d.read, d) }

// newDecoder is a variable so that a test can count the parses.
var newDecoder = yaml.NewDecoder

// Parse reads data. The name is used in errors.
func Parse(name string, data []byte) (*Doc, error) {
	body := bytes.TrimPrefix(data, bom)
	if err := requireUTF8(name, body); err != nil {
		return nil, err
	}
	return parse(name, data[:len(data)-len(body)], body, nil)
}

// documents yields the documents that are not empty.
func documents(name string, body []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		if IsTooDense(body) {
			yield(nil, TooDense(name, "the file", MaxDensity))
			return
		}
		masked, unmask := maskJSONEscapes(body)
		for dec := newDecoder(bytes.NewReader(masked)); ; {
			var n yaml.Node
			if err := dec.Decode(&n); err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, syntaxError(name, body, err))
				}
				return
			}
			if unmask(&n); !IsNull(n.Content[0]) && !yield(n.Content[0], nil) {
				return
			}
		}
	}
}

func parse(name string, head, body, tail []byte) (*Doc, error) {
	d := &Doc{name: name, head: head, tail: tail, text: newText(body)}
	for root, err := range documents(name, body) {
		if err != nil {
			return nil, err
		}
		if d.Root != nil {
			d.NextLine = root.Line
			break
		}
		d.Root = root
	}
	return d, d.measure()
}

// Bytes returns the whole file. After Without, call Restore first.
func (d *Doc) Bytes() []byte {
	return slices.Concat(d.head, d.text.data, d.tail)
}

// Pos returns where n is, for messages.
func (d *Doc) Pos(n *yaml.Node) finding.Pos {
	if n == nil {
		return finding.Pos{File: d.name, Line: 1}
	}
	return finding.Pos{File: d.name, Line: n.Line}
}

// PosOf returns where a path leads, or as far as it does.
func (d *Doc) PosOf(path ...string) finding.Pos {
	at := d.locate(path)
	if at.Key != nil {
		return d.Pos(at.Key)
	}
	return d.Pos(at.Value)
}

// Narrow drops from view all that follows a top-level key, where that is safe, so that an edit to a
// CRD's metadata need not parse its megabyte of schema again.
func (d *Doc) Narrow(key string) *Doc {
	if !isBlockMap(d.Root) {
		return d
	}
	e, ok := field(d.Root, key)
	next := slices.Index(d.Root.Content, e.Key) + 2
	if !ok || e.Merged || next >= len(d.Root.Content) {
		return d
	}
	cut := d.Root.Content[next].Line
	for anchor := range d.aliased {
		if anchor.Line < cut {
			return d
		}
	}
	at := d.text.lineStart(cut)
	root := *d.Root
	root.Content = slices.Clone(root.Content[:next])
	narrow := &Doc{
		Root:     &root,
		NextLine: d.NextLine,
		unparsed: d.unparsed,
		name:     d.name,
		head:     d.head,
		text:     newText(d.text.data[:at]),
	}
	narrow.tail = d.text.data[at:]
	if len(d.tail) > 0 {
		narrow.tail = slices.Concat(narrow.tail, d.tail)
	}
	_ = narrow.measure() // it is part of a tree that passed
	return narrow
}

// EmptyFirst returns the line of a "---" that has something above it and the document below it, or 0. Kubernetes'
// decoder cuts a file there, and takes what is above for an empty first document.
func (d *Doc) EmptyFirst() int {
	for n := 2; d.Root != nil && n <= d.Root.Line; n++ {
		if strings.HasPrefix(d.text.line(n), "---") {
			return n
		}
	}
	return 0
}

// Comments returns each line of each comment.
func (d *Doc) Comments() (out []string) {
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		for _, comment := range []string{n.HeadComment, n.LineComment, n.FootComment} {
			for line := range strings.Lines(comment) {
				line = strings.TrimSpace(line)
				if line != "" {
					out = append(out, line)
				}
			}
		}
		for _, child := range n.Content {
			walk(child)
		}
	}
	if d.Root != nil {
		walk(d.Root)
	}
	return out
}
