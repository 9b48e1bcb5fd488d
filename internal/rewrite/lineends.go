package rewrite

import (
	"bytes"
)

// A checkout on Windows may have turned a file's line ends to CRLF.

var (
	crlf = []byte("\r\n")
	lf   = []byte("\n")
)

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, crlf, lf) }

// withLineEndsOf returns a text with CRLF, if it has none and the file that it replaces has.
func withLineEndsOf(old, text []byte) []byte {
	if text == nil || !bytes.Contains(old, crlf) || bytes.Contains(text, crlf) {
		return text
	}
	return bytes.ReplaceAll(text, lf, crlf)
}
