// Package findings holds what check and verify report, and prints it, one file for each format.
package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// Severity says what a finding means for the exit code.
type Severity string

// The severities. A note never fails a run.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Finding is one thing that a check found.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
	// Detail is a diff or a list, of several lines.
	Detail string `json:"detail,omitempty"`
}

// New returns a finding of one of the Checks.
func New(check string, pos diag.Pos, fix, format string, args ...any) Finding {
	return Finding{
		Check: check, Severity: cmp.Or(Checks[check].Severity, Warning),
		File: pos.File, Line: pos.Line, Message: fmt.Sprintf(format, args...), Fix: fix,
	}
}

// FromError turns each problem in err into a finding. An error that has no place is put at file.
func FromError(check, file string, err error) (out []Finding) {
	diag.Each(err, func(p *diag.Problem) { out = append(out, New(check, p.Pos, p.Fix, "%s", p.What)) })
	if err != nil && len(out) == 0 {
		out = append(out, New(check, diag.Pos{File: file}, "correct that, and run the command again", "%v", err))
	}
	return out
}

func (f Finding) pos() diag.Pos { return diag.Pos{File: f.File, Line: f.Line} }

// Problem returns the finding as an error.
func (f Finding) Problem() error {
	return &diag.Problem{Name: f.Check, Pos: f.pos(), What: f.Message, Fix: f.Fix}
}

// body is all of a finding but its name and place.
func (f Finding) body() string {
	return strings.TrimRight(f.Message+"\nfix: "+f.Fix+"\n"+f.Detail, "\n")
}

// Bundle holds the findings for one bundle.
type Bundle struct {
	Path     string    `json:"path"`
	Findings []Finding `json:"findings"`
}

// Report is the result of a run.
type Report struct {
	Bundles []Bundle
	// Strict makes warnings fail the run.
	Strict bool
	// Colour is for the text format.
	Colour bool
}

// Fails reports whether a finding fails the run.
func (r Report) Fails(f Finding) bool {
	return f.Severity == Error || r.Strict && f.Severity == Warning
}

// All returns the findings of all bundles.
func (r Report) All() []Finding {
	var out []Finding
	for _, b := range r.Bundles {
		out = append(out, b.Findings...)
	}
	return out
}

// Incomplete reports whether some of the work could not be done.
func (r Report) Incomplete() bool {
	return slices.ContainsFunc(r.All(), func(f Finding) bool { return f.Check == CannotRun })
}

func (r Report) count(s Severity) (n int) {
	for _, f := range r.All() {
		if f.Severity == s {
			n++
		}
	}
	return n
}

// FormatNames lists the formats, the default first.
var FormatNames = []string{"text", "json", "sarif", "junit", "github"}

// Render returns the report in one of those.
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
