package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "duplicate-object",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds:    "Two manifests are for one object.",
	Why:      "The cluster holds only one of the two.",
	Fix:      "Delete one of the two files.",
	Example: example.Of(
		example.Manifest("{apiVersion: v1, kind: ConfigMap, metadata: {name: lamp}, data: {a: b}}"),
		example.Write("bundle/manifests/copy.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: lamp}}")),
}, checkDuplicateObject)

func checkDuplicateObject(b *history.Bundle, report rule.Report) {
	for _, m := range b.Current.All {
		if first := b.Current.Find(m.ID); first != m && !m.HasGenerateName {
			report.Addf(m.Pos("metadata", "name"), "delete one of the two files",
				"%s is also in %s, and the cluster will hold only one of the two", m.ID, first.File)
		}
	}
}
