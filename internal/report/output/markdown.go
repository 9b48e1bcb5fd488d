package output

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// fence returns more backticks than a text has in a row, and no fewer than least.
func fence(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

// Code returns any text as a span of code in Markdown.
func Code(text string) string {
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + finding.OneLine(text) + ticks
}

// CodeBlock returns any lines as a block of code in Markdown.
func CodeBlock(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(finding.OneLine(line) + "\n")
	}
	ticks := fence(body.String(), 3)
	return ticks + language + "\n" + body.String() + ticks + "\n"
}
