package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Without Verbose, this much is shown of each cause.
const (
	examples     = 3
	noteExamples = 2
	detailLines  = 3
	diffLines    = 12
)

var colours = map[diag.Severity]string{diag.Error: "1;31", diag.Warning: "1;33", diag.Note: "1;36"}

// cause is what findings have in common if one thing mends them all.
type cause struct {
	check, fix string
	severity   diag.Severity
}

// Causes groups findings, in the order in which each cause first occurs.
func Causes(found []diag.Problem) (groups [][]diag.Problem) {
	index := map[cause]int{}
	for _, f := range found {
		key := cause{f.Name(), f.Fix, f.Level()}
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	return groups
}

// printer writes the text format.
type printer struct {
	Report
	out strings.Builder
	// hasCut is set once something is left out.
	hasCut bool
}

func text(r Report) string {
	p := &printer{Report: r}
	p.operators()
	found := r.folded()
	p.hasCut = len(found) < len(r.All())
	groups := slices.Collect(slices.Chunk(found, 1))
	if !r.Verbose {
		groups = Causes(found)
	}
	for _, group := range groups {
		p.group(group)
	}
	if p.hasCut {
		p.out.WriteString("Add --verbose to see all of it.\n")
	}
	return p.out.String() + r.verdicts() + r.summary()
}

func (p *printer) operators() {
	rows := ""
	for _, b := range p.Bundles {
		if c := b.Counts; c != nil {
			rows += fmt.Sprintf("%s\t%d\t%d\t%d\n", diag.OneLine(b.Path), c.Objects, c.Labelled, c.Missing)
		}
	}
	if rows != "" {
		p.out.WriteString(diag.Printable(output.Align("OPERATOR\tOBJECTS\tLABELLED\tMISSING\n"+rows)) + "\n")
	}
}

func (p *printer) paint(code, s string) string {
	if !p.Colour || code == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (p *printer) group(group []diag.Problem) {
	first := group[0]
	shown := examples
	if first.Level() == diag.Note {
		shown = noteExamples
	}
	if len(group) <= shown+1 { // a line for the rest would save nothing
		shown = len(group)
	}
	severity := p.paint(colours[first.Level()], string(first.Level()))
	for i, f := range group[:shown] {
		fmt.Fprintf(&p.out, "%s: %s: %s [%s]\n",
			diag.Printable(diag.OneLine(f.Pos.String())), severity, diag.Printable(diag.OneLine(f.What)), f.Name())
		if i == 0 && len(group) > 1 { // further down, it would seem to be another's
			p.detail(f)
		}
	}
	if more := len(group) - shown; more > 0 {
		fmt.Fprintf(&p.out, "  and %d more like this, %d in all\n", more, len(group))
		p.hasCut = true
	}
	fmt.Fprintf(&p.out, "  fix: %s\n", diag.Printable(first.Fix))
	if len(group) == 1 {
		p.detail(first)
	}
	p.hasCut = p.hasCut || slices.ContainsFunc(group[1:], func(f diag.Problem) bool { return f.Detail != "" })
}

func (p *printer) detail(f diag.Problem) {
	if strings.Contains(f.What, f.Detail) {
		return
	}
	lines := slices.Collect(strings.Lines(diag.Printable(f.Detail)))
	limit := diffLines
	if f.Level() == diag.Note {
		limit = detailLines
	}
	if p.Verbose || len(lines) <= limit+1 {
		limit = len(lines)
	}
	for _, line := range lines[:limit] {
		p.out.WriteString("    " + p.paint(colourOfDiff(line), strings.TrimRight(line, "\r\n")) + "\n")
	}
	if more := len(lines) - limit; more > 0 {
		fmt.Fprintf(&p.out, "    and %d more lines\n", more)
		p.hasCut = true
	}
}

func colourOfDiff(line string) string {
	switch line[0] {
	case '+':
		return "32"
	case '-':
		return "31"
	}
	return ""
}

func (r Report) summary() string {
	var lines []string
	if r.Scope != "" {
		lines = append(lines, diag.Printable(diag.OneLine(r.Scope)))
	}
	if r.CountsUpgrades {
		lines = append(lines, r.upgradesChecked())
	}
	levels := map[diag.Severity]int{}
	for _, f := range r.folded() {
		levels[f.Level()]++
	}
	lines = append(lines, fmt.Sprintf("%s: %s, %s",
		r.extent(), diag.Count(levels[diag.Error], "error"), diag.Count(levels[diag.Warning], "warning")))
	return strings.Join(lines, "\n") + "\n"
}

func (r Report) upgradesChecked() string {
	checked := diag.Count(r.upgrades(), "upgrade") + " checked"
	switch {
	case r.unseen() > 0:
		return fmt.Sprintf("%s, %d not looked into; --bundles or --pull gives their files", checked, r.unseen())
	case r.upgrades() == 0 && r.Scope == "" && !r.Incomplete():
		return checked + ", since no earlier release was given"
	}
	return checked
}

// extent counts the bundles. A run on catalogs alone counts their packages.
func (r Report) extent() string {
	bundles := 0
	packages := 0
	for _, b := range r.Bundles {
		if b.IsPackage {
			packages++
		} else if !b.IsRest {
			bundles++
		}
	}
	if bundles == 0 && packages > 0 {
		return diag.Count(packages, "package")
	}
	return diag.Count(bundles, "bundle")
}
