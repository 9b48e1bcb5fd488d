package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

// checkPlan makes the plan. What the OLM refuses is an error of the bundle, and no reason why the check cannot run.
func (c *checker) checkPlan() {
	err := c.MakePlan()
	var refusals, others []error
	diag.Each(err, func(p *diag.Problem) {
		if p.Kind == diag.CannotInstall && c.Settings.Target().Traits().RefusesMany {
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
		c.found.Add(findings.FromError(diag.NotInstallable, c.Tree.Name, errors.Join(refusals...))...)
		return
	}
	// The user chose no install mode, so any that works will do for the verdict.
	bare := plan.BareFor(c.Settings.Target(), c.Snapshot)
	c.found.Add(findings.FromError(diag.NotInstallable, c.Tree.Name, bare.Refused)...)
	for _, f := range bare.Target.Refusals(bare.Install) {
		if f.Check == diag.V1Gate {
			c.found.Add(diag.V1Gate.At(f.Pos, "support AllNamespaces; or have the gate switched on, and pass --install-mode "+
				string(bare.Modes[0]), "%s", f.What))
		}
	}
}

// blocking lists the checks whose errors keep an OLM from installing a bundle.
var blocking = []*diag.Check{
	diag.NotInstallable, diag.V1Dependency, diag.SelectorMismatch, diag.LabelNotText, diag.APIRemoved,
}

// verdictOf says whether the OLM installs a bundle. It returns nil for an OLM that takes nearly all, and for a bundle
// that could not be judged. A disabled or accepted check does not change what the OLM does.
func verdictOf(res *result) *findings.Verdict {
	has := func(check *diag.Check) bool {
		return slices.ContainsFunc(res.found, func(f diag.Problem) bool { return f.Check == check })
	}
	if res.target == nil || !res.target.Traits().RefusesMany || has(diag.CannotRun) {
		return nil
	}
	v := &findings.Verdict{OLM: res.target.Traits().Name, Installs: findings.Yes}
	for _, f := range res.found {
		switch {
		case slices.Contains(blocking, f.Check) && f.Level() == diag.Error:
			return &findings.Verdict{OLM: v.OLM, Installs: findings.No, Why: f.What}
		case f.Check == diag.V1Gate:
			v.Installs = findings.WithGate
			v.Why, _, _ = strings.Cut(f.What, ", which is off")
		}
	}
	return v
}
