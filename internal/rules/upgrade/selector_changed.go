package upgrade

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "selector-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds:    "A Deployment's selector differs from the earlier release's. Kubernetes lets no selector change.",
	OnV0:     "The CSV goes back and forth between InstallReady and Failed.",
	OnV1:     "The upgrade fails, and the ClusterExtension keeps retrying.",
	Fix:      "Restore the selector, or rename the deployment so that OLM replaces it.",
	Example: example.Of(
		example.CSV("labels: {app: lamp}", "labels: {app: lamp, tier: control}"),
		example.CSV("matchLabels: {app: lamp}", "matchLabels: {app: lamp, tier: control}")),
}, checkSelectorChanged)

func checkSelectorChanged(s *history.Step, report rule.Report) {
	for _, name := range slices.Sorted(maps.Keys(s.Now.Selectors)) {
		now := s.Now.Selectors[name]
		was, existed := s.Was.Selectors[name]
		if !existed || equality.Semantic.DeepEqual(was.LabelSelector, now.LabelSelector) {
			continue
		}
		change := report.At(now.Pos, "restore the selector, or rename the deployment so that OLM replaces it",
			"the selector of Deployment %s was %s in %s and is %s now; a selector is immutable, so the upgrade would fail",
			name, metav1.FormatLabelSelector(&was.LabelSelector), s.From.Name(), metav1.FormatLabelSelector(&now.LabelSelector))
		deployment := finding.Object{APIVersion: "apps/v1", Kind: "Deployment", Name: name}
		// A selector that changes once more is a new fault.
		change = change.About(about(deployment)).OfEach([]string{metav1.FormatLabelSelector(&now.LabelSelector)})
		report.Add(judged(change, verdictOn(s, olm.SelectorChanged))...)
	}
}
