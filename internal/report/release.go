package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// ReleaseFormats lists those of Release, the default first.
var ReleaseFormats = []string{"text", "markdown", "json"}

// Release renders what a release changes.
func Release(d *upgrade.Diff, format string) (string, error) {
	switch format {
	case "json":
		return output.JSON(releaseJSONOf(d))
	case "markdown":
		return diag.Printable(releaseMarkdown(d)), nil
	}
	return diag.Printable(releaseText(d)), nil
}

type section struct {
	title string
	lines []string
}

var signs = map[upgrade.Verb]string{upgrade.Added: "+", upgrade.Removed: "-", upgrade.Changed: "~"}

// sectionsOf returns those that have something to say, the most urgent first.
func sectionsOf(d *upgrade.Diff) []section {
	all := []section{
		{"Would fail", problemLines(d, diag.Error)},
		{"Would fail on some clusters", problemLines(d, diag.Warning)},
		{"Access gained", accessLines(d.Access, upgrade.Added)},
		{"Access lost", accessLines(d.Access, upgrade.Removed)},
		{"APIs", changeLines(d.APIs)},
		{"Webhooks", changeLines(d.Webhooks)},
		{"Install modes", changeLines(d.InstallModes)},
		{"Objects", changeLines(d.Objects)},
		{"Labels", changeLines(d.Labels)},
		{"Notes", problemLines(d, diag.Note)},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.lines) == 0 })
}

func problemLines(d *upgrade.Diff, severity diag.Severity) (lines []string) {
	for _, p := range d.Problems {
		if p.Level() == severity {
			lines = append(lines, "! "+p.What+" ["+p.Name()+"]", "  fix: "+p.Fix)
		}
	}
	return lines
}

// accessLines joins the targets that a subject has the same verbs on.
func accessLines(rights []upgrade.Right, change upgrade.Verb) (lines []string) {
	const longest = 120
	index := map[string]int{}
	for _, r := range rights {
		if r.Change != change {
			continue
		}
		lead := fmt.Sprintf("%s %s (%s): %s",
			signs[change], r.Subject, r.Scope, cmp.Or(strings.Join(r.Verbs, ","), "bound to"))
		if i, seen := index[lead]; seen && len(lines[i])+len(r.Target()) < longest {
			lines[i] += ", " + r.Target()
			continue
		}
		index[lead] = len(lines)
		lines = append(lines, lead+" "+r.Target())
	}
	return lines
}

func changeLines(changes []upgrade.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, strings.TrimSuffix(signs[c.Change]+" "+c.Name+": "+c.Detail, ": "))
	}
	return lines
}

func verdictOf(d *upgrade.Diff, sections []section) string {
	on := "on OLM " + d.New.Target.Traits().Name + ": "
	switch {
	case len(problemLines(d, diag.Error)) > 0:
		return on + "the upgrade would fail."
	case len(problemLines(d, diag.Warning)) > 0:
		return on + "the upgrade would fail on some clusters."
	case d.Breaks:
		return on + "the upgrade can fail, and the config file accepts that."
	case len(sections) == 0:
		return on + "nothing else changes."
	}
	return on + "no known reason to fail."
}

func releaseText(d *upgrade.Diff) string {
	sections := sectionsOf(d)
	out := diag.OneLine(d.Old.Name+" -> "+d.New.Name) + " " + verdictOf(d, sections) + "\n"
	brief := !slices.ContainsFunc(sections, func(s section) bool { return s.title != "Objects" && s.title != "Labels" })
	for _, s := range sections {
		if !brief { // their lines say what they are about
			out += "\n" + s.title + "\n"
		}
		for _, line := range s.lines {
			out += "  " + diag.OneLine(line) + "\n"
		}
	}
	return out
}

// releaseMarkdown has all text from a bundle in code, where it can be no link, mention or markup.
func releaseMarkdown(d *upgrade.Diff) string {
	sections := sectionsOf(d)
	out := fmt.Sprintf("### %s to %s %s\n", output.Code(d.Old.Name), output.Code(d.New.Name), verdictOf(d, sections))
	for _, s := range sections {
		out += "\n**" + s.title + "**\n\n" + output.CodeBlock("diff", s.lines)
	}
	return out
}

type releaseJSON struct {
	Old          sideJSON         `json:"old"`
	New          sideJSON         `json:"new"`
	OLM          string           `json:"olm"`
	Findings     []findings.JSON  `json:"findings"`
	Access       []upgrade.Right  `json:"access"`
	APIs         []upgrade.Change `json:"apis"`
	Webhooks     []upgrade.Change `json:"webhooks"`
	InstallModes []upgrade.Change `json:"installModes"`
	Objects      []upgrade.Change `json:"objects"`
	Labels       []upgrade.Change `json:"labels"`
}

type sideJSON struct {
	Path    string `json:"path"`
	CSV     string `json:"csv"`
	Version string `json:"version"`
}

func releaseJSONOf(d *upgrade.Diff) releaseJSON {
	side := func(s upgrade.Side) sideJSON { return sideJSON{s.Plan.Tree.Name, s.Name, s.Plan.CSV.Version} }
	return releaseJSON{
		Old:          side(d.Old),
		New:          side(d.New),
		OLM:          d.New.Target.Traits().Name,
		Findings:     findings.AsJSON(d.Problems),
		Access:       output.List(d.Access),
		APIs:         output.List(d.APIs),
		Webhooks:     output.List(d.Webhooks),
		InstallModes: output.List(d.InstallModes),
		Objects:      output.List(d.Objects),
		Labels:       output.List(d.Labels),
	}
}
