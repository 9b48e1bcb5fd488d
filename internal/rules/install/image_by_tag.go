package install

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "image-by-tag",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds:    "A bundle claims to work disconnected, and names an image by a tag.",
	Why:      "A cluster's digest mirrors do not apply to a tag.",
	Fix:      "Name the image by its digest.",
	Example:  example.Of(example.Metadata(`annotations: {features.operators.openshift.io/disconnected: "true"}`)),
}, checkImageByTag)

func checkImageByTag(b *history.Bundle, report rule.Report) {
	if !claimsDisconnected(b) {
		return
	}
	reported := sets.New("")
	for _, use := range slices.Concat(containerImages(b), relatedImages(b)) {
		if !strings.Contains(use.image, "@") && !reported.Has(use.image) {
			reported.Insert(use.image)
			report.Addf(use.pos(), "name it by its digest",
				"the bundle claims to work disconnected, and names the image %s by a tag", use.image)
		}
	}
}
