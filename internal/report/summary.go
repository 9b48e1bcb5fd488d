package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// Warnings renders warnings. Of many with one cause, it shows the first few.
func Warnings(warnings []finding.Problem) string {
	const examples = 3
	var out strings.Builder
	for _, group := range findings.Causes(warnings) {
		if len(group) <= examples+1 {
			out.WriteString(AllWarnings(group))
			continue
		}
		out.WriteString(AllWarnings(group[:examples]))
		fmt.Fprintf(&out, "  and %d more like this; add --verbose to see them\n", len(group)-examples)
	}
	return out.String()
}

// AllWarnings renders every warning, however many have one cause.
func AllWarnings(warnings []finding.Problem) string {
	var out strings.Builder
	for _, w := range warnings {
		severity := finding.Warning
		if w.Level() == finding.Note {
			severity = finding.Note
		}
		what := finding.OneLine(w.Pos.String()) + ": " + finding.OneLine(w.What)
		out.WriteString(finding.Printable(fmt.Sprintf("%s: %s [%s]\n  fix: %s\n", severity, what, w.Name(), w.Fix)))
	}
	return out.String()
}

// Where says what became of a result's files.
type Where struct {
	// Text ends the first line of a summary.
	Text string
	// IsCopy is set if the bundle itself stays as it is.
	IsCopy bool
}

// Outcome says, below a heading, what becomes of an expansion's labels. The remarks go before its last line.
func Outcome(heading string, r *rewrite.Result, remarks ...string) string {
	p := r.Plan
	t := TallyOf(p.Objects, field.Labels)
	lines := slices.Concat([]string{heading}, t.lines(), otherFields(p), remarks)
	if name := targets.Spelling(p.Target); name != "" && t.BeyondReach+len(t.heldBack) > 0 {
		lines = append(lines, fmt.Sprintf(`A cluster's admin can label the rest with "olmlabel policy --olm %s".`, name))
	}
	return strings.Join(append(lines, confinement(p)...), "\n  ") + "\n"
}

func confinement(p *plan.Plan) []string { return p.Target.Confinement(p.Expansion()) }

// Summary says what an expansion did and what it could not do.
func Summary(r *rewrite.Result, where Where) string {
	remarks := removed(slices.Concat(r.Retired, r.Dropped), where)
	opts := r.Plan.Settings
	shipsAccount := func(o *plan.Object) bool {
		return o.Delivery == plan.ByStandIn && o.Purpose == olm.Account && olm.RunsAs(r.Plan.CSV, o.Name)
	}
	if opts.ServiceAccounts || slices.ContainsFunc(r.Plan.Objects, shipsAccount) {
		remarks = append(remarks, `"operator-sdk bundle validate" rejects a shipped account that a deployment uses.`)
	}
	if opts.Namespace != "" && r.Plan.PinnedTo == "" && !r.Plan.Expansion().HasStandIns {
		remarks = append(remarks,
			fmt.Sprintf("Nothing needed the namespace %q: the bundle installs in any, on OLM v0 and v1.", opts.Namespace))
	}
	return Outcome(heading(r, where), r, remarks...)
}

// Reverted says what a revert did.
func Reverted(r *rewrite.Result, where Where) string {
	if len(r.Changes()) == 0 {
		return r.Plan.Tree.Name + ": not expanded, so there is nothing to revert\n"
	}
	lines := append([]string{heading(r, where)}, removed(slices.Concat(r.Retired, r.Dropped), where)...)
	return strings.Join(lines, "\n  ") + "\n"
}

func heading(r *rewrite.Result, where Where) string {
	text := r.Plan.Tree.Name + ": " + FileCounts(r.Changes()) + where.Text
	if n := r.Settled(); n > 0 && !where.IsCopy {
		text += ", which settles the merge conflicts in " + finding.Count(n, "file")
	}
	if deleted := r.Deleted(); len(deleted) > 0 {
		text += ", without " + strings.Join(deleted, ", ") + ", which one side of the merge has deleted"
	}
	return text
}

func removed(gone []field.Value, where Where) []string {
	if len(gone) == 0 {
		return nil
	}
	values := field.Spell(gone)
	if where.IsCopy {
		return []string{"The result lacks what the last run had added to the bundle: " + values + "."}
	}
	return []string{"Removed what the last run had added: " + values + "."}
}

// FileCounts says how many files changed.
func FileCounts(changes []fsedit.Change) string {
	var edited, added, deleted int
	for _, c := range changes {
		switch {
		case c.Before == nil:
			added++
		case c.After == nil:
			deleted++
		default:
			edited++
		}
	}
	if len(changes) == 0 {
		return "up to date"
	}
	return fmt.Sprintf("%s edited, %d added, %d removed", finding.Count(edited, "file"), added, deleted)
}
