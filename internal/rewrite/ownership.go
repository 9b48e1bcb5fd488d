package rewrite

import (
	"regexp"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// Who owns a value is decided by content alone. "Running again" in docs/build-step.md has the rule.

// releases are those whose spellings the values of the last run may hold today.
type releases struct {
	// recorded is the one that the lock file's own values hold.
	recorded label.Spellings
	// bumped has the CSV's, and those that the stand-ins name as their owners.
	bumped []label.Spellings
}

func releasesOf(current *manifest.Set, l *lock.Lock) releases {
	today := label.Release{Name: current.CSV.ID.Name, Version: current.CSV.Text("spec", "version")}.Spellings()
	r := releases{recorded: l.Release(today), bumped: []label.Spellings{today}}
	for _, m := range current.All {
		if !manifest.IsStandIn(m.File) {
			continue
		}
		owner, _ := standin.Owner(m)
		isOwner := func(s label.Spellings) bool { return s.Name == owner }
		if owner != "" && !slices.ContainsFunc(r.bumped, isOwner) {
			r.bumped = append(r.bumped, today.Named(owner))
		}
	}
	return r
}

var anyVersion = regexp.MustCompile(`\d+\.\d+\.\d+[\w.+-]*`)

// isStillOurs reports whether a value is the one that was added, or what a version bump has made of it.
func (r releases) isStillOurs(added, now string) bool {
	if added == now {
		return true
	}
	from := r.recorded
	if from.Version == "" {
		// Formats 1 and 2 record no version, and this CSV's name does not spell it. Only the value has it.
		from.Version = anyVersion.FindString(added)
	}
	return slices.ContainsFunc(r.bumped, func(to label.Spellings) bool { return from.Becomes(to, added, now) })
}

// withoutRegenerated drops the edits of maps that were written anew. A value in such a map is the author's, even
// if it equals one that the last run added, and must never be removed.
func withoutRegenerated(edits []pastEdit) (_ []pastEdit, warnings diag.Problems) {
	keeps := map[*manifest.Manifest]bool{}
	loses := map[*manifest.Manifest]bool{}
	for _, e := range edits {
		keeps[e.m] = keeps[e.m] || len(e.kept) > 0
		loses[e.m] = loses[e.m] || e.lost > 0
	}
	// A file without any of our values shows that a generator ran. With one file, nothing could show that.
	generatorRan := len(loses) == 1 ||
		slices.ContainsFunc(edits, func(e pastEdit) bool { return loses[e.m] && !keeps[e.m] })
	edits = slices.DeleteFunc(edits, func(e pastEdit) bool {
		anew := e.lost > 0 || (loses[e.m] && generatorRan)
		if anew && len(e.kept) > 0 {
			warnings.Addf("label-adopted", e.m.Pos(e.path...), "if you did not write them, delete them from the file",
				"this file looks generated anew, so these labels now count as yours: %s", field.Spell(e.kept))
		}
		return anew
	})
	return edits, warnings
}
