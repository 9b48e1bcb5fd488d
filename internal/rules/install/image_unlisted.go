package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "image-unlisted",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds: "A bundle claims to work disconnected, and a RELATED_IMAGE_ variable names an image that " +
		"relatedImages lacks.",
	Why: "No mirror copies that image, so a disconnected cluster cannot pull it.",
	Fix: "Add the image to spec.relatedImages.",
	Example: example.Of(
		example.Metadata(`annotations: {features.operators.openshift.io/disconnected: "true"}`),
		example.Container("env: [{name: RELATED_IMAGE_BULB, value: example.com/bulb}]")),
}, checkImageUnlisted)

func checkImageUnlisted(b *history.Bundle, report rule.Report) {
	if !claimsDisconnected(b) {
		return
	}
	mirrored := sets.New("")
	for _, use := range slices.Concat(containerImages(b), relatedImages(b)) { // opm lists the containers' images itself
		mirrored.Insert(identityOf(use.image))
	}
	for _, p := range pods(b) {
		for path, c := range p.containers() {
			for i, v := range c.Env {
				if strings.HasPrefix(v.Name, "RELATED_IMAGE_") && !mirrored.Has(identityOf(v.Value)) {
					report.Addf(placeOf(b, p.deployment, fmt.Sprintf("%s.env[%d]", path, i)), "add it to spec.relatedImages",
						"the bundle claims to work disconnected, and spec.relatedImages lacks %s, which %s names", v.Value, v.Name)
				}
			}
		}
	}
}

// identityOf leaves out a tag beside a digest.
func identityOf(image string) string {
	if ref, err := name.ParseReference(image); err == nil {
		return ref.Name()
	}
	return image
}
