package verify

import (
	"cmp"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// reportStuck tells of an install or an upgrade that has not finished.
func (a *audit) reportStuck(op *operator) {
	pos := finding.Pos{File: op.title}
	isToldByNext := op.IsReplaced && slices.ContainsFunc(a.chosen, func(other *operator) bool {
		return a.listsOtherVersion(op, other) && other.Stuck == op.Stuck
	})
	switch {
	case op.isOLM:
		return
	case op.CSV == "":
		op.found.Add(a.nothingInstalled(op))
	case op.Stuck != "" && !isToldByNext:
		op.found.Addf(UpgradeStuck, pos,
			"if the upgrade has only just begun, run verify again; otherwise remove the cause that OLM names",
			"the upgrade is stuck: %s", op.Stuck)
	}
}

func (a *audit) nothingInstalled(op *operator) finding.Problem {
	found := NothingInstalled.At(finding.Pos{File: op.title},
		"if the install has only just begun, run verify again; otherwise "+
			cmp.Or(op.StuckFix, "remove the cause, or delete the request"),
		"nothing is installed; %s", op.Stuck)
	switch {
	case !a.takesAll(): // whoever names a package relies on it
		return found
	case op.AwaitsApproval:
		found.Fix = "approve the InstallPlan when you want the operator"
		return found.AsNote()
	case !op.survey.Target.Marks().IsByRequest():
		return found.As(finding.Warning)
	}
	return found
}

// reportMisbound tells of the rights that a pinned bundle has given away in the wrong namespace.
func (op *operator) reportMisbound() {
	for _, m := range op.Misbound {
		found := RightsElsewhere.At(finding.Pos{File: op.title},
			"uninstall the operator and delete the binding; then install it in "+m.Account.Namespace+
				", or from a bundle that is not pinned there",
			"%s gives the operator's rights to the account %s in %s, because the bundle is pinned to that namespace",
			describeLive(m.Binding), m.Account.Name, m.Account.Namespace)
		op.found = append(op.found, found.About(finding.Subject{Object: refOf(m.Binding)}))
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
