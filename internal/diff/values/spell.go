package values

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// needsNoQuotes matches the texts that cannot be taken for a number, or for several values.
var needsNoQuotes = regexp.MustCompile(`^(-*[A-Za-z/*_$][\w./:@=*+$()-]*|\d+\.\d+\.\d[\w.+-]*|\d+[A-DF-Za-df-z]+)$`)

// Spell returns a value on one line, in the style of YAML's flow collections.
func Spell(v Value) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		if needsNoQuotes.MatchString(v) && !slices.Contains([]string{"true", "false", "null"}, v) {
			return v
		}
		return strconv.Quote(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []Value:
		return "[" + strings.Join(spellAll(v), ", ") + "]"
	case Map:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+": "+Spell(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v)
}

// Parts splits an added map or list into one added change for each key or item. It returns nil for a scalar.
func (c Change) Parts() []Change {
	var parts comparison
	switch v := c.New.(type) {
	case Map:
		parts.maps(c.Path, nil, v, nil)
	case []Value:
		parts.lists(c.Path, nil, v, nil, "")
	}
	return parts.changes
}

// Get returns the value at a path of keys, or nil.
func Get(v Value, path ...string) Value {
	for _, key := range path {
		m, _ := v.(Map)
		v = m[key]
	}
	return v
}

// Items returns the items of the list at a path.
func Items(v Value, path ...string) []Value {
	list, _ := Get(v, path...).([]Value)
	return list
}

// Text returns the string at a path, or "".
func Text(v Value, path ...string) string {
	text, _ := Get(v, path...).(string)
	return text
}

// Take removes the value at a path, and returns it. A map that is empty after that goes too.
func Take(v Value, path ...string) Value {
	m, _ := v.(Map)
	taken := m[path[0]]
	if len(path) == 1 {
		delete(m, path[0])
		return taken
	}
	inner, isMap := taken.(Map)
	taken = Take(inner, path[1:]...)
	if isMap && len(inner) == 0 {
		delete(m, path[0])
	}
	return taken
}
