// Package checks prints the declarations of the checks: for "olmlabel explain", for SARIF and for the manual.
package checks

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// paragraph is one part of a check's explanation.
type paragraph struct{ title, text string }

func paragraphsOf(c *finding.Check) (out []paragraph) {
	for _, p := range []paragraph{
		{"Finds", c.Finds},
		{"Why it matters", c.Why},
		{"On OLM v0", c.OnV0},
		{"On OLM v1", c.OnV1},
		{"Fix", c.Fix},
	} {
		if p.text != "" {
			out = append(out, p)
		}
	}
	return out
}

// summaryWidth keeps the list within 120 columns.
const summaryWidth = 80

// List returns one line for each check, by family.
func List() string {
	var out strings.Builder
	for _, family := range finding.Families {
		rows := ""
		for _, c := range family.Checks() {
			rows += fmt.Sprintf("  %s\t%s\t%s\n", c.Name, c.Severity, output.Shorten(c.Summary(), summaryWidth))
		}
		fmt.Fprintf(&out, "%s: %s\n%s\n", family, family.Question(), output.Align(rows))
	}
	return out.String() + "Run \"olmlabel explain CHECK\" for one of them.\n"
}

// Explain says what a check finds, why that matters, and how to fix or accept it.
func Explain(c *finding.Check) string {
	const width = 100
	out := fmt.Sprintf("%s (%s, of the family %s)\n", c.Name, c.Severity, c.Family)
	for _, p := range paragraphsOf(c) {
		out += "\n" + p.title + "\n" + output.Wrap("  ", "  ", p.text, width)
	}
	if len(c.Example.Steps) > 0 {
		out += "\nExample\n" + output.Wrap("  ", "  ", example.Setting, width)
		for line := range strings.Lines(c.Example.Spell(c.Family.Command())) {
			out += "  " + line
		}
	}
	return out + "\n" + howToLiveWith(c)
}

func howToLiveWith(c *finding.Check) string {
	if c.IsMandatory {
		return "This check cannot be disabled.\n"
	}
	out := "To live with it, write in olmlabel.yaml\n  check:\n    disable: [" + c.Name + "]\n"
	if c.Family != finding.OfCluster {
		out += "    # or, for one release alone:\n" +
			"    accept: [{check: " + c.Name + ", package: NAME, version: 1.2.3}]\n"
	}
	return out
}

const pageHead = `# Checks

<!-- "make golden" writes this page from the declarations of the checks. -->

Every finding ends in the name of its check, and "olmlabel explain NAME" prints what this page says of it. The severity
is the highest that the check reports. An error fails "check" and "verify", a warning fails them with --strict, and a
note never does. The config file can disable a check, or accept its findings for one release:

    check:
      disable: [instance-on-crd]
      accept: [{check: crd-version-dropped, package: shop, version: 2.0.0}]
`

// Page returns the manual's reference of checks, in Markdown.
func Page() string {
	var out strings.Builder
	out.WriteString(pageHead)
	for _, family := range finding.Families {
		fmt.Fprintf(&out, "\n## Family: %s\n\n%s\n\n", family, family.Question())
		out.WriteString("| Name | Severity | Finds | Why it matters | Fix |\n|---|---|---|---|---|\n")
		for _, c := range family.Checks() {
			why := c.Why
			if c.OnV0 != "" {
				why += " **OLM v0:** " + c.OnV0 + " **OLM v1:** " + c.OnV1
			}
			fmt.Fprintf(&out, "| `%s` | %s | %s | %s | %s |\n", c.Name, c.Severity, c.Finds, strings.TrimSpace(why), c.Fix)
		}
	}
	return out.String()
}
