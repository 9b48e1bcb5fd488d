// Package findings prints what check and verify report, one file for each format.
package findings

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// body is all of a finding but its name and place.
func body(f finding.Problem) string {
	return strings.TrimRight(f.What+"\nfix: "+f.Fix+"\n"+f.Detail, "\n")
}

// Report is the result of a run, with how to print it.
type Report struct {
	finding.Result
	// Strict makes warnings fail the run.
	Strict bool
	// CountsUpgrades is set if the summary should say how many were checked.
	CountsUpgrades bool
	// Colour and Verbose are for the text format.
	Colour, Verbose bool
}

// Fails reports whether a finding fails the run.
func (r Report) Fails(f finding.Problem) bool {
	return f.Level() == finding.Error || (r.Strict && f.Level() == finding.Warning)
}

func (r Report) count(s finding.Severity) (n int) {
	for _, f := range r.All() {
		if f.Level() == s {
			n++
		}
	}
	return n
}

func (r Report) upgrades() (n int) {
	for _, b := range r.Entries {
		n += b.Upgrades
	}
	return n
}

func (r Report) unseen() (n int) {
	for _, b := range r.Entries {
		n += b.Unseen
	}
	return n
}

// FormatNames lists the formats, the default first.
var FormatNames = []string{"text", "json", "sarif", "junit", "github"}

// Render returns the report in one of FormatNames.
func (r Report) Render(format string) (string, error) {
	switch format {
	case "json":
		return asJSON(r)
	case "sarif":
		return sarif(r)
	case "junit":
		return junit(r)
	case "github":
		return github(r), nil
	}
	return text(r), nil
}
