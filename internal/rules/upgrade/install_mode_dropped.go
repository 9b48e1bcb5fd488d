package upgrade

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForAnyStep(rule.Doc{
	Name:     "install-mode-dropped",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds:    "An install mode of the earlier release is no longer supported. Dropping all is an error.",
	OnV0:     "The new CSV fails for everyone who installed in that mode.",
	OnV1:     "OLM refuses the upgrade for everyone who installed in that mode.",
	Fix:      "Keep supporting the mode, or tell those users to install anew.",
	Example:  example.Of(example.CSV("OwnNamespace, supported: true", "OwnNamespace, supported: false")),
}, checkInstallModeDropped)

func checkInstallModeDropped(s *history.Step, report rule.Report) {
	var dropped []string
	var verdict olm.Verdict
	someoneCanUpgrade := false
	for _, mode := range s.Was.Modes {
		ifDropped := s.Target.Upgrade(olm.Step{Change: olm.ModeDropped, Mode: mode})
		if ifDropped.Outcome == olm.Succeeds { // this OLM has no such mode
			continue
		}
		if slices.Contains(s.Now.Modes, mode) {
			someoneCanUpgrade = true
			continue
		}
		dropped = append(dropped, string(mode))
		verdict = ifDropped
	}
	if len(dropped) == 0 {
		return
	}
	if !someoneCanUpgrade {
		verdict.Outcome = olm.Fails
	}
	change := report.At(s.Now.ModesPos(), "keep supporting it, or tell those users to install anew",
		"spec.installModes no longer supports %s, as %s did", strings.Join(dropped, ", "), s.From.Name())
	report.Add(judged(change.OfEach(dropped), verdict)...)
}
