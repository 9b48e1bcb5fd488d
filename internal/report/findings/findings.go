// Package findings holds what check and verify report, and prints it, one file for each format.
package findings

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// FromError turns each problem in err into a finding. An error that has no place is put at file.
func FromError(check *diag.Check, file string, err error) (out []diag.Problem) {
	diag.Each(err, func(p *diag.Problem) { out = append(out, check.At(p.Pos, p.Fix, "%s", p.What)) })
	if err != nil && len(out) == 0 {
		out = append(out, check.At(diag.Pos{File: file}, "correct that, and run the command again", "%v", err))
	}
	return out
}

// body is all of a finding but its name and place.
func body(f diag.Problem) string {
	return strings.TrimRight(f.What+"\nfix: "+f.Fix+"\n"+f.Detail, "\n")
}

// Bundle holds the findings for one bundle.
type Bundle struct {
	Path string
	// Subject names the release, if the bundle could be read.
	Subject  diag.Subject
	Findings []diag.Problem
	// Upgrades counts the steps that were judged, and Unseen those that were not, because files are unknown.
	Upgrades, Unseen int
	// Verdict is set if the OLM refuses many bundles.
	Verdict *Verdict
	// Counts is set for an operator on a cluster.
	Counts *Counts
	// IsRest is set on the findings that are about no bundle.
	IsRest bool
	// IsPackage is set on the findings of a catalog's package.
	IsPackage bool
}

// Verdict says whether an OLM installs a bundle.
type Verdict struct {
	OLM      string   `json:"olm"`
	Installs Installs `json:"installs"`
	Why      string   `json:"why,omitempty"`
}

// Installs is the answer of a Verdict.
type Installs string

// The answers.
const (
	Yes      Installs = "yes"
	WithGate Installs = "only with a gate"
	No       Installs = "no"
)

// Counts counts an operator's objects. Missing counts the objects that lack a value, or have another.
type Counts struct {
	Objects  int `json:"objects"`
	Labelled int `json:"labelled"`
	Missing  int `json:"missing"`
}

// Failed returns the result for a bundle that could not be looked at.
func Failed(path string, err error) Bundle {
	return Bundle{Path: path, Findings: FromError(diag.CannotRun, path, err)}
}

// Report is the result of a run.
type Report struct {
	Bundles []Bundle
	// Scope says what the run looked at, if that is less than its arguments.
	Scope string
	// Strict makes warnings fail the run.
	Strict bool
	// CountsUpgrades is set if the summary should say how many were checked.
	CountsUpgrades bool
	// Colour and Verbose are for the text format.
	Colour, Verbose bool
}

// Fails reports whether a finding fails the run.
func (r Report) Fails(f diag.Problem) bool {
	return f.Level() == diag.Error || (r.Strict && f.Level() == diag.Warning)
}

// All returns the findings of all bundles.
func (r Report) All() []diag.Problem {
	var out []diag.Problem
	for _, b := range r.Bundles {
		out = append(out, b.Findings...)
	}
	return out
}

// Incomplete reports whether some of the work could not be done.
func (r Report) Incomplete() bool {
	return slices.ContainsFunc(r.All(), func(f diag.Problem) bool { return f.Check == diag.CannotRun })
}

func (r Report) count(s diag.Severity) (n int) {
	for _, f := range r.All() {
		if f.Level() == s {
			n++
		}
	}
	return n
}

func (r Report) upgrades() (n int) {
	for _, b := range r.Bundles {
		n += b.Upgrades
	}
	return n
}

func (r Report) unseen() (n int) {
	for _, b := range r.Bundles {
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
