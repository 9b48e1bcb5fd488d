package labels

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "beyond-reach",
	Family:   finding.OfLabels,
	Severity: finding.Note,
	Finds:    "Objects that this bundle cannot label, given its route and its skips, lack a required key.",
	Why:      "Those objects would be on the cluster without that key.",
	Fix:      `Let the cluster's admin apply the output of "olmlabel policy".`,
	Example:  example.Of(example.Expand(), example.Pass("--require team")),
}, checkBeyondReach)

func checkBeyondReach(b *history.Bundle, report rule.Report) {
	for _, key := range requiredKeys(b) {
		var beyond, fixes []string
		for _, lack := range required(b).lacks {
			if lack.key != key || lack.whyNot == "" {
				continue
			}
			beyond = append(beyond, lack.ID().String()+": "+lack.whyNot)
			if fix := howToReach(required(b).plan, lack.Object, key); !slices.Contains(fixes, fix) {
				fixes = append(fixes, fix)
			}
		}
		if len(beyond) > 0 {
			report.Add(report.At(b.NamePos(), strings.Join(fixes, "; "),
				"%s cannot get %s from this bundle", finding.Count(len(beyond), "object"), key).WithDetail(beyond...).In(key))
		}
	}
}

// howToReach names a policy only where one would add the key.
func howToReach(p *plan.Plan, o *plan.Object, key string) string {
	value, wanted := o.Labels().Wanted()[key]
	switch {
	case o.SkippedBy != "":
		return "to label the skipped objects, remove the skip"
	case slices.Contains(o.Labels().Conflicts, key):
		return "where a selector is in the way, use another key"
	case !wanted:
		return `to label them too, declare the label for all objects, and apply the output of "olmlabel policy"`
	case p.GoesStale(o, field.Labels, key, value):
		return "even a policy leaves a version off the objects that do not say which version they are of"
	}
	return `to label them too, apply the output of "olmlabel policy"`
}
