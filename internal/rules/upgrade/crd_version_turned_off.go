package upgrade

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "crd-version-turned-off",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds:    "A release stops serving a version of a CRD that the running CSV owns.",
	OnV0:     "The running CSV can fail its check of the CRD, and then holds up the upgrade. It is a race.",
	OnV1:     "It does not arise.",
	Fix:      "Take the version out of the CSV's owned CRDs in one release, and stop serving it in the next.",
	Example:  example.Of(example.CRD("served: true", "served: false")),
}, checkCRDVersionTurnedOff)

func checkCRDVersionTurnedOff(s *history.Step, report rule.Report) {
	for was, now := range changedCRDs(s) {
		var names []string
		for _, v := range was.Versions {
			kept := now.CRD.Version(v.Name)
			isOwned := s.Was.Owned.Has(history.CRDVersion{CRD: now.ID.Name, Version: v.Name})
			if v.Served && isOwned && kept != nil && !kept.Served {
				names = append(names, v.Name)
			}
		}
		if len(names) == 0 {
			continue
		}
		change := report.At(now.Pos,
			"take the version out of the CSV's owned CRDs in one release, and stop serving it in the next",
			"the CRD %s no longer serves %s, which %s owns", now.ID.Name, strings.Join(names, ", "), s.From.Name())
		report.Add(judged(change.About(about(now.Ref)).OfEach(names), verdictOn(s, olm.OwnedVersionUnserved))...)
	}
}
