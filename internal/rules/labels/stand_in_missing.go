package labels

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "stand-in-missing",
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds:    "An expanded bundle lacks a stand-in.",
	OnV0:     "OLM generates the object without your labels.",
	OnV1:     "The permissions have left the CSV, so nothing creates the object.",
	Fix:      `Run "olmlabel expand" again.`,
	Example:  example.Of(example.Expand(), example.Delete("bundle/manifests/olmlabel_*clusterrole.yaml")),
}, checkStandInMissing)

func checkStandInMissing(b *history.Bundle, report rule.Report) {
	if len(outdated(b)) > 0 {
		return
	}
	for id, o := range generated(b) {
		if o.StandIn.Replaces(b.Moved) && b.Current.Find(id) == nil {
			report.Addf(o.Pos(b.Snapshot), `run "olmlabel expand" again`,
				"%s has no stand-in, and the CSV's permissions are moved, so nothing would create it", id)
		}
	}
	if b.Plan == nil || !b.IsExpanded() {
		return
	}
	for _, o := range b.Plan.Objects {
		if o.Delivery == plan.ByStandIn && !o.StandIn.Replaces(b.Moved) && b.Current.Find(o.ID()) == nil {
			report.Addf(o.Pos(b.Snapshot), `run "olmlabel expand" again`,
				"%s has no stand-in, so OLM would create it without your labels", o.ID())
		}
	}
}
