package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// Totals sums up a run over many bundles. The zero value is empty.
type Totals struct {
	bundles int
	fates   map[string]int
	tallies []*Tally
	// warnings has the first of each sort, and repeats how many there are of it.
	warnings     []finding.Problem
	repeats      map[*finding.Check]int
	confinements []string
}

// Add counts a bundle. fate says what became of its image, and r is nil if it was not expanded.
func (t *Totals) Add(fate string, r *rewrite.Result, warnings []finding.Problem) {
	if t.bundles++; t.fates == nil {
		t.fates = map[string]int{}
		t.repeats = map[*finding.Check]int{}
	}
	t.fates[fate]++
	for _, w := range warnings {
		if t.repeats[w.Check]++; t.repeats[w.Check] == 1 {
			t.warnings = append(t.warnings, w)
		}
	}
	if r == nil {
		return
	}
	for i, f := range field.All {
		if i == len(t.tallies) {
			t.tallies = append(t.tallies, newTally(f))
		}
		t.tallies[i].add(r.Plan.Objects)
	}
	if lines := confinement(r.Plan); lines != nil {
		if line := r.Plan.Release.Package + ": " + strings.Join(lines, " "); !slices.Contains(t.confinements, line) {
			t.confinements = append(t.confinements, line)
		}
	}
}

// Summary returns each sort of warning once, and the totals below a heading.
func (t *Totals) Summary(heading string) string {
	var warnings []finding.Problem
	for _, w := range t.warnings {
		if n := t.repeats[w.Check]; n > 1 {
			w = w.Check.At(w.Pos, w.Fix, "%s (%d of this sort)", w.What, n).As(w.Severity)
		}
		warnings = append(warnings, w)
	}
	var fates []string
	for _, fate := range slices.Sorted(maps.Keys(t.fates)) {
		fates = append(fates, fmt.Sprintf("%d %s", t.fates[fate], fate))
	}
	lines := []string{heading}
	if t.bundles > 0 {
		lines = append(lines, fmt.Sprintf("%s: %s.", finding.Count(t.bundles, "bundle"), strings.Join(fates, ", ")))
	}
	for _, tally := range t.tallies {
		lines = append(lines, tally.lines()...)
	}
	return AllWarnings(warnings) + strings.Join(append(lines, t.confinements...), "\n  ") + "\n"
}
