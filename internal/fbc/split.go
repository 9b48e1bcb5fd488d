package fbc

import (
	"bytes"
	"encoding/json"
)

// split cuts a catalog file into its documents, as opm does. Joined, they are the file again.
func split(data []byte) [][]byte {
	if parts, ok := splitJSON(data); ok {
		return parts
	}
	var parts [][]byte
	start, at := 0, 0
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("---")) && at > start {
			parts, start = append(parts, data[start:at]), at
		}
		at += len(line)
	}
	return append(parts, data[start:])
}

// splitJSON reports false for YAML, which may start with a brace too.
func splitJSON(data []byte) (parts [][]byte, ok bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, false
	}
	start := 0
	for dec := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if dec.Decode(&value) != nil {
			rest := data[start:]
			return append(parts, rest), len(parts) > 0 && !bytes.HasPrefix(rest, []byte("---"))
		}
		// The space after a value goes with it, so that the next starts on its own first line.
		end := len(data) - len(bytes.TrimLeft(data[dec.InputOffset():], " \t\r\n"))
		parts, start = append(parts, data[start:end]), end
	}
}
