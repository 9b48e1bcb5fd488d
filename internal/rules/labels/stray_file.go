package labels

import (
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.Bundles.Add(manifest.StrayFile, func(b *history.Bundle, report rule.Report) {
	for _, doc := range b.Metadata {
		if yamledit.Get(doc.Root, "kind") != nil && yamledit.Get(doc.Root, "apiVersion") != nil {
			report.Addf(doc.PosOf("kind"), "move it to manifests/",
				"not labelled: this object is in metadata/, where OLM v0 installs it and opm does not see it")
		}
	}
})
