package yamledit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MarshalLines writes a struct as YAML, by its json tags. Each of its fields takes one line, and each item of a field
// that is a list. So a tool that merges by lines keeps or drops a whole value, and cannot mix two.
func MarshalLines[T any](v T) ([]byte, error) {
	raw, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(raw, &fields); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		tokens := json.NewDecoder(bytes.NewReader(fields[key]))
		tokens.UseNumber()
		out.WriteString(Scalar(key) + ":")
		if fields[key][0] != '[' {
			out.WriteString(" " + flow(tokens) + "\n")
			continue
		}
		_, _ = tokens.Token() // the bracket
		for tokens.More() {
			out.WriteString("\n- " + flow(tokens))
		}
		out.WriteString("\n")
	}
	return out.Bytes(), nil
}

// flow spells the next value of valid JSON on one line, with its keys in their order.
func flow(tokens *json.Decoder) string {
	token, _ := tokens.Token()
	switch token := token.(type) {
	case nil:
		return "null"
	case string:
		return Scalar(token)
	case json.Delim:
		var parts []string
		for tokens.More() {
			part := flow(tokens)
			if token == '{' {
				part += ": " + flow(tokens)
			}
			parts = append(parts, part)
		}
		end, _ := tokens.Token()
		return fmt.Sprintf("%s%s%s", token, strings.Join(parts, ", "), end)
	}
	return fmt.Sprint(token)
}
