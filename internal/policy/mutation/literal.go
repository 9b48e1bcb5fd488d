package mutation

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// All text from a bundle enters an expression through these. CEL reads each of Go's escapes.

// Text returns a string literal.
func Text(s string) string { return strconv.QuoteToASCII(s) }

// set returns a sorted list without repeats.
func set(items []string) string {
	var out []string
	for _, item := range slices.Compact(slices.Sorted(slices.Values(items))) {
		out = append(out, Text(item))
	}
	return "[" + wrap(out) + "]"
}

// keyText spells a key as the variable "keys" does.
func keyText(k rules.Key) string {
	return k.Kind + map[rules.By]string{rules.Name: "/", rules.RulesHash: "#", rules.Subject: "@"}[k.By] + k.Value
}

func keySet(keys []rules.Key) string {
	var texts []string
	for _, k := range keys {
		texts = append(texts, keyText(k))
	}
	return set(texts)
}

func dict[V any](m map[string]V, literal func(V) string) string {
	var out []string
	for _, k := range slices.Sorted(maps.Keys(m)) {
		out = append(out, Text(k)+": "+literal(m[k]))
	}
	return "{" + wrap(out) + "}"
}

// wrap joins items, and starts a new line where one would get too long for the admin who reviews the policy.
func wrap(items []string) string {
	const width = 120
	var out strings.Builder
	column := 0
	for i, item := range items {
		switch {
		case i == 0:
		case column+len(item) > width:
			out.WriteString(",\n  ")
			column = 0
		default:
			out.WriteString(", ")
		}
		out.WriteString(item)
		column += len(item) + 2
	}
	return out.String()
}
