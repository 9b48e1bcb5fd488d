// Package rule declares rules. A rule is one value in one file: its name, its severity, its texts, its example and its
// code. Declaring it is all that it takes to have it run.
package rule

import (
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
)

// Doc is all of a rule but its code.
type Doc = finding.Check

// Member is a bundle within its package.
type Member struct {
	*history.Release
	Package *history.Package
}

// The rules for each sort of unit.
var (
	Bundles  List[*history.Bundle]
	Members  List[Member]
	Steps    List[*history.Step]
	Diffs    List[*diff.Diff]
	Packages List[*history.Package]
	Groups   List[[]*history.Package]
)

// ForBundle declares a rule for one bundle alone.
func ForBundle(doc Doc, run func(*history.Bundle, Report)) *finding.Check {
	return Bundles.declare(doc, run)
}

// ForMember declares a rule for a bundle that must know the other releases of its package.
func ForMember(doc Doc, run func(Member, Report)) *finding.Check { return Members.declare(doc, run) }

// ForStep declares a rule for an upgrade between two bundles whose files are known.
func ForStep(doc Doc, run func(*history.Step, Report)) *finding.Check {
	return ForAnyStep(doc, func(s *history.Step, report Report) {
		if s.HasFiles() {
			run(s, report)
		}
	})
}

// ForAnyStep declares a rule that also judges a step of which a catalog has only the olm.csv.metadata.
func ForAnyStep(doc Doc, run func(*history.Step, Report)) *finding.Check {
	return Steps.declare(doc, run)
}

// ForDiff declares a rule for all the values that a step changes. That takes time, so check runs it only on request.
func ForDiff(doc Doc, run func(*diff.Diff, Report)) *finding.Check {
	doc.IsOnRequest = true
	doc.IsOfContents = true
	return Diffs.declare(doc, run)
}

// ForPackage declares a rule for a package's graph.
func ForPackage(doc Doc, run func(*history.Package, Report)) *finding.Check {
	return Packages.declare(doc, run)
}

// ForGroup declares a rule for the packages of one tree or catalog together.
func ForGroup(doc Doc, run func([]*history.Package, Report)) *finding.Check {
	return Groups.declare(doc, run)
}

// List holds the rules for one sort of unit.
type List[Unit any] struct {
	checks []*finding.Check
	runs   []func(Unit, Report)
}

func (l *List[Unit]) declare(doc Doc, run func(Unit, Report)) *finding.Check {
	return l.Add(doc.Family.Declare(doc), run)
}

// Add adds code for a check that is declared already: beside other work that raises it, or for another sort of unit.
func (l *List[Unit]) Add(check *finding.Check, run func(Unit, Report)) *finding.Check {
	l.checks = append(l.checks, check)
	l.runs = append(l.runs, run)
	return check
}

// Checks returns those of the rules.
func (l *List[Unit]) Checks() []*finding.Check { return l.checks }

// Run returns the findings of all rules.
func (l *List[Unit]) Run(unit Unit) []finding.Problem {
	var found finding.Problems
	for i, run := range l.runs {
		run(unit, Report{l.checks[i], &found})
	}
	return found
}

// Report takes the findings of one rule.
type Report struct {
	*finding.Check
	found *finding.Problems
}

// Add adds findings, such as those that At has made.
func (r Report) Add(found ...finding.Problem) { r.found.Add(found...) }

// Addf adds a finding of the rule's check.
func (r Report) Addf(pos finding.Pos, fix, format string, args ...any) {
	r.Add(r.At(pos, fix, format, args...))
}

// CannotRun reports an error, which may be nil, that has kept the rule from its work.
func (r Report) CannotRun(file string, err error) {
	r.Add(finding.FromError(finding.CannotRun, file, err)...)
}

// Fact returns a function that works something out once for each bundle, for the rules that share it.
func Fact[T any](workOut func(*history.Bundle) T) func(*history.Bundle) T {
	key := new(byte)
	return func(b *history.Bundle) T {
		if _, isKnown := b.Facts[key]; !isKnown {
			b.Facts[key] = workOut(b)
		}
		return b.Facts[key].(T)
	}
}
