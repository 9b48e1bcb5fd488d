package install

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// imageUse is a place where a CSV names an image.
type imageUse struct {
	image string
	pos   func() finding.Pos
}

func containerImages(b *history.Bundle) (uses []imageUse) {
	for _, p := range pods(b) {
		for path, c := range p.containers() {
			uses = append(uses, imageUse{c.Image, func() finding.Pos { return placeOf(b, p.deployment, path+".image") }})
		}
	}
	return uses
}

func relatedImages(b *history.Bundle) (uses []imageUse) {
	csv := b.Current.CSV
	for _, n := range yamledit.Items(yamledit.Get(csv.Doc.Root, "spec", "relatedImages")) {
		uses = append(uses, imageUse{yamledit.Text(yamledit.Get(n, "image")), graph.At(csv.Doc.Pos(n))})
	}
	return uses
}

// claimsDisconnected reads OpenShift's present annotation, and the former one.
func claimsDisconnected(b *history.Bundle) bool {
	annotations := b.Current.CSV.Strings([]string{"metadata", "annotations"})
	if claim, isStated := annotations["features.operators.openshift.io/disconnected"]; isStated {
		return claim == "true"
	}
	return strings.Contains(strings.ToLower(annotations["operators.openshift.io/infrastructure-features"]), "disconnected")
}
