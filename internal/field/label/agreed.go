package label

import (
	"slices"
)

// Agreed returns the pairs that all sets have, as a new map.
func Agreed(sets ...map[string]string) map[string]string {
	return AgreedBy(func(value string) string { return value }, sets...)
}

// AgreedBy is Agreed for values that hold more than their text. It keeps those of the first set.
func AgreedBy[Set ~map[string]V, V any](text func(V) string, sets ...Set) Set {
	out := Set{}
	if len(sets) == 0 {
		return out
	}
	for key, value := range sets[0] {
		disagrees := func(set Set) bool {
			other, has := set[key]
			return !has || text(other) != text(value)
		}
		if !slices.ContainsFunc(sets[1:], disagrees) {
			out[key] = value
		}
	}
	return out
}
