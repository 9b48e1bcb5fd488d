package finding

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// steering matches what would steer a terminal, or start a command of GitHub Actions or Azure Pipelines.
var steering = regexp.MustCompile(`(?m)[^\P{Cc}\t\n]\n?|[\x{202A}-\x{202E}\x{2066}-\x{2069}]|^[\s\p{Z}]*::|##\w*\[`)

// Printable escapes text from a bundle or a cluster, so that it cannot control a terminal or a CI log.
func Printable(output string) string {
	return steering.ReplaceAllStringFunc(strings.ToValidUTF8(output, "\uFFFD"), func(match string) string {
		switch {
		case match == "\r\n":
			return match
		case strings.HasSuffix(match, "::"), strings.HasSuffix(match, "["):
			return escape(match[:len(match)-1], "\t\n") + `\` + match[len(match)-1:]
		}
		return escape(match, "\n")
	})
}

// OneLine keeps a name from a bundle on the line of its message.
func OneLine(text string) string { return escape(text, "") }

// escape spells control characters as Go does, but for those to keep.
func escape(text, keep string) string {
	var out strings.Builder
	for _, r := range text {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
