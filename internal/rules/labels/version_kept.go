package labels

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "version-kept",
	Family:   finding.OfLabels,
	Severity: finding.Note,
	Finds:    "An object keeps a version label of its own, in place of the declared one.",
	Why:      "The label will not follow the CSV's version.",
	Fix:      "Delete the label from the file, or list its key under overwrite.",
	Example: example.Of(
		example.Config("editOnly: true\nlabels: {version: '{{.Version}}'}"),
		example.CRD("metadata:", "metadata:\n  labels: {version: 0.9.0}")),
}, checkVersionKept)

func checkVersionKept(b *history.Bundle, report rule.Report) {
	if b.Plan == nil || b.CSV.Version == "" {
		return
	}
	for _, o := range b.Plan.Objects {
		for k, lost := range o.Labels().Overridden {
			kept := o.Labels().Values[k]
			if strings.Contains(lost, b.CSV.Version) && !o.Labels().Declares(k) && history.VersionLike.MatchString(kept) {
				report.Add(report.At(o.Pos(b.Snapshot), "if it should follow the CSV's version, delete it from the file",
					"%s keeps its own %s=%s, in place of %s", o.ID(), k, kept, lost).In(k))
			}
		}
	}
}
