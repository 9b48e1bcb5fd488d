package labels

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "lock-damaged",
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds:    "The lock file cannot be read.",
	Why:      "The next run cannot undo the last one.",
	Fix:      "Restore the lock file from version control.",
	Example:  example.Of(example.Expand(), example.Write("bundle/"+lock.Path, "formatVersion: [")),
}, checkLockDamaged)

func checkLockDamaged(b *history.Bundle, report rule.Report) {
	report.Add(finding.FromError(report.Check, b.Tree.Name, b.LockError)...)
}
