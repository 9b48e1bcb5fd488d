package check

import (
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/source/batch"
)

// changedSteps returns the steps of a package that its base does not have with the same digest.
func changedSteps(p *history.Package) []*history.Step {
	if p.Base == nil {
		return p.Steps()
	}
	known := sets.New[tree.Digest]()
	for _, s := range p.Base.Steps() {
		known.Insert(s.Digest())
	}
	return slices.DeleteFunc(slices.Clone(p.Steps()), func(s *history.Step) bool { return known.Has(s.Digest()) })
}

// JudgeSteps judges several at a time, since their bundles may have to be pulled. progress may be nil.
func JudgeSteps(steps []*history.Step, progress io.Writer) {
	batch.Pull(len(steps), progress, func(i int) *history.Step {
		return judgeStep(steps[i], steps[i].To.Checks)
	}, func(*history.Step) {})
}

func judgeStep(s *history.Step, checks config.Check) *history.Step {
	if s.IsJudged {
		return s
	}
	s.IsJudged = true
	if !s.Load() {
		return s
	}
	// Nobody takes a tree's step on another OLM, unless that OLM installs both releases.
	if s.IsAside && !s.IsTaken() && (!s.Was.InstallsOn(s.Target) || !s.Now.InstallsOn(s.Target)) {
		return s
	}
	subject := s.Package.Subject(nil, s.To.Claim.Release)
	subject.Earlier = s.From.Name()
	for _, f := range slices.Concat(rule.Steps.Run(s), requestedRisks(s, checks)) {
		s.Findings = append(s.Findings, f.About(subject))
	}
	return s
}

func requestedRisks(s *history.Step, checks config.Check) []finding.Problem {
	if s.IsAside || !s.HasFiles() || !slices.ContainsFunc(rule.Diffs.Checks(), checks.HasSeverityFor) {
		return nil
	}
	d, err := diff.Between(s.From, s.To)
	if err != nil {
		return finding.FromError(finding.CannotRun, s.To.Path(), err)
	}
	return slices.DeleteFunc(rule.Diffs.Run(d), func(f finding.Problem) bool { return !checks.HasSeverityFor(f.Check) })
}

// rated applies the config file to findings of a step. Whatever it says, those of a guessed step are notes, and those
// of a switch of channels are warnings.
func rated(s *history.Step, found []finding.Problem) []finding.Problem {
	found = s.To.Checks.Rated(found)
	for i, f := range found {
		if s.IsGuessed && f.Check != finding.CannotRun {
			found[i] = f.AsNote()
		}
		if s.SwitchTo != nil && f.Level() != finding.Note {
			found[i] = f.As(finding.Warning)
			found[i].What = "after a switch to the channel " + s.SwitchTo.Name + ", " + f.What
		}
	}
	return s.To.Checks.Allowed(found)
}

// newIn returns the findings of a step that the work since the base is to blame for.
func newIn(s *history.Step) []finding.Problem {
	if len(s.Findings) == 0 {
		return nil
	}
	found := rated(s, subtract(s.Findings, inherited(s), inAnyRelease))
	base := s.Package.Base
	if base == nil || len(found) == 0 {
		return found
	}
	for _, same := range base.StepsInto(base.Named(s.To.Name())) {
		if same.From.Name() == s.From.Name() && same.Target == s.Target {
			found = subtract(found, rated(same, judgeStep(same, same.To.Checks).Findings), sameKey)
		}
	}
	return found
}

// inherited returns the faults that published releases already had for the clusters that start a step.
func inherited(s *history.Step) (old []finding.Problem) {
	last := s.Package.LastPublishedBefore(s.To)
	if last == nil || !s.From.Claim.IsBelow(last.Claim.Release) {
		return nil
	}
	upToLast := judgeStep(s.Ending(last), s.To.Checks).Findings
	if last.Claim.Follows(s.From.Claim.Release) {
		return upToLast
	}
	old = slices.DeleteFunc(slices.Clone(upToLast), func(f finding.Problem) bool { return !f.Check.IsOfContents })
	if s.Package.Base == nil || len(old) == len(upToLast) {
		return old
	}
	// Any other fault may be due to this very edge, unless a published step on the way has it too.
	for _, published := range s.Package.Base.Steps() {
		isOnTheWay := !published.From.Claim.IsBelow(s.From.Claim.Release) && published.To.Claim.IsBelow(s.To.Claim.Release)
		if isOnTheWay && published.Target == s.Target && published.To.IsPublished() && !published.IsGuessed {
			old = append(old, slices.DeleteFunc(slices.Clone(judgeStep(published, published.To.Checks).Findings),
				func(f finding.Problem) bool { return f.Check.IsOfContents })...)
		}
	}
	return old
}
