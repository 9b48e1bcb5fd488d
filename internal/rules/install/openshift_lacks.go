package install

import (
	"fmt"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "openshift-lacks",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds: "The bundle needs what the OLM of an OpenShift version in its range lacks: a NetworkPolicy, or " +
		"webhooks on OLM v1. It is a note unless no version in the range has webhooks.",
	Why:     "The install fails on those versions.",
	Fix:     "Start the range at the version that has it.",
	Example: example.Of(example.Annotation("com.redhat.openshift.versions: v4.18-v4.19")).Then("check --olm v1 bundle"),
}, checkOpenShiftLacks)

func checkOpenShiftLacks(b *history.Bundle, report rule.Report) {
	offered, isStated := offeredOn(b)
	if !isStated && !b.Checks.IsPortable() { // nothing says that it is for OpenShift
		return
	}
	offered.Oldest = max(offered.Oldest, openshift.Oldest)
	startAt := func(f openshift.Feature) string { return fmt.Sprintf("start %s at v4.%d", openshift.Key, f) }

	for _, m := range b.Current.All {
		if lacking := offered.Lacking(openshift.NetworkPolicies); m.ID.Kind == "NetworkPolicy" && !lacking.IsEmpty() {
			report.Add(report.At(m.Pos("kind"), "let the operator create it, or "+startAt(openshift.NetworkPolicies),
				"the bundle is offered on %s, whose OLM installs a NetworkPolicy only in late patch releases, if at all",
				lacking).AsNote())
		}
	}
	lacking := offered.Having(openshift.OLMv1).Lacking(openshift.WebhooksOnV1)
	if !b.Settings.Target().Marks().KeepsCSV && len(b.CSV.Webhooks) > 0 && !lacking.IsEmpty() {
		f := report.At(b.Current.CSV.Pos("spec", "webhookdefinitions"),
			"use OLM v0 there, or "+startAt(openshift.WebhooksOnV1),
			"the bundle is offered on %s, whose OLM v1 refuses every bundle with a webhook", lacking)
		if !offered.Having(openshift.WebhooksOnV1).IsEmpty() {
			f = f.AsNote()
		}
		report.Add(f)
	}
}
