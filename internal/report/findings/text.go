package findings

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Without Verbose, this much is shown of each cause.
const (
	examples     = 3
	noteExamples = 2
	detailLines  = 3
	diffLines    = 12
)

var colours = map[finding.Severity]string{finding.Error: "1;31", finding.Warning: "1;33", finding.Note: "1;36"}

// cause is what findings have in common if one thing mends them all.
type cause struct {
	check, fix string
	severity   finding.Severity
}

// Causes groups findings, in the order in which each cause first occurs.
func Causes(found []finding.Problem) (groups [][]finding.Problem) {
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
	p.hasCut = len(found) < len(r.forPeople())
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
	for _, b := range p.Entries {
		if c := b.Counts; c != nil {
			rows += fmt.Sprintf("%s\t%d\t%d\t%d\n", finding.OneLine(b.Path), c.Objects, c.Labelled, c.Missing)
		}
	}
	if rows != "" {
		p.out.WriteString(finding.Printable(output.Align("OPERATOR\tOBJECTS\tLABELLED\tMISSING\n"+rows)) + "\n")
	}
}

func (p *printer) paint(code, s string) string {
	if !p.Colour || code == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

// unnamedPackages keeps a package from seeming sound because its errors are all among those that are left out.
func unnamedPackages(group []finding.Problem, shown int) string {
	packages := sets.New[string]()
	for _, f := range group[shown:] {
		packages.Insert(f.Subject.Package)
	}
	for _, f := range group[:shown] {
		packages.Delete(f.Subject.Package)
	}
	if packages.Delete("").Len() == 0 || group[0].Level() != finding.Error {
		return ""
	}
	return finding.Printable(finding.OneLine(", also in " + strings.Join(sets.List(packages), ", ")))
}

func (p *printer) group(group []finding.Problem) {
	first := group[0]
	shown := examples
	if first.Level() == finding.Note {
		shown = noteExamples
	}
	if len(group) <= shown+1 { // a line for the rest would save nothing
		shown = len(group)
	}
	severity := p.paint(colours[first.Level()], string(first.Level()))
	for i, f := range group[:shown] {
		fmt.Fprintf(&p.out, "%s: %s: %s [%s]\n",
			finding.Printable(finding.OneLine(f.Pos.String())), severity, finding.Printable(finding.OneLine(f.What)), f.Name())
		if i == 0 && len(group) > 1 { // further down, it would seem to be another's
			p.detail(f)
		}
	}
	if more := len(group) - shown; more > 0 {
		fmt.Fprintf(&p.out, "  and %d more like this, %d in all%s\n", more, len(group), unnamedPackages(group, shown))
		p.hasCut = true
	}
	fmt.Fprintf(&p.out, "  fix: %s\n", finding.Printable(first.Fix))
	if len(group) == 1 {
		p.detail(first)
	}
	p.hasCut = p.hasCut || slices.ContainsFunc(group[1:], func(f finding.Problem) bool { return f.Detail != "" })
}

func (p *printer) detail(f finding.Problem) {
	if strings.Contains(f.What, f.Detail) {
		return
	}
	lines := slices.Collect(strings.Lines(finding.Printable(f.Detail)))
	limit := diffLines
	if f.Level() == finding.Note {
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

// summary is one line under --since, where an ordinary run prints nothing else.
func (r Report) summary() string {
	levels := map[finding.Severity]int{}
	for _, f := range r.folded() {
		levels[f.Level()]++
	}
	totals := fmt.Sprintf("%s: %s, %s\n",
		r.extent(), finding.Count(levels[finding.Error], "error"), finding.Count(levels[finding.Warning], "warning"))
	scope := finding.Printable(finding.OneLine(r.ScopeText()))
	switch {
	case r.Since != "":
		return scope + "; " + totals
	case scope == "":
		return totals
	}
	return scope + "\n" + totals
}

// ScopeText says what the run has looked at, and what it has not.
func (r Report) ScopeText() string {
	var parts []string
	if r.Scope != "" {
		parts = append(parts, r.Scope)
	}
	if r.CountsUpgrades {
		parts = append(parts, r.upgradesChecked())
	}
	if len(r.Unrelated) > 0 {
		parts = append(parts, fmt.Sprintf("passed over %s in no bundle or catalog (%s)",
			finding.Count(len(r.Unrelated), "changed file"), finding.Some(r.Unrelated)))
	}
	if r.Excluded > 0 {
		parts = append(parts, fmt.Sprintf("check.exclude leaves out %s", finding.Count(r.Excluded, "path")))
	}
	if r.Since != "" {
		return "Since " + r.Since + ": " + strings.Join(parts, "; ")
	}
	return strings.Join(parts, "; ")
}

func (r Report) upgradesChecked() string {
	checked := finding.Count(r.upgrades(), "upgrade") + " checked"
	if len(r.Published) > 0 {
		checked += ", from " + finding.Some(r.Published)
	}
	switch {
	case r.unseen() > 0:
		return fmt.Sprintf("%s, %d not checked; --bundles or --pull gives their files", checked, r.unseen())
	case r.upgrades() == 0 && r.UnmatchedGlob != "":
		return fmt.Sprintf(`%s, since no earlier tag matches %q; if there are releases, run "git fetch --tags"`,
			checked, r.UnmatchedGlob)
	case r.upgrades() == 0 && r.Since == "" && !r.Incomplete():
		return checked + ", since no earlier release was given"
	}
	return checked
}

// extent counts the bundles. A run on catalogs alone counts their packages.
func (r Report) extent() string {
	bundles := 0
	packages := 0
	for _, b := range r.Entries {
		if b.IsPackage {
			packages++
		} else if !b.IsRest {
			bundles++
		}
	}
	if bundles == 0 && packages > 0 {
		return finding.Count(packages, "package")
	}
	return finding.Count(bundles, "bundle")
}
