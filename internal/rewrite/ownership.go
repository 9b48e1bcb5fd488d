package rewrite

import (
	"regexp"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// Who owns a value is decided by content alone. "Running again" in docs/reference/files.md has the rule.

// releases are those whose spellings the values of the last run may hold today.
type releases struct {
	// recorded is the one that the lock file's own values hold.
	recorded label.Spellings
	// bumped has the CSV's, those that the stand-ins name as their owners, and the one that all stand-ins hold.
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
	r.bumped = append(r.bumped, sharedByStandIns(current, l, r.recorded)...)
	return r
}

// sharedByStandIns returns the release that stands where the recorded one stood, if several stand-ins held that and
// all agree. Only a bump of all manifests does this. Stand-ins without an owner have no other trace of such a bump.
func sharedByStandIns(current *manifest.Set, l *lock.Lock, recorded label.Spellings) []label.Spellings {
	type versioned struct {
		standin.Content
		print standin.Print
	}
	var all []versioned
	prints := l.Prints()
	for _, m := range current.All {
		if len(prints[m.File]) > 0 && prints[m.File][0].Versionless != "" {
			all = append(all, versioned{standin.ContentOf(m.Doc), standin.Print(prints[m.File][0])})
		}
	}
	if len(all) < 2 {
		return nil
	}
	// The text after the version may look like a part of it.
	for text := anyVersion.FindString(all[0].AtVersion(all[0].print)); text != ""; text = text[:len(text)-1] {
		release := recorded.WithVersion(text)
		if !slices.ContainsFunc(all, func(v versioned) bool { return !v.Matches(v.print, release) }) {
			return []label.Spellings{release}
		}
	}
	return nil
}

var anyVersion = regexp.MustCompile(`\d+\.\d+\.\d+[\w.+-]*`)

// bumpOf returns the bump that has turned an added value into today's, or nil if none has.
func (r releases) bumpOf(added, now string) func(string) string {
	from := r.recorded
	if from.Version == "" {
		// Formats 1 and 2 record no version, and this CSV's name does not spell it. Only the value has it.
		from.Version = anyVersion.FindString(added)
	}
	for _, to := range r.bumped {
		if added != now && from.Becomes(to, added, now) {
			return func(text string) string { return from.Bump(to, text) }
		}
	}
	return nil
}

// withoutRegenerated drops the edits of maps that were written anew. A value in such a map is the author's, even
// if it equals one that the last run added, and must never be removed.
func withoutRegenerated(edits []pastEdit) (_ []pastEdit, warnings finding.Problems) {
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
			warnings.Addf(LabelAdopted, e.m.Pos(e.path...), "if you did not write them, delete them from the file",
				"this file looks regenerated, so these labels now count as yours: %s", field.Spell(e.kept))
		}
		return anew
	})
	return edits, warnings
}
