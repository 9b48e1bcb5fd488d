package findings

import (
	"encoding/json"
	"strings"
)

func asJSON(r Report) (string, error) {
	bundles := []Bundle{}
	for _, b := range r.Bundles {
		bundles = append(bundles, Bundle{b.Path, append([]Finding{}, b.Findings...)})
	}
	return Indented(struct {
		Bundles  []Bundle `json:"bundles"`
		Errors   int      `json:"errors"`
		Warnings int      `json:"warnings"`
	}{bundles, r.count(Error), r.count(Warning)})
}

// Indented renders JSON that people can read too.
func Indented[T any](v T) (string, error) {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false) // keeps "<namespace>" as it is
	err := enc.Encode(v)
	return out.String(), err
}
