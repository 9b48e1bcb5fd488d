package findings

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
)

var colours = map[diag.Severity]string{diag.Error: "1;31", diag.Warning: "1;33", diag.Note: "1;36"}

func text(r Report) string {
	paint := func(code, s string) string {
		if !r.Colour || code == "" {
			return s
		}
		return "\x1b[" + code + "m" + s + "\x1b[0m"
	}
	var out strings.Builder
	for _, f := range r.All() {
		fmt.Fprintf(&out, "%s: %s: %s [%s]\n  fix: %s\n", printable(f.Pos.String()), paint(colours[SeverityOf(f)], string(SeverityOf(f))),
			printable(f.What), f.Name, printable(f.Fix))
		for line := range strings.Lines(printable(f.Detail)) {
			out.WriteString("    " + paint(map[byte]string{'+': "32", '-': "31"}[line[0]], strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	return out.String() + r.summary()
}

func (r Report) summary() string {
	return fmt.Sprintf("%s: %s, %s\n", diag.Count(len(r.Bundles), "bundle"), diag.Count(r.count(diag.Error), "error"), diag.Count(r.count(diag.Warning), "warning"))
}

// printable keeps text from a bundle from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}
