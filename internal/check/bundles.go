package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube/server"
	"github.com/olmlabel/olmlabel/internal/rules/install"
	"github.com/olmlabel/olmlabel/internal/rules/labels"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/source/batch"
)

// bundle is one that the run judges.
type bundle struct {
	finding.Entry
	release *history.Release
	// own holds the findings of the rules for bundles, before the config file has its say.
	own []finding.Problem
	// pkg is nil if the bundle cannot be read.
	pkg *history.Package
}

func (r *run) judgeBundles() {
	releases := r.now.Changed(r.before)
	if len(releases) > 0 {
		server.Prepare()
	}
	batch.Run(len(releases), r.now.Progress(), func(i int) *bundle {
		return openAndJudge(releases[i], r.unchanged(releases[i]) == nil)
	}, func(b *bundle) {
		r.bundles = append(r.bundles, b)
		r.byRelease[b.release] = b
	})
}

// unchanged returns the bundle as it was before, if only its config has changed since.
func (r *run) unchanged(now *history.Release) *history.Release {
	if was := r.before.At(now.Ref.Name); was != nil && was.Files == now.Files {
		return was
	}
	return nil
}

func openAndJudge(release *history.Release, keepContents bool) *bundle {
	b := &bundle{Entry: finding.Entry{Path: release.Ref.Name}, release: release}
	opened, err := release.Open(keepContents)
	if err != nil {
		b.own = finding.Failed(b.Path, err).Findings
		return b
	}
	b.Subject = opened.Subject()
	b.own = findingsIn(opened)
	b.Verdict = verdictOf(opened.Settings.Target(), b.own)
	return b
}

func findingsIn(b *history.Bundle) []finding.Problem {
	_ = b.MakePlan() // a rule reports that
	var found finding.Problems
	found.Add(slices.Concat(b.Raised(), rule.Bundles.Run(b))...)
	for i, f := range found {
		found[i] = b.Locate(f)
	}
	if len(b.Conflicts()) > 0 {
		return slices.DeleteFunc(found, func(f finding.Problem) bool { return f.Check != labels.MergeConflict })
	}
	slices.SortStableFunc(found, byPlace)
	return found
}

// findingsInEarlier returns nothing for a release that cannot be read, so all of its successor's findings count.
func findingsInEarlier(r *history.Release) []finding.Problem {
	b, err := r.OpenAsEarlier()
	if err != nil {
		return nil
	}
	return findingsIn(b)
}

// finishBundles adds to each bundle's entry those of its own findings that count.
func (r *run) finishBundles() {
	var jobs []func()
	for _, b := range r.bundles {
		was := r.unchanged(b.release)
		var predecessor *history.Release
		if r.before != nil && b.pkg != nil && was == nil {
			predecessor = b.pkg.Predecessor(b.release)
		}
		jobs = append(jobs, func() {
			found := b.release.Checks.Judged(b.own)
			if was != nil {
				found = dueToConfig(found, b.release, was)
			} else if predecessor != nil {
				found = withOldAdviceQuiet(found, predecessor, b.release.Checks)
			}
			b.Findings = append(b.Findings, found...)
		})
	}
	batch.Each(jobs)
}

// dueToConfig returns the findings that a change of the config file has brought to a bundle.
func dueToConfig(found []finding.Problem, now, was *history.Release) []finding.Problem {
	if now.IsPublished() {
		found = slices.DeleteFunc(found, func(f finding.Problem) bool { return isTooLateFor(now, f) })
	}
	if len(found) == 0 {
		return nil
	}
	old := openAndJudge(was, false).own
	return subtract(found, was.Checks.Judged(old), sameKey)
}

// isTooLateFor reports whether a finding asks that a published release be repaired, or get the labels of today.
func isTooLateFor(r *history.Release, f finding.Problem) bool {
	if f.Check == finding.CannotRun {
		return f.Kind == finding.NoMatch || strings.HasPrefix(f.Pos.File, r.Ref.Name+string(filepath.Separator))
	}
	isAskedFor := f.Check == labels.RequiredLabel || f.Check == olm.NotPortable
	return f.Check.Family == finding.OfLabels && !isAskedFor
}

// withOldAdviceQuiet keeps a gate from repeating its advice with every release. A changed bundle still answers for all
// that can make it fail.
func withOldAdviceQuiet(found []finding.Problem, predecessor *history.Release, checks config.Check) []finding.Problem {
	isAdvice := func(f finding.Problem) bool {
		isHarmless := f.Check.IsHarmless && !checks.HasSeverityFor(f.Check)
		return (f.Level() == finding.Note || isHarmless) && !f.IsQuiet
	}
	if !slices.ContainsFunc(found, isAdvice) {
		return found
	}
	old := findingsInEarlier(predecessor)
	for i, f := range found {
		if isAdvice(f) && len(subtract(found[i:i+1], old, inAnyRelease)) == 0 {
			found[i] = f.Quietly()
		}
	}
	return found
}

// verdictOf says whether the OLM installs a bundle. It returns nil for an OLM that takes nearly all, and for a bundle
// that could not be judged. A disabled or accepted check does not change what the OLM does.
func verdictOf(target olm.Target, found []finding.Problem) *finding.Verdict {
	cannotRun := slices.ContainsFunc(found, func(f finding.Problem) bool { return f.Check == finding.CannotRun })
	if !target.Traits().RefusesMany || cannotRun {
		return nil
	}
	v := &finding.Verdict{OLM: target.Traits().Name, Installs: finding.Yes}
	for _, f := range found {
		if install.Blocks(f) {
			return &finding.Verdict{OLM: v.OLM, Installs: finding.No, Why: f.What}
		}
		if f.Check == olm.V1Gate {
			v.Installs = finding.WithGate
			v.Why, _, _ = strings.Cut(f.What, ", which is off")
		}
	}
	return v
}
