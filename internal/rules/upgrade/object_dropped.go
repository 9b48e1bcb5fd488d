package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "object-dropped",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds:    "Another object of the earlier release is no longer shipped.",
	OnV0:     "The upgrade deletes it, but accounts, RBAC and cluster-scoped kinds stay.",
	OnV1:     "The upgrade deletes it.",
	Fix:      "None is needed if that is meant.",
	Example: example.Of(
		example.Write("old/manifests/extra.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: lamp}}")),
}, checkObjectDropped)

func checkObjectDropped(s *history.Step, report rule.Report) {
	for _, was := range dropped(s) {
		if was.ID.Kind == manifest.CRDKind {
			continue
		}
		change := report.At(s.Now.NamePos(), "none is needed if that is meant; otherwise ship it again",
			"%s is no longer shipped, as it was in %s", was.ID, s.From.Name())
		report.Add(judged(change.About(about(was.Ref)).Quietly(), verdictOnDropping(s, was))...)
	}
}
