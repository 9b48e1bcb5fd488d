// Package inspect reads a bundle as it is shipped, and works out what it was made with. It changes nothing.
package inspect

import (
	"context"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// Bundle is a bundle as it is shipped, with the settings and the plan that it is judged by.
type Bundle struct {
	*source.Source
	// Given holds the flags and the config file that govern the bundle.
	Given  config.Inputs
	Checks config.Check

	// StandIns are the files with a stand-in's name.
	StandIns []*manifest.Manifest
	// Moved are the lists that the CSV hides from OLM.
	Moved []olm.List
	// Settings are what the bundle should be expanded with. Plan is nil until MakePlan has worked that out.
	Settings config.Settings
	Plan     *plan.Plan
}

// Open reads a bundle.
func Open(ctx context.Context, ref source.Ref, client *image.Client, in config.Inputs) (*Bundle, error) {
	src, err := ref.Inspect(ctx, client)
	if err != nil {
		return nil, err
	}
	given, err := in.For(src.Dir)
	if err != nil {
		return nil, err
	}
	return &Bundle{
		Source:   src,
		Given:    given,
		Checks:   given.Check(src.Lock.Settings()),
		StandIns: src.Generated(),
		Moved:    olm.MovedLists(src.Current.CSV),
	}, nil
}

// AsEarlier says in an error that the bundle was needed as the start of an upgrade.
func AsEarlier(err error) error {
	finding.Each(err, func(p *finding.Problem) { p.What = "cannot read the earlier release: " + p.What })
	return err
}

// Shape returns the OLM and the namespace that the bundle's files were expanded for.
func (b *Bundle) Shape() upgrade.Shape {
	shape := upgrade.Shape{PinnedTo: b.PinnedTo()}
	if len(b.Moved) > 0 || slices.ContainsFunc(b.Current.All, b.CountsAsStandIn) {
		shape.MadeFor = b.madeFor()
	}
	return shape
}

// ForUpgrades returns what is kept of the bundle to judge its upgrades. The cache must make outlines.
func (b *Bundle) ForUpgrades(crds *crd.Cache) *upgrade.Release {
	return upgrade.NewRelease(plan.OnEveryOLM(b.Snapshot), b.Shape(), crds)
}

// IsExpanded reports whether the bundle has a lock file, a stand-in or a moved list.
func (b *Bundle) IsExpanded() bool { return b.Lock != nil || len(b.StandIns)+len(b.Moved) > 0 }

// UsesOlmlabel reports whether the bundle is expanded, or should be.
func (b *Bundle) UsesOlmlabel() bool {
	return b.Plan != nil && (b.IsExpanded() || b.Plan.Declared.HasDeclarations)
}

// LastSettings returns the settings that the bundle was expanded with.
func (b *Bundle) LastSettings() config.Settings {
	last := b.Lock.Settings()
	if b.Lock == nil {
		last.Options = b.inferOptions()
	}
	return last
}

// MakePlan resolves the settings, and makes the plan.
func (b *Bundle) MakePlan() error {
	settings, err := b.Resolve(b.Given, b.LastSettings())
	if err != nil {
		return err
	}
	// The files are judged even without a plan.
	b.Settings.OLM = settings.OLM
	b.Settings.InstallMode = settings.InstallMode
	b.Plan, err = plan.New(b.Snapshot, settings, olm.InstallMode{})
	if err == nil {
		b.Settings = settings
	}
	return err
}
