package yamledit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// item is an entry to write: a string, a map of further items, or a list of maps with one item each.
type item struct {
	key, value     string
	children, list []item
}

// nest returns the entries as sorted items, inside one new map for each of the keys.
func nest(keys []string, entries map[string]string) []item {
	if len(keys) > 0 {
		return []item{{key: keys[0], children: nest(keys[1:], entries)}}
	}
	var items []item
	for _, k := range slices.Sorted(maps.Keys(entries)) {
		items = append(items, item{key: k, value: entries[k]})
	}
	return items
}

// style is how new entries are written.
type style struct {
	step string // one level of indentation
	json bool
	flow bool
}

// lines writes the item on lines of its own, without a final comma.
func (s style) lines(it item, indent string) []string {
	key := indent + s.scalar(it.key) + ":"
	brackets := "{}"
	switch {
	case it.children == nil && it.list == nil:
		return []string{indent + s.inline(it)}
	case !s.flow:
		return append([]string{key}, s.content(it, indent)...)
	case it.list != nil:
		brackets = "[]"
	}
	return slices.Concat([]string{key + " " + brackets[:1]}, s.content(it, indent), []string{indent + brackets[1:]})
}

// content writes the lines below an item's key, which has the given indentation.
func (s style) content(it item, indent string) []string {
	switch {
	case it.list == nil:
		return s.allLines(it.children, indent+s.step)
	case s.flow:
		return s.listLines(it.list, indent+s.step)
	}
	return s.listLines(it.list, indent)
}

func (s style) listLines(items []item, indent string) (out []string) {
	for i, it := range items {
		switch {
		case !s.flow:
			out = append(out, indent+"- "+s.inline(it))
		case i < len(items)-1:
			out = append(out, indent+"{"+s.inline(it)+"},")
		default:
			out = append(out, indent+"{"+s.inline(it)+"}")
		}
	}
	return out
}

func (s style) allLines(items []item, indent string) []string {
	var out []string
	for i, it := range items {
		if s.flow && i > 0 {
			out[len(out)-1] += ","
		}
		out = append(out, s.lines(it, indent)...)
	}
	return out
}

func (s style) inline(it item) string { return s.scalar(it.key) + ": " + s.inlineValue(it) }

func (s style) inlineValue(it item) string {
	switch {
	case it.list != nil:
		return "[" + s.inlineItems(it.list) + "]"
	case it.children == nil:
		return s.scalar(it.value)
	}
	var parts []string
	for _, child := range it.children {
		parts = append(parts, s.inline(child))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (s style) inlineItems(items []item) string {
	s.flow = true
	return strings.Join(s.listLines(items, ""), " ")
}

var specialWords = []string{"y", "yes", "n", "no", "on", "off", "true", "false", "null"}

// isPlainWord is asked for every key and value that is written, and a regular expression is slow at it.
func isPlainWord(v string) bool {
	isLetter := func(r rune) bool { return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') }
	isOdd := func(r rune) bool { return !isLetter(r) && !strings.ContainsRune("0123456789_./-", r) }
	isSpecial := func(word string) bool { return strings.EqualFold(v, word) }
	return v != "" && isLetter(rune(v[0])) && !strings.ContainsFunc(v, isOdd) &&
		!slices.ContainsFunc(specialWords, isSpecial)
}

// Scalar spells a string for YAML, in quotes if it needs them.
func Scalar(v string) string { return style{}.scalar(v) }

// scalar quotes whatever some YAML version could take for a number, date, boolean or null.
func (s style) scalar(v string) string {
	if !s.json && isPlainWord(v) {
		return v
	}
	return quote(v)
}

// unsafeInQuotes matches what JSON or YAML needs escaped: YAML refuses some characters, and breaks lines at others.
var unsafeInQuotes = regexp.MustCompile(`["\\\p{Cc}\x{2028}\x{2029}\x{FEFF}\x{FFFE}\x{FFFF}]`)

// quote returns a string on one line that JSON and YAML read alike.
func quote(v string) string {
	return `"` + unsafeInQuotes.ReplaceAllStringFunc(v, func(c string) string {
		if strings.ContainsAny(c, "\"\\\n\r\t") {
			return strconv.Quote(c)[1:3]
		}
		return fmt.Sprintf(`\u%04x`, []rune(c)[0])
	}) + `"`
}
