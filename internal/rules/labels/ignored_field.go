package labels

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.Bundles.Add(label.IgnoredField, func(b *history.Bundle, report rule.Report) {
	file := b.Current.CSV
	for i, d := range b.CSV.Deployments {
		path := slices.Concat(field.Deployments, []string{strconv.Itoa(i), "labels"})
		delivered := sets.KeySet(file.Strings(field.Labels.Path(field.Deployment, i)))
		if !delivered.IsSuperset(sets.KeySet(file.Strings(path))) {
			report.Addf(file.Pos(path...), `rename it to label, or run "olmlabel expand"`,
				`OLM ignores "labels" here, so Deployment %s does not get them`, d.Name)
		}
	}
})
