package labels

import (
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// A label that the author wrote is a note. It fails no install and no upgrade, and olmlabel did not bring it in.
var _ = rule.Bundles.Add(plan.InstanceOnCRD, func(b *history.Bundle, report rule.Report) {
	const skip = "expand with --skip-kind CustomResourceDefinition"
	for _, m := range b.Current.All {
		if _, has := m.Labels()[label.Instance]; !has || m.ID.Kind != manifest.CRDKind || manifest.IsStandIn(m.File) {
			continue
		}
		f := report.At(m.LabelPos(label.Instance), skip,
			"Argo CD may take a CRD with %s for part of an application of that name, and prune it with all its objects",
			label.Instance)
		if _, isAuthors := b.Original.Find(m.ID).Labels()[label.Instance]; isAuthors {
			f.Fix = "delete this line. If you also declare the label for all objects, " + skip
			f = f.AsNote()
		}
		report.Add(f)
	}
})
