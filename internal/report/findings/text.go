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
		fmt.Fprintf(&out, "%s: %s: %s [%s]\n  fix: %s\n", diag.Printable(diag.OneLine(f.Pos.String())), paint(colours[f.Level()], string(f.Level())),
			diag.Printable(diag.OneLine(f.What)), f.Name, diag.Printable(f.Fix))
		for line := range strings.Lines(diag.Printable(f.Detail)) {
			out.WriteString("    " + paint(map[byte]string{'+': "32", '-': "31"}[line[0]], strings.TrimRight(line, "\r\n")) + "\n")
		}
	}
	return out.String() + r.summary()
}

func (r Report) summary() string {
	upgrades := ""
	if r.CountsUpgrades {
		upgrades = diag.Count(r.upgrades(), "upgrade") + " checked\n"
	}
	return upgrades + fmt.Sprintf("%s: %s, %s\n", diag.Count(len(r.Bundles), "bundle"), diag.Count(r.count(diag.Error), "error"), diag.Count(r.count(diag.Warning), "warning"))
}
