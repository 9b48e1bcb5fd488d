package upgrade

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// A user who names the earlier release can name the wrong one. These notes say so, since a catalog has the last word.

// Backwards returns a note if the step lowers the version.
func (u Upgrade) Backwards() []diag.Problem {
	if u.From.Version == nil || u.To.Version == nil || u.To.Version.GTE(*u.From.Version) {
		return nil
	}
	return []diag.Problem{diag.UpgradeUnlikely.At(u.To.namePos, "swap the two, unless you mean to go back",
		"%s has a lower version than %s, so this is no upgrade", u.To.Name, u.From.Name)}
}

// Unnamed returns a note if a higher version names earlier releases, but not this one.
func (u Upgrade) Unnamed() []diag.Problem {
	isHigher := u.From.Version != nil && u.To.Version != nil && u.To.Version.GT(*u.From.Version)
	if !isHigher || len(u.To.replaces) == 0 {
		return nil
	}
	isInRange := len(endsOfRange(u.To.skipRange, []*Release{u.From})) > 0
	if isInRange || slices.Contains(u.To.replaces, u.From.Name) {
		return nil
	}
	return []diag.Problem{diag.UpgradeUnlikely.At(u.To.namePos,
		"update spec.replaces, unless your catalog has this edge or you mean to span several releases",
		"the CSV follows %s, and not %s", diag.Some(u.To.replaces), u.From.Name)}
}
