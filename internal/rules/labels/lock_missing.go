package labels

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "lock-missing",
	Family:   finding.OfLabels,
	Severity: finding.Warning,
	Finds:    "The bundle has stand-ins but no lock file.",
	Why:      "The next run cannot undo the last one, and takes the added labels for yours.",
	Fix:      "Restore metadata/olmlabel.lock.yaml, and commit it with the bundle.",
	Example:  example.Of(example.Expand(), example.Delete("bundle/"+lock.Path)),
}, checkLockMissing)

func checkLockMissing(b *history.Bundle, report rule.Report) {
	if b.Tree.Files[lock.Path] == nil && len(b.StandIns) > 0 {
		report.Addf(b.StandIns[0].Pos(), "restore "+lock.Path+", and commit it with the bundle",
			"the bundle has stand-ins but no lock file, so the next run cannot undo the last")
	}
}
