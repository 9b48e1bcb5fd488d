package admission

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// All text from a bundle enters an expression through these. CEL reads each of Go's escapes.

func str(s string) string { return strconv.QuoteToASCII(s) }

// set returns a sorted list without repeats.
func set(items []string) string {
	var out []string
	for _, item := range slices.Compact(slices.Sorted(slices.Values(items))) {
		out = append(out, str(item))
	}
	return "[" + wrap(out) + "]"
}

// keyText spells a key as the expression "keys" does.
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
		out = append(out, str(k)+": "+literal(m[k]))
	}
	return "{" + wrap(out) + "}"
}

// wrap gives each of many items a line, so that the admin who applies the policy can read it.
func wrap(items []string) string {
	if line := strings.Join(items, ", "); len(line) <= 100 {
		return line
	}
	return "\n  " + strings.ReplaceAll(strings.Join(items, ",\n"), "\n", "\n  ") + "\n"
}
