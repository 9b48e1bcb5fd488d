package yamledit

import (
	"bytes"
	"encoding/json"
	"iter"
	"regexp"

	"go.yaml.in/yaml/v3"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// decoded reads text as kubectl does: by its byte order mark, and else as UTF-8.
func decoded(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, finding.FileError(name, "save the file as UTF-8", err)
	}
	return text, requireUTF8(name, text)
}

// ParseInput is Parse for a file that is not for editing, and that OLM never reads.
func ParseInput(name string, data []byte) (*Doc, error) {
	text, err := decoded(name, data)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// ParseAll yields every document of a YAML or JSON stream, which is not for editing. It ends at the first error.
func ParseAll(name string, data []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		text, err := decoded(name, data)
		if err != nil {
			yield(nil, err)
			return
		}
		linesBefore := 0
		for _, part := range Split(directives.ReplaceAll(text, nil)) {
			for root, err := range documents(name, part) {
				if err == nil {
					err = (&Doc{name: name, Root: root}).measure()
				}
				if err == nil {
					shiftLines(root, linesBefore)
				}
				finding.Each(err, func(p *finding.Problem) { p.Pos.Line += linesBefore })
				if !yield(root, err) || err != nil {
					return
				}
			}
			linesBefore += bytes.Count(part, []byte("\n"))
		}
	}
}

// directives would be cut off from their document.
var directives = regexp.MustCompile(`\A%YAML [^\n]*`)

func shiftLines(n *yaml.Node, by int) {
	n.Line += by
	for _, child := range n.Content {
		shiftLines(child, by)
	}
}

// Split cuts a stream into its documents, as opm does. Joined, they are the file again.
func Split(data []byte) [][]byte {
	if parts, ok := splitJSON(data); ok {
		return parts
	}
	var parts [][]byte
	start := 0
	at := 0
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("---")) && at > start {
			parts = append(parts, data[start:at])
			start = at
		}
		at += len(line)
	}
	return append(parts, data[start:])
}

// splitJSON reports false for YAML, which may start with a brace too.
func splitJSON(data []byte) (parts [][]byte, ok bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, false
	}
	start := 0
	for dec := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if dec.Decode(&value) != nil {
			rest := data[start:]
			return append(parts, rest), len(parts) > 0 && !bytes.HasPrefix(rest, []byte("---"))
		}
		// The space after a value goes with it, so that the next starts on its own first line.
		end := len(data) - len(bytes.TrimLeft(data[dec.InputOffset():], " \t\r\n"))
		parts = append(parts, data[start:end])
		start = end
	}
}
