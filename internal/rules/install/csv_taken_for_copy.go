package install

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "csv-taken-for-copy",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds: "The CSV has the label olm.copiedFrom. It is a warning for the annotation olm.operatorNamespace, " +
		"which lets it install in one namespace.",
	OnV0:    "OLM takes it for the copy of another CSV, and never installs it.",
	OnV1:    "It does not arise.",
	Fix:     "Delete the label or the annotation.",
	Example: example.Of(example.Metadata("annotations: {olm.operatorNamespace: my-test}")),
}, checkCSVTakenForCopy)

func checkCSVTakenForCopy(b *history.Bundle, report rule.Report) {
	if !onV0(b) {
		return
	}
	const fix = "delete this line, which OLM wrote on the cluster that the CSV was saved from"
	csv := b.Current.CSV
	if _, isCopy := csv.Labels()[v1alpha1.CopiedLabelKey]; isCopy {
		report.Addf(csv.LabelPos(v1alpha1.CopiedLabelKey), fix,
			"with the label %s, OLM v0 takes the CSV for a copy, and deletes it", v1alpha1.CopiedLabelKey)
	}
	at := []string{"metadata", "annotations", v1alpha1.OperatorGroupNamespaceAnnotationKey}
	if home := csv.Text(at...); yamledit.Get(csv.Doc.Root, at...) != nil && (home == "" || home != b.Pinned()) {
		report.Add(report.At(csv.Pos(at...), fix,
			"with the annotation %s, OLM v0 takes the CSV for a copy in every namespace but %q, and never installs it",
			at[2], home).As(finding.Warning))
	}
}
