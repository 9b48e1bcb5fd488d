package install

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "selector-overlap",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds:    "A Deployment's selector also matches another Deployment's pods.",
	Why:      "A webhook Service for that Deployment would send requests to both.",
	Fix:      "In a new deployment, select by a label that only its own pods have.",
	Example: example.Of(example.Insert(example.CSVFile, "deployments:", `      - name: dimmer
        spec:
          selector: {matchLabels: {app: lamp, part: dimmer}}
          template:
            metadata: {labels: {app: lamp, part: dimmer}}
            spec: {containers: [{name: dimmer, image: example.com/dimmer}]}`)),
}, checkOverlaps)

func checkOverlaps(b *history.Bundle, report rule.Report) {
	deployments := olm.Deployments(b.CSV)
	var pods []labels.Set
	for _, d := range deployments {
		pods = append(pods, b.Current.CSV.Strings(field.Labels.Path(field.Pods, d.Position)))
	}
	for _, d := range deployments {
		s, err := metav1.LabelSelectorAsSelector(&d.Selector)
		if err != nil || s.Empty() {
			continue
		}
		i := slices.IndexFunc(deployments, func(other *olm.Deployment) bool {
			return other != d && s.Matches(pods[other.Position])
		})
		if i >= 0 {
			report.Addf(d.SelectorIn(b.Snapshot).Pos,
				"in a new deployment, select by a label that only its own pods have",
				"the selector of Deployment %s also matches the pods of %s, and so would a webhook Service for it",
				d.Name, deployments[i].Name)
		}
	}
}
