package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// Warnings renders warnings.
func Warnings(warnings []diag.Problem) string {
	var out strings.Builder
	for _, w := range warnings {
		severity := diag.Warning
		if w.Severity == diag.Note {
			severity = diag.Note
		}
		out.WriteString(string(severity) + ": " + w.Error() + "\n")
	}
	return out.String()
}

// Outcome says, below a heading, what becomes of an expansion's labels. The remarks go before its last line.
func Outcome(heading string, r *rewrite.Result, remarks ...string) string {
	p, t := r.Plan, tallyOf(r.Plan, field.Labels)
	lines := slices.Concat([]string{heading}, t.lines(), otherFields(p), retired(r), remarks)
	if p.Settings.IsV1() && t.impossible+len(t.withheld) > 0 {
		lines = append(lines, `A cluster's admin can label the rest with "olmlabel policy --olm v1".`)
	}
	return strings.Join(append(lines, confinement(p)...), "\n  ") + "\n"
}

// confinement says where the expanded bundle installs, if not everywhere.
func confinement(p *plan.Plan) []string {
	switch {
	case len(p.Moved) > 0:
		return []string{movedFor(p), "Never offer it to OLM v0, which would leave its accounts, roles and bindings behind on uninstall."}
	case p.PinnedTo != "":
		return []string{fmt.Sprintf("The bundle is now for the namespace %q only, and for OLM v0 (0.28 or later) only.", p.PinnedTo)}
	case hasStandIns(p):
		return []string{"The bundle is now for OLM v0 (0.28 or later) only, in any namespace."}
	}
	return nil
}

func hasStandIns(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Objects, func(o *plan.Object) bool { return o.Delivery == plan.ByStandIn })
}

func movedFor(p *plan.Plan) string {
	line := fmt.Sprintf("The bundle is now for OLM v1 only, in the namespace %q only", p.PinnedTo)
	if !slices.Contains(p.Moved, olm.Permissions) {
		return line + "."
	}
	return fmt.Sprintf("%s, and its roles are those of %s mode, whatever the ClusterExtension watches.", line, p.Modes[0])
}

// Summary says what an expansion did and what it could not do. where tells what became of the files.
func Summary(r *rewrite.Result, where string) string {
	var remarks []string
	opts := r.Plan.Settings
	shipsAccount := func(o *plan.Object) bool {
		return o.Delivery == plan.ByStandIn && o.Purpose == olm.Account && olm.RunsAs(r.Plan.CSV, o.Name)
	}
	if opts.ServiceAccounts || slices.ContainsFunc(r.Plan.Objects, shipsAccount) {
		remarks = append(remarks, `"operator-sdk bundle validate" rejects a shipped account that a deployment uses.`)
	}
	if opts.Namespace != "" && r.Plan.PinnedTo == "" && !hasStandIns(r.Plan) {
		remarks = append(remarks, fmt.Sprintf("Nothing needed the namespace %q: the bundle installs in any, on OLM v0 and v1.", opts.Namespace))
	}
	return Outcome(r.Plan.Tree.Name+": "+FileCounts(r.Changes())+where, r, remarks...)
}

// Reverted says what a revert did.
func Reverted(r *rewrite.Result, where string) string {
	changes := r.Changes()
	if len(changes) == 0 {
		return r.Plan.Tree.Name + ": not expanded, so there is nothing to revert\n"
	}
	return strings.Join(append([]string{r.Plan.Tree.Name + ": " + FileCounts(changes) + where}, retired(r)...), "\n  ") + "\n"
}

func retired(r *rewrite.Result) []string {
	if len(r.Retired)+len(r.Dropped) == 0 {
		return nil
	}
	return []string{"Removed what the last run had added: " + field.Spell(slices.Concat(r.Retired, r.Dropped)) + "."}
}

// FileCounts says how many files changed.
func FileCounts(changes []fsedit.Change) string {
	var edited, added, removed int
	for _, c := range changes {
		switch {
		case c.Before == nil:
			added++
		case c.After == nil:
			removed++
		default:
			edited++
		}
	}
	if len(changes) == 0 {
		return "up to date"
	}
	return fmt.Sprintf("%s edited, %d added, %d removed", diag.Count(edited, "file"), added, removed)
}
