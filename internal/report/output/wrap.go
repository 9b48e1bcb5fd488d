package output

import (
	"strings"
	"unicode/utf8"
)

// Wrap breaks a text between words, into lines of at most width columns unless one word is longer. The first line
// starts with lead, and the others with indent.
func Wrap(lead, indent, text string, width int) string {
	var out strings.Builder
	line := lead
	for i, word := range strings.Split(text, " ") {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line+" "+word) > width:
			out.WriteString(line + "\n")
			line = indent + word
		default:
			line += " " + word
		}
	}
	return out.String() + line + "\n"
}

// Shorten cuts a text to a number of columns, and marks the cut.
func Shorten(text string, width int) string {
	const mark = "..."
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-len(mark)]) + mark
	}
	return text
}
