// Package output holds what every view needs to print for a terminal or a program.
package output

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// JSON renders JSON that people can read too.
func JSON[T any](v T) (string, error) {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false) // keeps "<namespace>" as it is
	err := enc.Encode(v)
	// The encoder lets these through, and they can only be within strings.
	return steering.ReplaceAllStringFunc(out.String(), func(match string) string {
		r, size := utf8.DecodeRuneInString(match)
		return fmt.Sprintf(`\u%04x`, r) + match[size:]
	}), err
}

// List returns a slice that JSON spells as [] if it is empty, and not as null.
func List[T any](items []T) []T { return append([]T{}, items...) }

var steering = regexp.MustCompile(`[\x7f-\x{9f}]|##\w*\[`)
