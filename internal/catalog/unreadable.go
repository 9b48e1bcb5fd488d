package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// unreadable gives a line to opm's error about the next document. opm's own message counts from that document, and
// goes on to quote it.
func (s *surveyed) unreadable(cause error) error {
	pos := s.lines.finder(s.documents)("")
	words, _, _ := strings.Cut(secret.Words(cause, s.documentAt(pos.Line)), " at offset ")
	return finding.Errorf(pos, "correct it, or list the file in .indexignore",
		"opm cannot read the document that starts here: %.300s", words)
}

// documentAt returns the document that holds a line, or else the last.
func (s *surveyed) documentAt(line int) []byte {
	parts := s.parts()
	for _, part := range parts {
		line -= bytes.Count(part, []byte("\n"))
		if line <= 0 {
			return part
		}
	}
	return parts[len(parts)-1]
}

// parts cuts the start of the file into documents. A fault beyond that start gets no line.
func (s *surveyed) parts() [][]byte {
	return yamledit.Split(readUpTo(s.lines.disk, s.lines.file, maxDocument))
}

// lineAfter returns the place that follows some texts from the start of the file.
func (s *surveyed) lineAfter(texts ...[]byte) finding.Pos {
	pos := finding.Pos{File: s.lines.file, Line: 1}
	for _, text := range texts {
		pos.Line += bytes.Count(text, []byte("\n"))
	}
	return pos
}

// emptyDocument returns where the file's first empty document ends.
func (s *surveyed) emptyDocument() finding.Pos {
	parts := s.parts()
	for i, part := range parts {
		if doc, err := yamledit.Parse(s.lines.file, part); err == nil && doc.Root == nil {
			return s.lineAfter(parts[:i+1]...)
		}
	}
	return finding.Pos{File: s.lines.file}
}

// cutShort returns an error if opm has silently stopped before the end of the file. If the first or the second
// document is not JSON, opm takes the rest for YAML, and reads only one value between two "---" in UTF-8.
func (s *surveyed) cutShort() error {
	if s.documents > 2 {
		return nil
	}
	parts := s.parts()
	last := len(parts) - 1
	text := parts[last]
	isPlainYAML := utf8.Valid(text) && !bytes.Contains(text, []byte("\r---")) && !startsLikeJSON.Match(text)
	if isPlainYAML || json.Valid(text) || isOneValue(text) {
		return nil
	}
	cause := json.Unmarshal(text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](cause); ok {
		parts[last] = text[:syntax.Offset]
	}
	return finding.Errorf(s.lineAfter(parts...),
		"correct the JSON at or just before this line, and save it as UTF-8 without a byte order mark or a bare CR",
		"opm reads nothing after this document, because it is not valid JSON: %v", cause)
}

var startsLikeJSON = regexp.MustCompile(`^[\x{FEFF}\s]*\{`)

func isOneValue(text []byte) bool {
	if yamledit.IsTooDense(text) { // opm has read only its start, or the limit would have stopped it
		return false
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	return decoder.Decode(new(yaml.Node)) == nil && errors.Is(decoder.Decode(new(yaml.Node)), io.EOF)
}
