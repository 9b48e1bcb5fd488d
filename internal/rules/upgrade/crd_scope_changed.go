package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "crd-scope-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds:    "A CRD's scope differs from the earlier release's.",
	OnV0:     "The InstallPlan fails.",
	OnV1:     "OLM refuses the upgrade.",
	Fix:      "Restore the scope, and add a CRD of another name for the new one.",
	Example:  example.Of(example.CRD("scope: Namespaced", "scope: Cluster")),
}, checkCRDScopeChanged)

func checkCRDScopeChanged(s *history.Step, report rule.Report) {
	for was, now := range changedCRDs(s) {
		if was.Scope != now.CRD.Scope {
			change := report.At(now.Pos, "restore the scope, and add a CRD of another name for the new one",
				"the spec.scope of the CRD %s was %s in %s, and is %s", now.ID.Name, was.Scope, s.From.Name(), now.CRD.Scope)
			report.Add(judged(change.About(about(now.Ref)), verdictOn(s, olm.ScopeChanged))...)
		}
	}
}
