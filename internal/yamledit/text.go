package yamledit

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// text maps the parser's lines and columns to bytes. Lines count from 1.
type text struct {
	data   []byte
	starts []int
	// wide holds the offsets of the characters of several bytes. Columns count each as one.
	wide []int
}

func newText(data []byte) text {
	t := text{data: data, starts: []int{0}}
	for i := 0; i < len(data); {
		if c := data[i]; c > '\r' && c < utf8.RuneSelf {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if size > 1 {
			t.wide = append(t.wide, i)
		}
		i += size
		// The parser also counts the Unicode line breaks.
		lineBreak := r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' ||
			(r == '\r' && !bytes.HasPrefix(data[i:], []byte("\n")))
		if lineBreak && i < len(data) {
			t.starts = append(t.starts, i)
		}
	}
	return t
}

func (t text) lineCount() int { return len(t.starts) }

func (t text) lineStart(line int) int {
	if line > len(t.starts) {
		return len(t.data)
	}
	return t.starts[line-1]
}

// line returns a line without its ending.
func (t text) line(n int) string {
	return strings.TrimRight(string(t.data[t.lineStart(n):t.lineStart(n+1)]), "\r\n")
}

func (t text) lineEnd(n int) int {
	return t.lineStart(n) + len(bytes.TrimRight(t.data[t.lineStart(n):t.lineStart(n+1)], "\r\n"))
}

// eol returns the line ending in use at line n.
func (t text) eol(n int) string {
	for ; n > 0; n-- {
		if end := t.data[t.lineEnd(n):t.lineStart(n+1)]; len(end) > 0 {
			return string(end)
		}
	}
	return "\n"
}

// offset returns where n starts, its anchor and tag included.
func (t text) offset(n *yaml.Node) int {
	start := t.lineStart(n.Line)
	at := start + n.Column - 1
	first, _ := slices.BinarySearch(t.wide, start)
	for _, wide := range t.wide[first:] {
		if wide >= at {
			break
		}
		_, size := utf8.DecodeRune(t.data[wide:])
		at += size - 1
	}
	return min(at, len(t.data))
}

// lead returns what stands before n on its line.
func (t text) lead(n *yaml.Node) string { return string(t.data[t.lineStart(n.Line):t.offset(n)]) }

func (t text) startsLine(n *yaml.Node) bool {
	return len(bytes.TrimSpace(t.data[t.lineStart(n.Line):t.offset(n)])) == 0
}

// afterColon returns the offset just past the colon that follows a key.
func (t text) afterColon(key *yaml.Node) int {
	at := t.offset(key)
	return at + bytes.IndexByte(t.data[at:], ':') + 1
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// firstLine returns the line where the entry of a block map starts, with the comments above its key.
func (t text) firstLine(key *yaml.Node) int {
	n := key.Line
	for n > 1 && isComment(t.line(n-1)) && indentOf(t.line(n-1)) == key.Column-1 {
		n--
	}
	return n
}

// lastLine returns the line where the entry of a block map ends. Comments after it are not its own.
func (t text) lastLine(key *yaml.Node) int {
	last := key.Line
	for n := last + 1; n <= t.lineCount(); n++ {
		line := t.line(n)
		body := strings.TrimSpace(line)
		indent := indentOf(line)
		if body == "" || isComment(line) {
			continue
		}
		isItem := indent == key.Column-1 && strings.HasPrefix(body+" ", "- ")
		if indent < key.Column && !isItem {
			return last
		}
		last = n
	}
	return last
}

// lastLineOf is lastLine for a value that may be text of several lines, some of which can look like comments.
func (t text) lastLineOf(key, value *yaml.Node) int {
	last := t.lastLine(key)
	for len(value.Content) > 0 && !isFlow(value) {
		value = value.Content[len(value.Content)-1]
	}
	if isQuoted(value) || isFlow(value) {
		endLine, _ := slices.BinarySearch(t.starts, t.end(value))
		return max(last, endLine)
	}
	if value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		return last
	}
	keepsBlankLines := strings.HasSuffix(value.Value, "\n\n") || value.Value == "\n"
	for n := last + 1; n <= t.lineCount(); n++ {
		body := strings.TrimSpace(t.line(n))
		isText := indentOf(t.line(n)) >= key.Column && strings.Contains(value.Value, body)
		if body != "" && !isText {
			break
		}
		if body != "" || keepsBlankLines {
			last = n
		}
	}
	return last
}

// end returns the offset just past an alias, a scalar that is no block, or a flow collection.
func (t text) end(n *yaml.Node) int {
	at := t.offset(n)
	if n.Kind == yaml.AliasNode {
		return at + len("*"+n.Value)
	}
	if n.Kind == yaml.ScalarNode && !isQuoted(n) {
		for word := range strings.FieldsSeq(n.Value) { // a formatter may have wrapped the value between any two words
			at += max(bytes.Index(t.data[at:], []byte(word)), 0) + len(word)
		}
		return at
	}
	for depth := 0; at < len(t.data); at++ {
		switch c := t.data[at]; c {
		case '"', '\'':
			at = t.closingQuote(at)
		case '#':
			at += max(bytes.IndexByte(t.data[at:], '\n'), 0)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		default:
			continue
		}
		if depth == 0 {
			break
		}
	}
	return min(at+1, len(t.data))
}

func (t text) closingQuote(open int) int {
	quote := t.data[open]
	for at := open + 1; at < len(t.data); at++ {
		switch {
		case quote == '"' && t.data[at] == '\\', quote == '\'' && bytes.HasPrefix(t.data[at:], []byte("''")):
			at++
		case t.data[at] == quote:
			return at
		}
	}
	return len(t.data)
}

// splice replaces data[from:to].
type splice struct {
	from, to int
	with     string
}

func insert(at int, s string) splice { return splice{at, at, s} }

// replaceScalar keeps the anchor, if there is one.
func (t text) replaceScalar(n *yaml.Node, with string) splice {
	if n.Anchor != "" {
		with = "&" + n.Anchor + " " + with
	}
	return splice{t.offset(n), t.end(n), with}
}

// linesAfter inserts lines after line n. A file without a final newline stays so.
func (t text) linesAfter(n int, lines []string) splice {
	return insert(t.lineEnd(n), t.eol(n)+strings.Join(lines, t.eol(n)))
}

func (t text) linesBefore(n int, lines []string) splice {
	return insert(t.lineStart(n), strings.Join(lines, t.eol(n))+t.eol(n))
}

// dropLines removes whole lines, each with its own ending.
func (t text) dropLines(first, last int) splice {
	return splice{t.lineStart(first), t.lineStart(last + 1), ""}
}

// keepLastLineOpen adds what keeps a text without a final line ending so, if the splices drop its last lines.
func (t text) keepLastLineOpen(splices []splice) []splice {
	end := len(t.data)
	if t.lineEnd(t.lineCount()) < end {
		return splices
	}
	sorted := slices.SortedStableFunc(slices.Values(splices), func(a, b splice) int { return b.from - a.from })
	for _, s := range sorted {
		if s.with == "" && s.to >= end {
			end = min(end, s.from)
		}
	}
	if line, startsLine := slices.BinarySearch(t.starts, end); startsLine && line > 0 {
		return append(splices, splice{t.lineEnd(line), end, ""})
	}
	return splices
}

func (t text) apply(splices []splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	out := make([]byte, 0, len(t.data)+1024)
	at := 0
	for _, s := range splices {
		out = append(append(out, t.data[at:max(at, s.from)]...), s.with...)
		at = max(at, s.to)
	}
	return append(out, t.data[at:]...)
}
