package findings

import (
	"encoding/xml"
	"fmt"

	"github.com/olmlabel/olmlabel/internal/finding"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Body    string `xml:",chardata"`
}

// junit has a suite for each bundle, and a case for each finding. One that does not fail the run passes.
func junit(r Report) (string, error) {
	var all junitSuites
	for _, b := range r.Entries {
		if b.IsPackage {
			b.Path += " " + b.Subject.Package
		}
		suite := junitSuite{Name: b.Path}
		seen := map[string]int{}
		for _, f := range b.Findings {
			c := junitCase{Name: f.Name() + " " + f.Pos.String(), Class: b.Path, File: f.Pos.File, Line: f.Pos.Line}
			if seen[c.Name]++; seen[c.Name] > 1 { // some readers show one case of each name
				c.Name += fmt.Sprintf(" (%d)", seen[c.Name])
			}
			switch problem := (&junitProblem{f.What, f.Name(), body(f)}); {
			case f.Check == finding.CannotRun:
				c.Error = problem
				suite.Errors++
			case r.Fails(f):
				c.Failure = problem
				suite.Failures++
			default:
				c.Output = string(f.Level()) + ": " + body(f)
			}
			suite.Cases = append(suite.Cases, c)
		}
		if len(suite.Cases) == 0 {
			suite.Cases = []junitCase{{Name: "no findings", Class: b.Path}}
		}
		suite.Tests = len(suite.Cases)
		all.junitCounts = junitCounts{all.Tests + suite.Tests, all.Failures + suite.Failures, all.Errors + suite.Errors}
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	return xml.Header + string(data) + "\n", err
}
