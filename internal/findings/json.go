package findings

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/olmlabel/olmlabel/internal/diag"
)

type jsonReport struct {
	Bundles  []jsonBundle `json:"bundles"`
	Errors   int          `json:"errors"`
	Warnings int          `json:"warnings"`
}

type jsonBundle struct {
	Path     string        `json:"path"`
	Findings []jsonFinding `json:"findings"`
}

type jsonFinding struct {
	Check    string        `json:"check"`
	Severity diag.Severity `json:"severity"`
	File     string        `json:"file"`
	Line     int           `json:"line,omitempty"`
	Message  string        `json:"message"`
	Fix      string        `json:"fix"`
	Detail   string        `json:"detail,omitempty"`
}

func asJSON(r Report) (string, error) {
	out := jsonReport{[]jsonBundle{}, r.count(diag.Error), r.count(diag.Warning)}
	for _, b := range r.Bundles {
		found := []jsonFinding{}
		for _, f := range b.Findings {
			found = append(found, jsonFinding{f.Name, SeverityOf(f), f.Pos.File, f.Pos.Line, f.What, f.Fix, f.Detail})
		}
		out.Bundles = append(out.Bundles, jsonBundle{b.Path, found})
	}
	return Indented(out)
}

// Indented renders JSON that people can read too.
func Indented[T any](v T) (string, error) {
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

var steering = regexp.MustCompile(`[\x7f-\x{9f}]|##\w*\[`)
