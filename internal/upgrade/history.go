package upgrade

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// history holds the known releases of one package.
type history struct {
	// ordered has those with a version, lowest first.
	ordered []*Release
	byName  map[string][]*Release
	// firstToStore has the lowest release that stores each version of each CRD.
	firstToStore map[crdVersion]*Release
}

type crdVersion struct {
	crd     manifest.ID
	version string
}

// Histories finds what each release follows.
type Histories map[string]*history

// HistoriesOf indexes the releases of a run.
func HistoriesOf(releases []*Release) Histories {
	all := Histories{}
	for _, r := range releases {
		if all[r.Package] == nil {
			all[r.Package] = &history{byName: map[string][]*Release{}, firstToStore: map[crdVersion]*Release{}}
		}
		h := all[r.Package]
		h.byName[r.Name] = append(h.byName[r.Name], r)
		if r.Version != nil {
			h.ordered = append(h.ordered, r)
		}
	}
	for _, h := range all {
		slices.SortStableFunc(h.ordered, func(a, b *Release) int { return a.Version.Compare(*b.Version) })
		for _, r := range slices.Backward(h.ordered) {
			h.noteStored(r)
		}
	}
	return all
}

func (h *history) noteStored(r *Release) {
	for id, s := range r.shipped {
		for _, v := range cmp.Or(s.crd, &crd.Outline{}).Versions {
			if v.Stored {
				h.firstToStore[crdVersion{id, v.Name}] = r
			}
		}
	}
}

// storedBy names a release up to the given one that stored a version, or returns "".
func (h *history) storedBy(id manifest.ID, version string, upTo *Release) string {
	if h == nil || upTo.Version == nil {
		return ""
	}
	if first := h.firstToStore[crdVersion{id, version}]; first != nil && first.Version.LTE(*upTo.Version) {
		return first.Name
	}
	return ""
}

// Upgrades returns those that lead to a release, from the latest. given are the releases that it is said to follow.
func (all Histories) Upgrades(r *Release, given ...*Release) (out []Upgrade) {
	h := all[r.Package]
	earlier := slices.Clone(given)
	for _, name := range r.replaces {
		earlier = append(earlier, h.byName[name]...)
	}
	lower := h.below(r)
	earlier = append(earlier, endsOfRange(r.skipRange, lower)...)
	if len(earlier)+len(r.replaces) == 0 && r.skipRange == "" && len(lower) > 0 {
		return []Upgrade{{From: lower[len(lower)-1], To: r, Guessed: true, history: h}}
	}

	version := func(r *Release) semver.Version { return *cmp.Or(r.Version, &semver.Version{}) }
	slices.SortStableFunc(earlier, func(a, b *Release) int { return version(b).Compare(version(a)) })
	seen := map[string]bool{}
	for _, from := range earlier {
		if file := from.namePos.File; !seen[file] {
			seen[file] = true
			out = append(out, Upgrade{From: from, To: r, history: h})
		}
	}
	return out
}

// below returns the releases with a lower version, lowest first.
func (h *history) below(r *Release) []*Release {
	if r.Version == nil {
		return nil
	}
	n, _ := slices.BinarySearchFunc(h.ordered, *r.Version, func(other *Release, v semver.Version) int {
		return other.Version.Compare(v)
	})
	return h.ordered[:n]
}

// endsOfRange returns the oldest and the newest release in a skipRange. Comparing all would be quadratic, and what
// breaks between two of them is found at the step where it came in.
func endsOfRange(skipRange string, lower []*Release) []*Release {
	inRange, err := semver.ParseRange(skipRange)
	if skipRange == "" || err != nil { // the catalog's validation reports a broken one
		return nil
	}
	isIn := func(r *Release) bool { return inRange(*r.Version) }
	oldest := slices.IndexFunc(lower, isIn)
	if oldest < 0 {
		return nil
	}
	newest := len(lower) - 1
	for !isIn(lower[newest]) {
		newest--
	}
	return []*Release{lower[oldest], lower[newest]}
}

// Problems judges the upgrades to one release. Of several findings about one thing it keeps the worst.
func Problems(upgrades []Upgrade, portable bool) (out []diag.Problem) {
	rank := []diag.Severity{diag.Note, diag.Warning, diag.Error}
	index := map[[2]string]int{}
	for _, u := range upgrades {
		if u.Guessed {
			out = append(out,
				diag.UpgradeGuessed.At(u.To.namePos, "to make its findings count, pass --previous or set spec.replaces",
					"the CSV names no earlier release, so it was compared with the next lower version, %s", u.From.Name))
		}
		for _, f := range u.Judge(portable) {
			key := [2]string{f.Name(), f.Key}
			i, seen := index[key]
			if !seen {
				index[key] = len(out)
				out = append(out, f.Problem)
			} else if slices.Index(rank, f.Level()) > slices.Index(rank, out[i].Level()) {
				out[i] = f.Problem
			}
		}
	}
	return out
}
