package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word most likely stands for, or "".
func Nearest(word string, candidates []string) string {
	best := ""
	limit := max(2, len(word)/3) + 1
	for _, c := range candidates {
		a := strings.ToLower(word)
		b := strings.ToLower(c)
		distance := levenshtein.ComputeDistance(a, b)
		if len(a) > 2 && strings.Contains(b, a) { // kustomize puts a prefix on every name
			distance = min(distance, 2)
		}
		if distance < limit {
			best = c
			limit = distance
		}
	}
	return best
}

// Suggest returns the fix for a word that is not among the candidates.
func Suggest(word string, candidates []string) string {
	candidates = slices.Compact(slices.Sorted(slices.Values(candidates)))
	switch nearest := Nearest(word, candidates); {
	case len(candidates) == 0:
		return "remove it"
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(candidates) > 30:
		return "check its spelling"
	}
	return "did you mean one of " + strings.Join(candidates, ", ") + "?"
}
