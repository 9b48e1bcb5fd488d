// Package yamledit adds entries to string maps in YAML and JSON files, and takes them out again,
// leaving every other byte alone. No YAML library writes a file back unchanged, so the parser only
// finds positions. Each change is confirmed by parsing the result.
package yamledit

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/diag"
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
	text       text
	aliased    map[*yaml.Node]bool
}

// Parse reads data. The name is used in errors.
func Parse(name string, data []byte) (*Doc, error) {
	body := bytes.TrimPrefix(data, bom)
	if line := invalidUTF8Line(body); line > 0 {
		return nil, diag.Errorf(diag.Pos{File: name, Line: line}, "save the file as UTF-8", "the file is not UTF-8 text")
	}
	return parse(name, data[:len(data)-len(body)], body, nil)
}

func parse(name string, head, body, tail []byte) (*Doc, error) {
	d := &Doc{name: name, head: head, tail: tail, text: newText(body)}
	masked, unmask := maskJSONEscapes(body)
	dec := yaml.NewDecoder(bytes.NewReader(masked))
	for d.NextLine == 0 {
		var n yaml.Node
		err := dec.Decode(&n)
		if errors.Is(err, io.EOF) {
			break
		}
		switch {
		case err != nil:
			return nil, syntaxError(name, body, err)
		case IsNull(n.Content[0]):
		case d.Root == nil:
			d.Root = n.Content[0]
			unmask(d.Root)
		default:
			d.NextLine = n.Content[0].Line
		}
	}
	return d, d.findAliases()
}

// Bytes returns the whole file.
func (d *Doc) Bytes() []byte {
	return slices.Concat(d.head, d.text.data, d.tail)
}

// Pos returns where n is, for messages.
func (d *Doc) Pos(n *yaml.Node) diag.Pos {
	if n == nil {
		return diag.Pos{File: d.name, Line: 1}
	}
	return diag.Pos{File: d.name, Line: n.Line}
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
	narrow, err := parse(d.name, d.head, d.text.data[:at], slices.Concat(d.text.data[at:], d.tail))
	if err != nil {
		return d
	}
	narrow.NextLine = d.NextLine
	return narrow
}

// maxNodes bounds what aliases may expand to. The largest CRDs have about 100,000 nodes.
const maxNodes = 5_000_000

// findAliases notes the anchors in use, and refuses those that would make a walk of the tree endless.
func (d *Doc) findAliases() error {
	d.aliased = map[*yaml.Node]bool{}
	sizes := map[*yaml.Node]int{}
	var bad *yaml.Node
	var size func(n *yaml.Node) int
	size = func(n *yaml.Node) int {
		if n.Kind == yaml.AliasNode {
			d.aliased[n.Alias] = true
			s, complete := sizes[n.Alias]
			if bad == nil && (!complete || s > maxNodes) {
				bad = n
			}
			return min(s, maxNodes)
		}
		total := 1
		for _, child := range n.Content {
			total += size(child)
		}
		if bad == nil && total > maxNodes {
			bad = n
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total
	}
	if d.Root != nil {
		size(d.Root)
	}
	if bad != nil {
		return diag.Errorf(d.Pos(bad), "write the value out in full", "a YAML alias here contains itself or expands without bound")
	}
	return nil
}
