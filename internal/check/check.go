// Package check validates a bundle for CI. It writes nothing.
package check

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// Request is the same for all bundles of a run.
type Request struct {
	Registry *image.Client
	Inputs   config.Inputs
	// Require lists the keys that every object must have, besides those of the config file.
	Require []string
	// Previous names the release before, if any.
	Previous string
	// Portable says whether the bundle is for a public catalog. If it is nil, the config file says.
	Portable *bool

	previous *upgrade.Release
	crds     crd.Cache
}

// Prepare checks the request, and reads the previous release.
func (r *Request) Prepare(ctx context.Context) error {
	var errs []error
	for _, key := range r.Require {
		errs = append(errs, label.CheckKey(diag.Pos{File: "--require"}, key))
	}
	if r.Previous != "" {
		r.crds.Outlines = true
		previous, err := r.open(ctx, "--previous", r.Previous)
		if err == nil {
			r.previous = previous.release()
		}
		errs = append(errs, asEarlier(err))
	}
	return errors.Join(errs...)
}

type checker struct {
	*source.Source
	*Request
	// inputs are those for this bundle.
	inputs config.Inputs
	checks config.Check

	// standIns are the files with a stand-in's name.
	standIns []*manifest.Manifest
	// moved are the lists that the CSV hides from OLM.
	moved []olm.List
	// settings are what the bundle should be expanded with. plan is nil if that could not be worked out.
	settings config.Settings
	plan     *plan.Plan

	// outdated holds the stand-ins of an earlier version. They are reported only as drift.
	outdated map[string]bool
	found    diag.Problems
}

// result is what was found in one bundle.
type result struct {
	path     string
	found    diag.Problems
	checks   config.Check
	portable bool
	// subject is what all its findings are about, unless they say more.
	subject diag.Subject
	// release is nil if the bundle cannot be read, or if the run has nothing to compare it with.
	release *upgrade.Release
	// earlier holds those that a catalog says it follows.
	earlier  []*upgrade.Release
	upgrades int
}

// Run returns each bundle's findings, by file and line. progress may be nil.
func (r *Request) Run(ctx context.Context, refs []source.Ref, progress io.Writer) (out []findings.Bundle) {
	r.crds.Outlines = r.Previous != "" || len(refs) > 1 || len(refs[0].Earlier) > 0
	var results []*result
	batch.Run(len(refs), progress,
		func(i int) *result { return r.check(ctx, refs[i]) },
		func(res *result) { results = append(results, res) })
	r.checkUpgrades(results)
	for i, res := range results {
		slices.SortStableFunc(res.found, byPlace)
		found := slices.Clone(refs[i].PassedOver)
		for _, f := range res.found {
			found = append(found, f.About(res.subject))
		}
		found = res.checks.Judged(found)
		out = append(out, findings.Bundle{Path: res.path, Subject: res.subject, Findings: found, Upgrades: res.upgrades})
	}
	return out
}

func byPlace(a, b diag.Problem) int {
	return cmp.Or(
		cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
		cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.What, b.What))
}

func (r *Request) inspect(ctx context.Context, ref source.Ref) (*checker, error) {
	src, err := ref.Inspect(ctx, r.Registry)
	if err != nil {
		return nil, err
	}
	inputs, err := r.Inputs.For(src.Dir)
	if err != nil {
		return nil, err
	}
	c := &checker{Source: src, Request: r, inputs: inputs}
	c.checks = inputs.Check(src.Lock.Settings())
	c.standIns = src.Generated()
	c.moved = olm.MovedLists(src.Current.CSV)
	return c, nil
}

func (r *Request) check(ctx context.Context, ref source.Ref) *result {
	c, err := r.inspect(ctx, ref)
	if err != nil {
		found := findings.Failed(ref.Name, err).Findings
		return &result{path: ref.Name, found: found, checks: r.Inputs.Check(config.Settings{})}
	}
	c.checkFiles()
	res := &result{path: ref.Name, checks: c.checks, portable: c.isPortable(), subject: c.Subject()}
	if r.crds.Outlines {
		res.release = c.release()
		res.earlier, err = r.earlierOf(ctx, ref)
		c.cannotRun(err)
	}
	res.found = c.withObjects(c.found)
	return res
}

// withObjects makes each finding in a manifest's file one about that manifest's object.
func (c *checker) withObjects(found []diag.Problem) (out []diag.Problem) {
	objects := map[string]diag.Object{}
	for _, m := range c.Current.All {
		objects[c.Tree.Path(m.File)] = m.Ref()
	}
	for _, f := range found {
		out = append(out, f.About(diag.Subject{Object: objects[f.Pos.File]}))
	}
	return out
}

func (c *checker) isPortable() bool { return c.checks.IsPortable(c.Portable) }

func (c *checker) checkFiles() {
	c.checkLock()
	c.cannotRun(c.makePlan())
	pinned := cmp.Or(c.settings.Namespace, c.pinnedTo())
	if c.plan != nil {
		c.checkDrift()
	}
	c.addWarnings()
	c.checkStandIns(pinned)
	if c.plan != nil {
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
	c.validate()
}

func (c *checker) cannotRun(err error) {
	c.found.Add(findings.FromError(diag.CannotRun, c.Tree.Name, err)...)
}

func (c *checker) checkLock() {
	if c.Tree.Files[lock.Path] == nil && len(c.standIns) > 0 {
		c.found.Addf(diag.LockMissing, c.standIns[0].Pos(), "restore "+lock.Path+", and commit it with the bundle",
			"the bundle has stand-ins but no lock file, so the next run cannot undo the last")
	}
	c.found.Add(findings.FromError(diag.LockDamaged, c.Tree.Name, c.LockError)...)
}

func (c *checker) isExpanded() bool { return c.Lock != nil || len(c.standIns)+len(c.moved) > 0 }

// usesOlmlabel reports whether the bundle is expanded, or should be.
func (c *checker) usesOlmlabel() bool {
	return c.plan != nil && (c.isExpanded() || c.plan.Declared.HasDeclarations)
}

// lastSettings returns those that the bundle was expanded with.
func (c *checker) lastSettings() config.Settings {
	last := c.Lock.Settings()
	if c.Lock == nil {
		last.Options = c.inferOptions()
	}
	return last
}

func (c *checker) makePlan() error {
	settings, err := c.Resolve(c.inputs, c.lastSettings())
	if err != nil {
		return err
	}
	// The files are judged even without a plan.
	c.settings.OLM = settings.OLM
	c.settings.InstallMode = settings.InstallMode
	c.plan, err = plan.New(c.Snapshot, settings, olm.InstallMode{})
	if err == nil {
		c.settings = settings
	}
	return err
}

// addWarnings leaves out those that matter only once labels are spread, if none are.
func (c *checker) addWarnings() {
	if c.usesOlmlabel() {
		c.found.Add(without(diag.CommentRemoved, c.plan.AllWarnings())...)
		return
	}
	c.found.Add(without(diag.LabelNotSpread, slices.Concat(c.Warnings, c.settings.Warnings))...)
	if c.plan != nil {
		c.found.Add(c.plan.Refusals...)
	} else {
		c.found.Add(c.settings.Target().Refusals(olm.Install{Snapshot: c.Snapshot})...)
	}
}

func without(check *diag.Check, found []diag.Problem) []diag.Problem {
	return slices.DeleteFunc(found, func(p diag.Problem) bool { return p.Check == check })
}
