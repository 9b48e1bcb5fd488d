package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// Routine is Summary for a run whose settings the user has seen at work. It is one line, which counts what the user
// has accepted or cannot act on. Only a warning that asks for a fix, and a key that goes, add to that.
func Routine(r *rewrite.Result, where Where) string {
	p := r.Plan
	var warnings []finding.Problem
	notes := 0
	for _, w := range p.EnabledWarnings() {
		judged := p.Settings.Check.Judged([]finding.Problem{w.About(p.Subject())})[0]
		switch {
		case judged.IsAccepted:
			continue
		case judged.Level() == finding.Note || w.Check == sdk.NotRecovered:
			notes++
		default:
			warnings = append(warnings, w)
		}
	}
	parts := []string{heading(r, where), TallyOf(p.Objects, field.Labels).Share() + " labelled"}
	if rest := undelivered(p, notes); len(rest) > 0 {
		parts[1] += ", " + strings.Join(rest, ", ") + ` (see "olmlabel plan --full")`
	}
	if len(confinement(p)) > 0 {
		only := "only for OLM " + p.Target.Traits().Name
		if p.PinnedTo != "" {
			only += fmt.Sprintf(", in the namespace %q", p.PinnedTo)
		}
		parts = append(parts, only)
	}
	lines := append([]string{strings.Join(parts, "; ")}, removed(r.Withdrawn, where)...)
	return Warnings(warnings) + strings.Join(lines, "\n  ") + "\n"
}

// undelivered counts the objects that miss a declared value, by the cause.
func undelivered(p *plan.Plan, notes int) (counts []string) {
	count := func(what string, is func(*plan.Object) bool) {
		if n := len(slices.DeleteFunc(slices.Clone(p.Objects), func(o *plan.Object) bool { return !is(o) })); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, what))
		}
	}
	count("not", func(o *plan.Object) bool { return len(o.Labels().Missing) > 0 })
	for _, f := range field.All[1:] {
		count("without "+f.Noun+"s", func(o *plan.Object) bool { return len(o.Fields[f].Missing) > 0 })
	}
	count("whose pods miss a value", func(o *plan.Object) bool {
		return slices.ContainsFunc(field.All, func(f *field.Field) bool {
			return o.Pods[f] != nil && len(o.Pods[f].Missing) > 0
		})
	})
	count("with a value of their own", func(o *plan.Object) bool {
		return slices.ContainsFunc(field.All, func(f *field.Field) bool {
			return len(o.Fields[f].Overridden) > 0 || (o.Pods[f] != nil && len(o.Pods[f].Overridden) > 0)
		})
	})
	if notes > 0 {
		counts = append(counts, finding.Count(notes, "note"))
	}
	return counts
}
