package review

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

const (
	width  = 120
	indent = "  "
	// room is what a line of a section has.
	room = width - len(indent)
	// Without verbose, one thing shows this many lines, and one section that many.
	linesPerThing   = 12
	linesPerSection = 40
)

func wrapped(lead, text string) []string {
	lines := output.Wrap(lead, strings.Repeat(" ", len(lead)+2), finding.OneLine(text), room)
	return strings.Split(strings.TrimSuffix(lines, "\n"), "\n")
}

// cut leaves out the end of a long list, unless the report is verbose.
func (r *renderer) cut(lines []string, limit int, lead string) []string {
	if r.verbose || len(lines) <= limit+1 {
		return lines
	}
	r.hasCut = true
	return append(lines[:limit:limit], fmt.Sprintf("%sand %d more lines", lead, len(lines)-limit))
}

// problems prints findings with one fix together. What holds only on another OLM is one line.
func (r *renderer) problems(level finding.Severity) []string {
	return r.findings(withLevel(level, r.Problems), messageOf)
}

func messageOf(p finding.Problem) string { return p.What }

// faults names each one's file within the bundle.
func (r *renderer) faults() []string {
	return r.findings(r.Faults, func(p finding.Problem) string {
		place := strings.TrimPrefix(p.Pos.String(), r.New.Path)
		return filepath.ToSlash(strings.TrimPrefix(place, string(filepath.Separator))) + ": " + p.What
	})
}

func (r *renderer) findings(found []finding.Problem, spell func(finding.Problem) string) (lines []string) {
	for _, group := range findings.Causes(found) {
		var same []string
		for _, p := range group {
			same = append(same, wrapped("! ", spell(p)+" ["+p.Name()+"]")...)
			for detail := range strings.Lines(p.Detail) {
				if r.verbose && !strings.Contains(p.What, p.Detail) {
					same = append(same, wrapped("    ", strings.TrimSpace(detail))...)
				}
			}
		}
		lines = append(lines, r.cut(same, linesPerThing, "  ")...)
		if group[0].Level() != finding.Note || r.verbose {
			lines = append(lines, wrapped("  fix: ", group[0].Fix)...)
		}
	}
	return lines
}

func (r *renderer) risks() (lines []string) {
	for _, risk := range r.Risks {
		lines = append(lines, wrapped("! ", risk.What+" ["+risk.Name()+"]")...)
	}
	return lines
}

var rightSigns = map[access.Change]string{access.Gained: "+", access.Lost: "-", access.Kept: "!"}

// rights joins the targets on which a subject has the same verbs.
func (r *renderer) rights(change access.Change) (lines []string) {
	var holders, commands []string
	verbsOf := map[string][]string{}
	targets := map[[2]string][]string{}
	for _, right := range r.Access {
		if right.Change != change {
			continue
		}
		holder := fmt.Sprintf("%s (%s)", right.Subject, right.Scope)
		verbs := cmp.Or(strings.Join(right.Verbs, ","), "bound to")
		holders = appendNew(holders, holder)
		verbsOf[holder] = appendNew(verbsOf[holder], verbs)
		targets[[2]string{holder, verbs}] = append(targets[[2]string{holder, verbs}], right.Target())
		if right.RemoveWith != "" {
			commands = appendNew(commands, "  to remove it: "+finding.OneLine(right.RemoveWith))
		}
	}
	for _, holder := range holders {
		lines = append(lines, rightSigns[change]+" "+finding.OneLine(holder))
		for _, verbs := range verbsOf[holder] {
			lines = append(lines, wrapped("    ", verbs+" "+strings.Join(targets[[2]string{holder, verbs}], ", "))...)
		}
	}
	return append(r.cut(lines, linesPerSection, ""), commands...)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

var signs = map[diff.Verb]string{diff.Added: "+", diff.Removed: "-", diff.Changed: "~"}

func (r *renderer) labels() (lines []string) {
	for _, c := range r.Labels {
		lines = append(lines, wrapped(signs[c.Change]+" ", c.Name+": "+c.Detail)...)
		if r.verbose && len(c.Objects) > 1 {
			lines = append(lines, wrapped("    ", strings.Join(c.Objects, ", "))...)
		}
	}
	return r.cut(lines, linesPerSection, "")
}

// changes has a line for each thing, and below that the thing's values.
func (r *renderer) changes(all []diff.Change) (lines []string) {
	if !r.verbose {
		all = r.withoutRepeats(all)
	}
	for len(all) > 0 {
		first := all[0]
		n := 1
		for first.Path != "" && n < len(all) && all[n].Name == first.Name && all[n].Path != "" {
			n++
		}
		title := signs[first.Change] + " " + first.Name
		if first.Path == "" && first.Detail != "" {
			title += ": " + first.Detail
		}
		var below []string
		for _, c := range all[:n] {
			below = append(below, r.valueLines(withShortPaths(c))...)
		}
		lines = append(lines, finding.OneLine(title))
		lines = append(lines, r.cut(below, linesPerThing, "    ")...)
		all = all[n:]
	}
	return r.cut(lines, linesPerSection, "")
}

// withoutRepeats says once what changes in the same way at several paths, as it does in a type that CRDs embed.
func (r *renderer) withoutRepeats(all []diff.Change) (out []diff.Change) {
	keyOf := func(c diff.Change) [2]string { return [2]string{c.Path[strings.LastIndex(c.Path, ".")+1:], c.Words} }
	count := map[[2]string]int{}
	for _, c := range all {
		count[keyOf(c)]++
	}
	for _, c := range all {
		n := count[keyOf(c)]
		if c.Words != "" && n > 1 {
			count[keyOf(c)] = 0
			c.Words += fmt.Sprintf(", and the same in %s", finding.Count(n-1, "more place"))
			r.hasCut = true
		}
		if c.Words == "" || n > 0 {
			out = append(out, c)
		}
	}
	return out
}
