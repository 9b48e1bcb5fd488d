package yamledit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// onlyJSON matches the escapes that JSON has and the YAML parser refuses. An escaped backslash is
// matched too, so that it cannot pass for the start of an escape.
var onlyJSON = regexp.MustCompile(`\\(\\|/|u[dD][89a-fA-F][0-9a-fA-F]{2})`)

// maskJSONEscapes blanks those out, and keeps all positions. unmask puts the true strings into the tree.
func maskJSONEscapes(body []byte) (masked []byte, unmask func(*yaml.Node)) {
	if !json.Valid(body) {
		return body, func(*yaml.Node) {}
	}
	tokens := json.NewDecoder(bytes.NewReader(body))
	tokens.UseNumber()
	unmask = func(n *yaml.Node) {
		for n.Style == yaml.DoubleQuotedStyle {
			token, err := tokens.Token()
			if text, isString := token.(string); isString || err != nil {
				n.Value = text
				return
			}
		}
		for _, child := range n.Content {
			unmask(child)
		}
	}
	return onlyJSON.ReplaceAllFunc(body, func(m []byte) []byte { return bytes.Repeat([]byte("_"), len(m)) }), unmask
}

func requireUTF8(name string, body []byte) error {
	if utf8.Valid(body) {
		return nil
	}
	line := 1 + slices.IndexFunc(bytes.Split(body, []byte("\n")), func(l []byte) bool { return !utf8.Valid(l) })
	return finding.Errorf(finding.Pos{File: name, Line: line}, "save the file as UTF-8", "the file is not UTF-8 text")
}

var parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

func syntaxError(name string, body []byte, err error) error {
	what := err.Error()
	from := 1
	if m := parserMessage.FindStringSubmatch(what); m != nil {
		what = m[2]
		from, _ = strconv.Atoi(m[1])
	}
	if strings.Contains(what, "exceeded max depth") { // the parser's own limit, far above ours
		return finding.Errorf(finding.Pos{File: name, Line: max(from, 1)}, "flatten it",
			"the nesting is over the limit of %d levels", maxDepth)
	}
	pos := finding.Pos{File: name, Line: failingLine(body, max(from, 1), err)}
	if at := mergeMarker.FindIndex(body); at != nil {
		pos.Line = 1 + bytes.Count(body[:at[0]], []byte("\n"))
		return finding.Errorf(pos, "resolve the conflict", "broken YAML: a merge conflict starts here")
	}
	switch line := newText(body).line(max(pos.Line, 1)); {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return finding.Errorf(pos, "indent with spaces", "broken YAML: this line is indented with a tab")
	case strings.HasPrefix(what, "unknown anchor"): // the only message of the parser that quotes the file
		return finding.Errorf(pos, "put the value in quotes, or define the anchor above",
			"broken YAML: a value starts with *, and no anchor has its name")
	case strings.Contains(what, "incompatible YAML"):
		return finding.Errorf(pos, "remove that line", "broken YAML: Kubernetes' tools accept no %%YAML line")
	}
	return finding.Errorf(pos, "correct the indentation, quotes or brackets at or just before this line",
		"broken YAML: %s", what)
}

var mergeMarker = regexp.MustCompile(`(?m)^<{7}( |\r?$)`)

// failingLine finds the first line at which the text fails with err. The parser names the start of the
// enclosing block, which may be far above the mistake, or no line at all.
func failingLine(body []byte, from int, err error) int {
	t := newText(body)
	lo := min(from, t.lineCount())
	hi := t.lineCount()
	for lo < hi {
		mid := (lo + hi) / 2
		dec := yaml.NewDecoder(bytes.NewReader(body[:t.lineStart(mid+1)]))
		var got error
		for got == nil {
			got = dec.Decode(new(yaml.Node))
		}
		if got.Error() == err.Error() {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}
