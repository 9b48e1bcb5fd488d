package yamledit

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// item is an entry to write: a string, or a map of further items.
type item struct {
	key, value string
	children   []item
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
	if it.children == nil {
		return []string{indent + s.inline(it)}
	}
	key := indent + s.scalar(it.key) + ":"
	if !s.flow {
		return append([]string{key}, s.allLines(it.children, indent+s.step)...)
	}
	return slices.Concat([]string{key + " {"}, s.allLines(it.children, indent+s.step), []string{indent + "}"})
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

func (s style) inline(it item) string {
	if it.children == nil {
		return s.scalar(it.key) + ": " + s.scalar(it.value)
	}
	return s.scalar(it.key) + ": " + s.inlineMap(it.children)
}

func (s style) inlineMap(items []item) string {
	parts := make([]string, len(items))
	for i, it := range items {
		parts[i] = s.inline(it)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

var (
	plainWord   = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	specialWord = regexp.MustCompile(`(?i)^(y|yes|n|no|on|off|true|false|null)$`)
)

// scalar quotes whatever some YAML version could take for a number, date, boolean or null.
func (s style) scalar(v string) string {
	if !s.json && plainWord.MatchString(v) && !specialWord.MatchString(v) {
		return v
	}
	return quote(v)
}

func quote(v string) string {
	quoted, _ := json.Marshal(v) // a string always encodes
	return string(quoted)
}
