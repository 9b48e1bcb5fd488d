package secret

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Lines returns the numbers of a file's lines that must not be printed. other is the file before or after olmlabel's
// edit: an annotation that differs there is the user's own declaration, and may be shown.
func Lines(data, other []byte) sets.Set[int] {
	out := sets.New[int]()
	linesBefore := 0
	for i, part := range yamledit.Split(data) {
		if i > 0 {
			other = nil // olmlabel edits a manifest's first document alone
		}
		for line := range linesOf(part, other) {
			out.Insert(linesBefore + line)
		}
		linesBefore += bytes.Count(part, []byte("\n"))
	}
	return out
}

func linesOf(document, other []byte) sets.Set[int] {
	s := spans{lines: sets.New[int](), isJSON: json.Valid(document)}
	if !mentions(document) && !bytes.Contains(document, []byte(base64OfJSON)) {
		return s.lines
	}
	doc, err := yamledit.Parse("", document)
	if err != nil {
		s.open = 1
	} else if doc.Root != nil {
		s.hidden = hiddenIn(doc.Root).Delete(declaredIn(doc.Root, other)...)
		s.walk(doc.Root, false, false)
	}
	s.reach(bytes.Count(document, []byte("\n"))+1, true)
	return s.lines
}

// declaredIn returns the values of the annotations that another file lacks, or has otherwise.
func declaredIn(root *yaml.Node, other []byte) (out []*yaml.Node) {
	doc, err := yamledit.Parse("", other)
	if err != nil || doc.Root == nil {
		return nil
	}
	theirs := yamledit.Strings(yamledit.Get(doc.Root, "metadata", "annotations"))
	for _, e := range yamledit.Entries(yamledit.Get(root, "metadata", "annotations")) {
		if text, has := theirs[e.Key.Value]; (!has || text != e.Value.Value) && !IsIn(e.Value.Value) {
			out = append(out, e.Value)
		}
	}
	return out
}

// spans collects lines. The parser tells only where a node starts, so a hidden node lasts until the next one.
type spans struct {
	hidden sets.Set[*yaml.Node]
	lines  sets.Set[int]
	isJSON bool
	// open is the line of the last node, if that is hidden. mayShare is set if it may end on the next node's line.
	open     int
	mayShare bool
}

func (s *spans) walk(n *yaml.Node, isHidden, inFlow bool) {
	isHidden = isHidden || s.hidden.Has(n)
	s.reach(n.Line, s.mayShare)
	if isHidden {
		s.lines.Insert(n.Line)
		s.open = n.Line
		s.mayShare = inFlow && !s.isJSON
	}
	for _, child := range n.Content {
		s.walk(child, isHidden, n.Style&yaml.FlowStyle != 0)
	}
}

// reach ends the open span before a line, or with it.
func (s *spans) reach(line int, including bool) {
	if including {
		line++
	}
	for at := s.open; at > 0 && at < line; at++ {
		s.lines.Insert(at)
	}
	s.open = 0
}
