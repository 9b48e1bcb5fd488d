package labels

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// MergeConflict is the only rule that judges such a bundle: the others would name lines that its files do not have.
var MergeConflict = rule.ForBundle(rule.Doc{
	Name:     "merge-conflict",
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds:    "A merge has left conflicts in the lock file, in a stand-in, or in labels that olmlabel added.",
	Why:      "OLM cannot read a manifest with conflict markers. The bundle's other checks wait until they are gone.",
	Fix:      `Run "olmlabel expand", which reads both sides.`,
	Example: example.Of(
		example.Expand(),
		example.Replace("bundle/"+lock.Path,
			"csv: lamp.v1.1.0", "<<<<<<< ours\ncsv: lamp.v1.1.0\n=======\ncsv: lamp.v1.0.1\n>>>>>>> theirs"),
	),
	IsMandatory: true,
}, checkMergeConflict)

func checkMergeConflict(b *history.Bundle, report rule.Report) {
	fix := `run "olmlabel expand" with the same labels and options, and commit the result`
	if b.Settings.StaysPlain() {
		fix = `run "olmlabel revert", which settles them and leaves the bundle plain`
	}
	if conflicts := b.Conflicts(); len(conflicts) > 0 {
		report.Addf(conflicts[0], fix,
			"a merge has left conflicts in what olmlabel wrote, in %s; the bundle is not checked further",
			finding.Count(len(conflicts), "file"))
	}
}
