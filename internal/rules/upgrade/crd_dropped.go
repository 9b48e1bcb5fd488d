package upgrade

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForAnyStep(rule.Doc{
	Name:     "crd-dropped",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds:    "A CRD of the earlier release is no longer shipped.",
	OnV0:     "The CRD stays, and no release looks after it.",
	OnV1: "OLM deletes the CRD with all its objects, unless the CRD has the annotation helm.sh/resource-policy: " +
		"keep.",
	Fix: "Keep shipping the CRD until no cluster has such objects.",
	Example: example.Of(
		example.CSV("owned:\n    - {name: bulbs.lamp.example.com, kind: Bulb, version: v1}", "owned: []"),
		example.Delete(example.CRDFile)),
}, checkCRDDropped)

func checkCRDDropped(s *history.Step, report rule.Report) {
	add := func(was *history.Shipped, how string) {
		change := report.At(s.Now.NamePos(), "keep shipping it until no cluster has such objects",
			"%s is no longer %s, as it was in %s", was.ID, how, s.From.Name())
		report.Add(judged(change.About(about(was.Ref)), verdictOnDropping(s, was))...)
	}
	if s.HasFiles() {
		for _, was := range dropped(s) {
			if was.ID.Kind == manifest.CRDKind {
				add(was, "shipped")
			}
		}
		return
	}
	// Without the files, a CRD that the CSV no longer owns counts as one that the bundle no longer ships.
	for _, name := range sets.List(s.Was.OwnedCRDs().Difference(s.Now.OwnedCRDs())) {
		ref := finding.Object{APIVersion: "apiextensions.k8s.io/v1", Kind: manifest.CRDKind, Name: name}
		add(&history.Shipped{ID: manifest.Identify(ref.APIVersion, ref.Kind, name), Ref: ref}, "owned")
	}
}
