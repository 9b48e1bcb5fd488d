package mutation

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// maxTablePart leaves a margin below the 100,000 characters at which the API server's CEL parser gives up.
const maxTablePart = 90_000

// lookUp defines a constant map, and returns the expression for its value at a key, or for fallback if it has none.
// The API server builds a constant map once, so a lookup costs the same however many rows there are. A long map is
// split over several variables.
func (w *writer) lookUp(name string, rows map[string]string, key, fallback string) string {
	var parts []map[string]string
	length := maxTablePart
	for _, k := range slices.Sorted(maps.Keys(rows)) {
		rowLength := len(cel.Text(k)) + len(rows[k]) + len(": ,\n  ")
		if length+rowLength > maxTablePart {
			parts = append(parts, map[string]string{})
			length = 0
		}
		parts[len(parts)-1][k] = rows[k]
		length += rowLength
	}
	var lookUps strings.Builder
	for i, part := range parts {
		literal := cel.Dict(part, func(row string) string { return row })
		if i == 0 {
			lookUps.WriteString(w.Define(name, literal) + "[?" + key + "]")
		} else {
			lookUps.WriteString(".or(" + w.Define(name+strconv.Itoa(i+1), literal) + "[?" + key + "])")
		}
	}
	return lookUps.String() + ".orValue(" + fallback + ")"
}
