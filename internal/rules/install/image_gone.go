package install

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "image-gone",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds:    "A container's image is in a repository that has been shut down, such as gcr.io/kubebuilder.",
	Why:      "The pod starts only on clusters that have a mirror or a cached copy.",
	Fix:      "Use the image's new home.",
	Example:  example.Of(example.CSV("example.com/lamp", "gcr.io/kubebuilder/kube-rbac-proxy:v0.13.1")),
}, checkImageGone)

// newHomes holds the repositories that are known to be gone, each with its copy. No registry is asked.
var newHomes = map[string]string{"gcr.io/kubebuilder/": "registry.k8s.io/kubebuilder/"}

func checkImageGone(b *history.Bundle, report rule.Report) {
	for _, use := range containerImages(b) {
		for gone, home := range newHomes {
			if rest, isGone := strings.CutPrefix(use.image, gone); isGone {
				report.Addf(use.pos(), "use "+home+rest+", or do without it",
					"the image %s is in a repository that has been shut down", use.image)
			}
		}
	}
}
