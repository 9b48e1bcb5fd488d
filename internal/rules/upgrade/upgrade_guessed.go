package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForMember(rule.Doc{
	Name:     "upgrade-guessed",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds:    "Nothing says which release the bundle follows, so it was compared with the next lower version.",
	Why:      "The findings of a guessed step are only notes.",
	Fix:      "Set spec.replaces, or pass --previous.",
	Example:  example.Of(example.CSV("  replaces: lamp.v1.0.0\n", "")).Then("check old bundle"),
}, checkUpgradeGuessed)

func checkUpgradeGuessed(m rule.Member, report rule.Report) {
	from := guessedStart(m.Package, m.Release)
	if from == nil {
		return
	}
	f := report.At(m.Claim.Place(),
		"the step's findings are only notes until you pass --previous, or spec.replaces names a release that is here",
		"no edge leads to the CSV, so it was compared with the next lower version, %s", from.Name())
	if guessedStart(m.Package, from) != nil { // the package keeps its edges elsewhere
		f = f.Quietly()
	}
	report.Add(f.About(finding.Subject{Earlier: from.Name()}))
}

func guessedStart(p *history.Package, r *history.Release) *history.Release {
	if steps := p.StepsInto(r); len(steps) > 0 && steps[0].IsGuessed {
		return steps[0].From
	}
	return nil
}
