package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// checkPlan makes the plan. What the OLM refuses is an error of the bundle, and no reason why the check cannot run.
func (c *checker) checkPlan() {
	err := c.MakePlan()
	var refusals, others []error
	finding.Each(err, func(p *finding.Problem) {
		if p.Kind == finding.CannotInstall && c.Settings.Target().Traits().RefusesMany {
			refusals = append(refusals, p)
		} else {
			others = append(others, p)
		}
	})
	if len(refusals) == 0 {
		c.cannotRun(err)
		return
	}
	c.cannotRun(errors.Join(others...))
	if c.Settings.InstallMode != "" {
		c.found.Add(finding.FromError(kube.NotInstallable, c.Tree.Name, errors.Join(refusals...))...)
		return
	}
	// The user chose no install mode, so any that works will do for the verdict.
	bare := plan.BareFor(c.Settings.Target(), c.Snapshot)
	c.found.Add(finding.FromError(kube.NotInstallable, c.Tree.Name, bare.Refused)...)
	for _, f := range bare.Target.Refusals(bare.Install) {
		if f.Check == olm.V1Gate {
			c.found.Add(olm.V1Gate.At(f.Pos, "support AllNamespaces; or have the gate switched on, and pass --install-mode "+
				string(bare.Modes[0]), "%s", f.What))
		}
	}
}

// blocking lists the checks whose errors keep an OLM from installing a bundle.
var blocking = []*finding.Check{
	kube.NotInstallable, olm.V1Dependency, finding.SelectorMismatch, manifest.LabelNotText, finding.APIRemoved,
}

// verdictOf says whether the OLM installs a bundle. It returns nil for an OLM that takes nearly all, and for a bundle
// that could not be judged. A disabled or accepted check does not change what the OLM does.
func verdictOf(res *result) *finding.Verdict {
	has := func(check *finding.Check) bool {
		return slices.ContainsFunc(res.found, func(f finding.Problem) bool { return f.Check == check })
	}
	if res.target == nil || !res.target.Traits().RefusesMany || has(finding.CannotRun) {
		return nil
	}
	v := &finding.Verdict{OLM: res.target.Traits().Name, Installs: finding.Yes}
	for _, f := range res.found {
		switch {
		case slices.Contains(blocking, f.Check) && f.Level() == finding.Error:
			return &finding.Verdict{OLM: v.OLM, Installs: finding.No, Why: f.What}
		case f.Check == olm.V1Gate:
			v.Installs = finding.WithGate
			v.Why, _, _ = strings.Cut(f.What, ", which is off")
		}
	}
	return v
}
