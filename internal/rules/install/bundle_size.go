package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "bundle-size",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds:    "The bundle has more than 1 MiB after gzip and base64.",
	OnV0:     "OLM unpacks a bundle into one ConfigMap, which cannot hold it.",
	OnV1:     "There is no such limit.",
	Fix:      "Shrink the bundle, such as by dropping the descriptions from its CRDs.",
}, checkBundleSize)

func checkBundleSize(b *history.Bundle, report rule.Report) {
	if b.Settings.Target().Traits().LimitsSize && tree.Oversize(b.Tree.Files) {
		report.Addf(b.NamePos(), "shrink the bundle, such as by dropping the descriptions from its CRDs",
			"the bundle is over OLM's limit of 1 MiB after compression, so it cannot be unpacked")
	}
}
