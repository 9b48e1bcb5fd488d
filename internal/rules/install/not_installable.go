package install

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.Bundles.Add(kube.NotInstallable, func(b *history.Bundle, report rule.Report) {
	report.Add(planFaults(b)...)
	for _, doc := range b.Metadata {
		isFor := func(key string) bool { return yamledit.Get(doc.Root, key) != nil }
		line := doc.EmptyFirst()
		if line > 0 && slices.ContainsFunc([]string{"annotations", "dependencies", "properties"}, isFor) {
			report.Addf(finding.Pos{File: doc.Pos(nil).File, Line: line}, manifest.RemoveEmptyFirst,
				`what is above this "---" counts as an empty document, so opm never sees the rest`)
		}
	}
})

// planFaults says why there is no plan. What the OLM refuses is an error of the bundle, and no reason why the check
// cannot run.
var planFaults = rule.Fact(func(b *history.Bundle) (found []finding.Problem) {
	target := b.Settings.Target()
	var refusals []finding.Problem
	for _, f := range finding.FromError(finding.CannotRun, b.Tree.Name, b.PlanErr) {
		if f.Kind == finding.CannotInstall && target.Traits().RefusesMany {
			f.Check = kube.NotInstallable
			refusals = append(refusals, f)
		} else {
			found = append(found, f)
		}
	}
	if len(refusals) == 0 || b.Settings.InstallMode != "" {
		return append(found, refusals...)
	}
	// The user chose no install mode, so any that works will do for the verdict.
	bare := plan.BareFor(target, b.Snapshot)
	found = append(found, finding.FromError(kube.NotInstallable, b.Tree.Name, bare.Refused)...)
	for _, f := range target.Refusals(bare.Install) {
		if f.Check == olm.V1Gate {
			fix := "support AllNamespaces; or have the gate switched on, and pass --install-mode " + string(bare.Modes[0])
			found = append(found, olm.V1Gate.At(f.Pos, fix, "%s", f.What))
		}
	}
	return found
})

// A catalog's bundles are not checked one by one, so the step tells of a release that the OLM refuses.
var _ = rule.Steps.Add(kube.NotInstallable, func(s *history.Step, report rule.Report) {
	isOfCatalog := s.IsTaken() && s.HasFiles() && s.Target.Traits().RefusesMany
	if isOfCatalog && s.Was.InstallsOn(s.Target) && !s.Now.InstallsOn(s.Target) {
		report.Addf(s.Now.NamePos(), `run "olmlabel check" on that bundle to see why`,
			"OLM %s installs %s, and refuses %s", s.Target.Traits().Name, s.From.Name(), s.To.Name())
	}
})
