package check

import (
	"context"
	"errors"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// release returns what is kept of the bundle to judge its upgrades.
func (c *checker) release() *upgrade.Release {
	shape := upgrade.Shape{Target: c.settings.Target(), PinnedTo: c.pinnedTo()}
	if len(c.moved) > 0 || slices.ContainsFunc(c.Current.All, c.countsAsStandIn) {
		shape.MadeFor = c.madeFor()
	}
	return upgrade.NewRelease(c.Snapshot, shape, &c.crds)
}

// open returns the one bundle that an argument names. what is the argument, in messages.
func (r *Request) open(ctx context.Context, what, arg string) (*checker, error) {
	refs := source.Find([]string{arg})
	if len(refs) > 1 {
		return nil, diag.Errorf(diag.Pos{File: what}, "name one of them", "%s holds %d bundles", arg, len(refs))
	}
	return r.inspect(ctx, refs[0])
}

// asEarlier says what a bundle that cannot be read was needed for.
func asEarlier(err error) error {
	diag.Each(err, func(p *diag.Problem) { p.What = "cannot read the earlier release: " + p.What })
	return err
}

// earlierOf reads the releases that a catalog says a bundle follows.
func (r *Request) earlierOf(ctx context.Context, ref source.Ref) (out []*upgrade.Release, err error) {
	for _, earlier := range ref.Earlier {
		c, err := r.inspect(ctx, earlier)
		if err != nil {
			return nil, asEarlier(err)
		}
		out = append(out, c.release())
	}
	return out, nil
}

func otherPackage(was, now *upgrade.Release, wasPath, nowPath string) error {
	if was.Package == now.Package {
		return nil
	}
	return diag.Errorf(diag.Pos{File: "--previous"}, "give an earlier release of the same operator",
		"%s is of the package %q, and %s of %q", wasPath, was.Package, nowPath, now.Package)
}

// checkUpgrades compares each bundle with the releases that it follows.
func (r *Request) checkUpgrades(results []*result) {
	var releases []*upgrade.Release
	for _, res := range results {
		if res.release != nil {
			releases = append(append(releases, res.release), res.earlier...)
		}
	}
	histories := upgrade.HistoriesOf(releases)
	batch.Run(len(results), nil, func(i int) *result {
		if results[i].release != nil {
			r.checkUpgradesTo(results[i], histories)
		}
		return results[i]
	}, func(*result) {})
}

func (r *Request) checkUpgradesTo(res *result, histories upgrade.Histories) {
	given := res.earlier
	if r.previous != nil {
		if err := otherPackage(r.previous, res.release, r.Previous, res.path); err != nil {
			res.found.Add(findings.FromError(diag.CannotRun, res.path, err)...)
			return
		}
		given = append(given, r.previous)
		step := upgrade.Upgrade{From: r.previous, To: res.release}
		res.found = slices.Concat(res.found, step.Backwards(), step.Unnamed())
	}
	upgrades := histories.Upgrades(res.release, given...)
	res.upgrades = len(upgrades)
	res.found = append(res.found, upgrade.Problems(upgrades, res.portable)...)
}

// Compare returns what the release in one bundle changes since that in another.
func (r *Request) Compare(ctx context.Context, oldArg, newArg string) (*upgrade.Diff, error) {
	r.crds.Outlines = true
	was, oldErr := r.open(ctx, "OLD", oldArg)
	now, err := r.open(ctx, "NEW", newArg)
	if err := errors.Join(asEarlier(oldErr), err); err != nil {
		return nil, err
	}
	if err := now.makePlan(); err != nil {
		return nil, err
	}
	if err := was.makeEarlierPlan(now); err != nil {
		return nil, asEarlier(err)
	}
	before := was.side()
	after := now.side()
	if err := otherPackage(before.Release, after.Release, oldArg, newArg); err != nil {
		diag.Each(err, func(p *diag.Problem) { p.Pos.File = "OLD" })
		return nil, err
	}

	diff := upgrade.Compare(before, after)
	step := upgrade.Upgrade{From: before.Release, To: after.Release}
	problems := append(step.Backwards(), upgrade.Problems([]upgrade.Upgrade{step}, now.isPortable())...)
	for i, p := range problems {
		problems[i] = p.About(now.Subject())
	}
	diff.Breaks = slices.ContainsFunc(now.checks.Enabled(problems), func(p diag.Problem) bool {
		return p.Level() != diag.Note
	})
	diff.Problems = now.checks.Judged(problems)
	return diff, nil
}

// side takes a bundle that is not expanded as its settings will make it.
func (c *checker) side() upgrade.Side {
	side := upgrade.Side{Release: c.release(), Plan: c.plan}
	if !c.isExpanded() && c.usesOlmlabel() && c.settings.HasRoute() {
		side.PinnedTo = c.plan.PinnedTo
	}
	return side
}

// makeEarlierPlan takes an expanded release as it was shipped. A plain one gets the next release's inputs, as
// far as they fit it.
func (c *checker) makeEarlierPlan(next *checker) (err error) {
	settings := c.lastSettings()
	if !c.isExpanded() {
		open := config.Settings{Options: config.Options{OLM: next.settings.OLM}, Profile: next.settings.Profile}
		settings, err = c.Resolve(next.inputs, open)
		if err != nil {
			return err
		}
	}
	settings.Lenient = true
	c.settings = settings
	c.plan, err = plan.New(c.Snapshot, settings, olm.InstallMode{})
	return err
}
