package diff

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// Request holds what is the same for every pair of a run.
type Request struct {
	Registry *image.Client
	Inputs   config.Inputs
	// Portable says whether the bundle is for a public catalog. If it is nil, the config file says.
	Portable *bool
	// Faults gives a Diff its Faults. It may be nil.
	Faults func(was, now *inspect.Bundle, crds *crd.Cache) []finding.Problem
}

// Compare loads two bundles, and returns what the new one changes.
func (r *Request) Compare(ctx context.Context, oldRef, newRef source.Ref) (*Diff, error) {
	was, oldErr := inspect.Open(ctx, oldRef, r.Registry, r.Inputs)
	now, err := inspect.Open(ctx, newRef, r.Registry, r.Inputs)
	if err := errors.Join(inspect.AsEarlier(oldErr), err); err != nil {
		return nil, err
	}
	if was.Release.Package != now.Release.Package {
		return nil, finding.Errorf(finding.Pos{File: "OLD"}, "give an earlier release of the same operator",
			"%s is of the package %q, and %s of %q", oldRef.Name, was.Release.Package, newRef.Name, now.Release.Package)
	}
	if err := now.MakePlan(); err != nil {
		return nil, err
	}
	if err := planEarlier(was, now); err != nil {
		return nil, inspect.AsEarlier(err)
	}
	crds := &crd.Cache{Outlines: true}
	d := compare(sideOf(was, crds), sideOf(now, crds))

	step := upgrade.Upgrade{From: d.Old.Release, To: d.New.Release, Target: now.Plan.Target}
	step.Portable = now.Checks.IsPortable(r.Portable)
	var problems []finding.Problem
	for _, p := range slices.Concat(step.Backwards(), step.Judge()) {
		problems = append(problems, p.About(now.Subject()))
	}
	d.Breaks = slices.ContainsFunc(now.Checks.Enabled(problems), func(p finding.Problem) bool {
		return p.Level() != finding.Note
	})
	d.Problems = now.Checks.Judged(problems)
	if r.Faults != nil {
		d.Faults = r.Faults(was, now, crds)
	}
	return d, nil
}

// sideOf takes a bundle that is not expanded as its settings will make it.
func sideOf(b *inspect.Bundle, crds *crd.Cache) Side {
	side := Side{Release: b.ForUpgrades(crds), Plan: b.Plan, Path: b.Tree.Name, bundle: b,
		version: versionPattern(b.CSV.Version)}
	if !b.IsExpanded() && b.UsesOlmlabel() && b.Settings.HasRoute() {
		side.PinnedTo = b.Plan.PinnedTo
	}
	return side
}

// planEarlier takes an expanded release as it was shipped. A plain one gets the next release's inputs, as far as they
// fit it.
func planEarlier(was, next *inspect.Bundle) (err error) {
	settings := was.LastSettings()
	if !was.IsExpanded() {
		open := config.Settings{Options: config.Options{OLM: next.Settings.OLM}, Profile: next.Settings.Profile}
		settings, err = was.Resolve(next.Given, open)
		if err != nil {
			return err
		}
	}
	if was.Shape().MadeFor == nil { // the cluster that upgrades has one OLM
		settings.OLM = next.Settings.OLM
		settings.InstallMode = cmp.Or(settings.InstallMode, next.Settings.InstallMode)
	}
	settings.Lenient = true
	was.Settings = settings
	was.Plan, err = plan.New(was.Snapshot, settings, olm.InstallMode{})
	return err
}
