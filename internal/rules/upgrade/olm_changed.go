package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "olm-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds:    "The bundle has stand-ins for another OLM than the earlier release.",
	Why:      "The stand-ins are wrong for everyone who upgrades.",
	Fix:      "Expand the bundle for the same OLM, or publish it as another package.",
	Example:  example.Of(example.Expand(), example.Run("expand --olm v1 --namespace lamp --label team=a old")),
}, checkOLMChanged)

func checkOLMChanged(s *history.Step, report rule.Report) {
	was := s.Was.MadeFor
	now := s.Now.MadeFor
	if was != nil && now != nil && was != now {
		report.Addf(s.Now.NamePos(), "expand it for the same OLM, or publish it as another package",
			"%s is for OLM %s only, and this release for %s only. Its stand-ins would be wrong for everyone who upgrades",
			s.From.Name(), was.Traits().Name, now.Traits().Name)
	}
}
