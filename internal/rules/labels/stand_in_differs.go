package labels

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "stand-in-differs",
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds: "A stand-in is not what OLM would generate from the CSV, or has an aggregation label that nothing " +
		"declares.",
	Why: "The cluster gets the stand-in's rules, while reviewers read the CSV's.",
	Fix: `Make the change in the CSV or the config file, delete the stand-in, and run "olmlabel expand" again.`,
	Example: example.Of(
		example.Expand(),
		example.Replace("bundle/manifests/olmlabel_*clusterrole.yaml", "nodes", "secrets")),
}, checkStandInDiffers)

func checkStandInDiffers(b *history.Bundle, report rule.Report) {
	unedited := b.Unedited()
	planned := map[manifest.ID]*plan.Object{}
	if b.Plan != nil {
		for _, o := range slices.Backward(b.Plan.Objects) {
			planned[o.ID()] = o
		}
	}
	for m, want := range standIns(b) {
		if want == nil {
			continue
		}
		differences := standin.Differences(m.Doc, want.StandIn.Manifest)
		if isUnedited, isInLock := unedited[m.File]; isInLock && !isUnedited && len(differences) == 0 {
			report.Addf(m.LabelPos(), "declare the labels, "+expandAgain, "the labels of %s were edited by hand", m.ID)
		}
		for _, path := range differences {
			if b.CountsAsStandIn(m) || path[0] != "metadata" { // an author's own manifest may have other metadata
				report.Addf(m.Pos(path...), expandAgain,
					"%s of %s is not what OLM would generate from the CSV", strings.Join(path, "."), m.ID)
			}
		}
		if b.Pinned() == "" && want.StandIn.NeedsNamespace {
			report.Addf(m.Pos("metadata"), expandAgain,
				"%s names no namespace, so OLM would not copy it to the namespaces that the operator watches", m.ID)
		}
		if b.Plan != nil && want.IsRole() {
			checkAggregation(b, m, planned[m.ID], report)
		}
	}
}

// checkAggregation catches the one sort of label that grants rights.
func checkAggregation(b *history.Bundle, m *manifest.Manifest, planned *plan.Object, report rule.Report) {
	labels := m.Labels()
	declared := map[string]string{}
	if planned != nil {
		declared = planned.Labels().Wanted()
	}
	for _, k := range slices.Sorted(maps.Keys(labels)) {
		if v, ok := declared[k]; b.Current.MayAggregate(k) && (!ok || v != labels[k]) {
			report.Addf(m.LabelPos(k),
				expandAgain+", or declare the label on its clusterPermissions entry",
				"%s would hand its rules to other roles through %s, which nothing declares", m.ID, k)
		}
	}
}
