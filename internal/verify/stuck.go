package verify

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// reportStuck tells of an install or an upgrade that has not finished.
func (a *audit) reportStuck(op *operator) {
	pos := diag.Pos{File: op.title}
	isToldByNext := op.IsReplaced && slices.ContainsFunc(a.chosen, func(other *operator) bool {
		return a.listsOtherVersion(op, other) && other.Stuck == op.Stuck
	})
	switch {
	case op.isOLM:
		return
	case op.CSV == "":
		op.found.Addf(diag.NothingInstalled, pos, "remove the cause that OLM names, or delete the extension",
			"nothing is installed; %s", op.Stuck)
	case op.Stuck != "" && !isToldByNext:
		op.found.Addf(diag.UpgradeStuck, pos,
			"if the upgrade has only just begun, run verify again; otherwise remove the cause that OLM names",
			"the upgrade is stuck: %s", op.Stuck)
	}
}

// listsOtherVersion reports whether the report has other, and other is the version before or after op.
func (a *audit) listsOtherVersion(op, other *operator) bool {
	return other.Installed != nil && other.IsOtherVersionOf(op.Installed) && slices.Contains(a.chosen, other)
}

// isBetweenVersions reports whether an upgrade is under way, so that neither version need have all its objects.
func (a *audit) isBetweenVersions(op *operator) bool {
	return slices.ContainsFunc(a.all, func(other *operator) bool { return other.IsOtherVersionOf(op.Installed) })
}
