// Package check validates bundles and catalogs for CI. It writes nothing.
package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/source"
)

type checker struct {
	*inspect.Bundle
	*Request

	// outdated holds the stand-ins of an earlier version. They are reported only as drift.
	outdated map[string]bool
	found    finding.Problems
}

// result is what was found in one bundle.
type result struct {
	ref    source.Ref
	found  finding.Problems
	checks config.Check
	// target is nil if the bundle cannot be read.
	target   olm.Target
	portable bool
	// subject is what all its findings are about, unless they say more.
	subject finding.Subject
	// versionLike holds the value that each message of version-in-selector is about.
	versionLike map[string]inspect.SelectorValue

	// member is nil if the bundle cannot be read, or if the run has nothing to compare it with.
	member *lineage.Member
	// earlier holds the bundles that a catalog says it follows.
	earlier []*lineage.Member
	// upgrades counts the steps that were judged, and unseen those whose files are unknown.
	upgrades, unseen int
}

func byPlace(a, b finding.Problem) int {
	return cmp.Or(
		cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
		cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.What, b.What))
}

func (r *Request) check(ctx context.Context, ref source.Ref) *result {
	b, err := inspect.Open(ctx, ref, r.Registry, r.Inputs)
	if err != nil {
		return &result{ref: ref, found: finding.Failed(ref.Name, err).Findings, checks: r.Inputs.Check(config.Settings{})}
	}
	c := &checker{Bundle: b, Request: r}
	c.checkFiles()
	res := &result{ref: ref, checks: c.Checks, target: c.Settings.Target(), portable: c.isPortable(), subject: c.Subject()}
	res.versionLike = c.checkVersionsInSelectors()
	if r.crds.Outlines && r.Since == "" {
		res.member = r.reader.MemberOf(ref, b)
		_, _ = res.member.Contents() // so that the run does not keep every bundle
		res.earlier, err = r.earlierOf(ctx, ref)
		c.cannotRun(err)
	}
	res.found = c.withObjects(c.found)
	return res
}

// earlierOf reads the releases that a catalog says a bundle follows.
func (r *Request) earlierOf(ctx context.Context, ref source.Ref) (out []*lineage.Member, err error) {
	for _, earlier := range ref.Earlier {
		m, err := r.reader.Member(ctx, earlier)
		if err != nil {
			return nil, inspect.AsEarlier(err)
		}
		out = append(out, m)
	}
	return out, nil
}

// withObjects makes each finding in a manifest's file one about that manifest's object.
func (c *checker) withObjects(found []finding.Problem) (out []finding.Problem) {
	objects := map[string]finding.Object{}
	for _, m := range c.Current.All {
		objects[c.Tree.Path(m.File)] = m.Ref()
	}
	for _, f := range found {
		out = append(out, f.About(finding.Subject{Object: objects[f.Pos.File]}))
	}
	return out
}

func (c *checker) isPortable() bool { return c.Checks.IsPortable(c.Portable) }

func (c *checker) checkFiles() {
	c.checkLock()
	c.checkPlan()
	pinned := cmp.Or(c.Settings.Namespace, c.PinnedTo())
	if c.Plan != nil {
		c.checkDrift()
	}
	c.addWarnings()
	c.checkStandIns(pinned)
	if c.Plan != nil {
		c.checkRequired()
		c.checkVersions()
	}
	c.checkDeployments()
	if c.isPortable() {
		c.checkPortable()
	}
	c.checkManifests(pinned)
	c.checkBundleMetadata()
	c.checkDockerfile()
	c.checkRemovedAPIs()
	c.checkFields()
	c.checkVersionNumbers()
	c.found.Add(forecast.ClaimOf(c.Snapshot, "").BadRange()...)
	c.validate()
}

func (c *checker) cannotRun(err error) {
	c.found.Add(finding.FromError(finding.CannotRun, c.Tree.Name, err)...)
}

func (c *checker) checkLock() {
	if c.Tree.Files[lock.Path] == nil && len(c.StandIns) > 0 {
		c.found.Addf(finding.LockMissing, c.StandIns[0].Pos(), "restore "+lock.Path+", and commit it with the bundle",
			"the bundle has stand-ins but no lock file, so the next run cannot undo the last")
	}
	c.found.Add(finding.FromError(finding.LockDamaged, c.Tree.Name, c.LockError)...)
}

// addWarnings leaves out those that matter only once labels are spread, if none are.
func (c *checker) addWarnings() {
	if c.UsesOlmlabel() {
		c.found.Add(without(rewrite.CommentRemoved, c.Plan.AllWarnings())...)
		return
	}
	c.found.Add(without(label.LabelNotSpread, slices.Concat(c.Warnings, c.Settings.Warnings))...)
	if c.Plan != nil {
		c.found.Add(c.Plan.Refusals...)
	} else {
		c.found.Add(c.Settings.Target().Refusals(olm.Install{Snapshot: c.Snapshot})...)
	}
}

func without(check *finding.Check, found []finding.Problem) []finding.Problem {
	return slices.DeleteFunc(found, func(p finding.Problem) bool { return p.Check == check })
}
