package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "namespace-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds:    "The bundle is pinned to another namespace than the earlier release. A first pin is a warning.",
	OnV0: "Accounts in the other namespace get the operator's rights. The new CSV stays Pending, unless it has " +
		"only clusterPermissions.",
	OnV1: "The upgrade succeeds, and the operator loses its rights to accounts in the other namespace.",
	Fix:  "Expand the bundle for the same namespace.",
	Example: example.Of(
		example.Run("expand --namespace light --label team=a old"),
		example.Expand()),
}, checkNamespaceChanged)

func checkNamespaceChanged(s *history.Step, report rule.Report) {
	was := s.Was.PinnedTo
	now := s.Now.PinnedTo
	if now == "" || now == was {
		return
	}
	verdict := verdictOn(s, olm.Moved)
	change := report.At(s.Now.NamePos(), "expand it with --namespace "+was,
		"%s is for the namespace %q, and this release for %q", s.From.Name(), was, now)
	if was == "" {
		verdict = olm.Verdict{Outcome: olm.Depends, Sees: verdict.Sees + " wherever it is installed elsewhere"}
		change = report.At(s.Now.NamePos(),
			"if nobody installed elsewhere, list this under check.accept; otherwise expand it with --edit-only",
			"%s installs in any namespace, and this release only in %q", s.From.Name(), now)
	}
	report.Add(judged(change.OfEach([]string{now}), verdict)...)
}
