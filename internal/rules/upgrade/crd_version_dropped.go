package upgrade

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "crd-version-dropped",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds: "A CRD drops a version. It is an error if the earlier release stores that version, a warning if a " +
		"release before that did, and otherwise a note.",
	OnV0:    "The InstallPlan fails while status.storedVersions lists the version.",
	OnV1:    "OLM refuses the upgrade while status.storedVersions lists the version.",
	Fix:     "Keep the version with served: false until every cluster has migrated its objects.",
	Example: example.Of(example.CSV("version: v1}", "version: v2}"), example.CRD("- name: v1", "- name: v2")),
}, checkCRDVersionDropped)

// checkCRDVersionDropped reports the worst of a CRD's dropped versions, and names them all.
func checkCRDVersionDropped(s *history.Step, report rule.Report) {
	for was, now := range changedCRDs(s) {
		var dropped []string
		verdict := olm.Verdict{Sees: "The upgrade fails only where an earlier release did"}
		storage := "which " + s.From.Name() + " did not store"
		for _, v := range was.Versions {
			if now.CRD.Version(v.Name) != nil {
				continue
			}
			dropped = append(dropped, v.Name)
			if v.Stored {
				verdict = verdictOn(s, olm.StoredVersionDropped)
				storage = fmt.Sprintf("and %s stores %s", s.From.Name(), v.Name)
			} else if by := s.StoredBy(now.ID, v.Name); by != "" && verdict.Outcome == olm.Succeeds {
				verdict = verdictOn(s, olm.FormerVersionDropped)
				storage = fmt.Sprintf("and %s stored %s", by, v.Name)
			}
		}
		if len(dropped) == 0 {
			continue
		}
		change := report.At(now.Pos,
			"keep it in spec.versions until every cluster has migrated its objects and its status.storedVersions. "+
				"If you set served: false, list a served version last for this CRD in the CSV's owned CRDs",
			"the CRD %s drops %s, %s", now.ID.Name, strings.Join(dropped, ", "), storage)
		report.Add(judged(change.About(about(now.Ref)).OfEach(dropped), verdict)...)
	}
}
