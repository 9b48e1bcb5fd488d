// Package review prints what a release changes, for a terminal, a pull request or a program.
package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

// Formats lists the output formats, the default first.
var Formats = []string{"text", "markdown", "json"}

// Render returns the report on one pair. Without verbose, text and Markdown leave out the end of long lists.
func Render(d *check.Review, format string, verbose bool) (string, error) {
	return (&renderer{Review: d, verbose: verbose}).render(format)
}

func (r *renderer) render(format string) (string, error) {
	switch format {
	case "json":
		return output.JSON(jsonOf(r.Review))
	case "markdown":
		return finding.Printable(r.markdown()), nil
	}
	return finding.Printable(r.text()), nil
}

type renderer struct {
	*check.Review
	verbose bool
	// isOneOfSeveral is set if the title must say which bundle the report is of.
	isOneOfSeveral bool
	// hasCut is set once something is left out.
	hasCut bool
}

type section struct {
	title string
	lines []string
	// isUrgent is set if Markdown shows it unfolded.
	isUrgent bool
}

// sections returns those that have something to say, the most urgent first.
func (r *renderer) sections() []section {
	all := []section{
		{"Would fail", r.problems(finding.Error), true},
		{"Would fail on some clusters", r.problems(finding.Warning), true},
		{"Not checked", r.findings(r.Unchecked, messageOf), true},
		{"Faults in the new bundle", r.faults(), true},
		{"Deserves a second look", r.risks(), true},
		{"Access gained", r.rights(access.Gained), false},
		{"Access lost", r.rights(access.Lost), false},
		{"Access still granted", r.rights(access.Kept), false},
		{"APIs", r.changes(r.APIs), false},
		{"Webhooks", r.changes(r.Webhooks), false},
		{"Install modes", r.changes(r.InstallModes), false},
		{"Objects", r.changes(r.Objects), false},
		{"Labels", r.labels(), false},
		{"Bundle", r.changes(r.Bundle), false},
		{"Notes", r.problems(finding.Note), false},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.lines) == 0 })
}

func withLevel(level finding.Severity, all []finding.Problem) []finding.Problem {
	return slices.DeleteFunc(slices.Clone(all), func(p finding.Problem) bool { return p.Level() != level })
}

func has(level finding.Severity, all []finding.Problem) bool { return len(withLevel(level, all)) > 0 }

func (r *renderer) verdict(sections []section) string {
	on := "on OLM " + r.New.Plan.Target.Traits().Name + ": "
	switch {
	case has(finding.Error, r.Problems):
		return on + "the upgrade would fail."
	case has(finding.Error, r.Faults):
		return on + "the new bundle has errors."
	case has(finding.Warning, r.Problems):
		return on + "the upgrade would fail on some clusters."
	case has(finding.Warning, r.Unchecked):
		return on + "not all of the upgrade could be checked."
	case r.Breaks():
		return on + "the upgrade can fail, and the config file accepts that."
	case len(sections)+len(r.DisplayOnly) == 0:
		return on + "nothing else changes."
	}
	return on + "no known reason to fail."
}

// place names the new bundle's folder and profile, where the CSVs' names do not tell two reports apart.
func (r *renderer) place(quote func(string) string) (text string) {
	if r.isOneOfSeveral {
		text = " in " + quote(r.New.Path)
	}
	if profile := r.New.Plan.Settings.Profile; profile != "" {
		text += ", with the profile " + quote(profile) + ","
	}
	return text
}

const seeAll = "Add --verbose to see all of it.\n"

func (r *renderer) displayOnly() string {
	return "For display only: " + strings.Join(r.DisplayOnly, ", ") + "."
}

func (r *renderer) text() string {
	sections := r.sections()
	out := output.Wrap("",
		"  ", finding.OneLine(r.Old.Name+" -> "+r.New.Name+r.place(strings.Clone))+" "+r.verdict(sections), width)
	for _, s := range sections {
		out += "\n" + s.title + "\n" + indent + strings.Join(s.lines, "\n"+indent) + "\n"
	}
	if len(r.DisplayOnly) > 0 {
		out += "\n" + output.Wrap("", "  ", r.displayOnly(), width)
	}
	if r.hasCut {
		out += seeAll
	}
	return out
}

// markdownLimit leaves some room within the 1 MiB that GitHub allows for a job summary.
const markdownLimit = 1000 << 10

// markdown has all text from a bundle in code, where it can be no link, mention or markup.
func (r *renderer) markdown() string {
	sections := r.sections()
	out := fmt.Sprintf("### %s to %s%s %s\n",
		output.Code(r.Old.Name), output.Code(r.New.Name), r.place(output.Code), r.verdict(sections))
	for _, s := range sections {
		lines := fitting(s.lines, (markdownLimit-len(out))/2)
		if s.isUrgent {
			out += "\n**" + s.title + "**\n\n" + output.CodeBlock("diff", lines)
		} else {
			out += fmt.Sprintf("\n<details><summary>%s (%s)</summary>\n\n%s\n</details>\n",
				s.title, finding.Count(len(s.lines), "line"), output.CodeBlock("diff", lines))
		}
	}
	if len(r.DisplayOnly) > 0 {
		out += "\n" + r.displayOnly() + "\n"
	}
	if r.hasCut {
		out += "\n" + seeAll
	}
	return out
}

// fitting returns the first lines that fit some bytes, and says how many it left out.
func fitting(lines []string, room int) []string {
	for i, line := range lines {
		room -= len(line) + 1
		if room < 0 {
			return append(lines[:i:i], fmt.Sprintf("and %d more lines, which would not fit a job summary", len(lines)-i))
		}
	}
	return lines
}

// RenderAll returns the reports on several pairs. Markdown has those first that would fail, and stays within its limit.
func RenderAll(all []*check.Review, format string, verbose bool) (string, error) {
	if format == "json" {
		list := []reportJSON{}
		for _, d := range all {
			list = append(list, jsonOf(d))
		}
		return output.JSON(map[string][]reportJSON{"diffs": list})
	}
	fails := func(d *check.Review) bool { return d.Breaks() || has(finding.Error, d.Faults) }
	breaking := slices.DeleteFunc(slices.Clone(all), func(d *check.Review) bool { return !fails(d) })
	harmless := slices.DeleteFunc(slices.Clone(all), fails)
	var reports []string
	size := 0
	for i, d := range slices.Concat(breaking, harmless) {
		text, err := (&renderer{Review: d, verbose: verbose, isOneOfSeveral: len(all) > 1}).render(format)
		if err != nil {
			return "", err
		}
		size += len(text) + 1
		if format == "markdown" && size > markdownLimit && i > 0 {
			reports = append(reports, finding.Count(len(all)-i, "more report")+" would not fit a job summary.\n")
			break
		}
		reports = append(reports, text)
	}
	return strings.Join(reports, "\n"), nil
}
