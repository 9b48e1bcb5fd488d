package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// Warnings renders warnings.
func Warnings(warnings []diag.Problem) string {
	var out strings.Builder
	for _, w := range warnings {
		out.WriteString("warning: " + w.Error() + "\n")
	}
	return out.String()
}

// tally counts the objects of a plan by what became of their labels.
type tally struct {
	labelled, labelledStandIns    int
	standIns, impossible, skipped int
	withheld, overridden          map[string]int
	pods                          []string
}

func tallyOf(p *plan.Plan) tally {
	t := tally{withheld: map[string]int{}, overridden: map[string]int{}}
	for _, o := range p.Objects {
		labels := o.Labels()
		switch {
		case o.CopyOf != nil: // a copy shares the fate of its original
			continue
		case len(labels.Missing) > 0 && o.Delivery == plan.Impossible:
			t.impossible++
		case len(labels.Missing) > 0:
			t.withheld[labels.Reason()]++
		case len(labels.Skipped) > 0:
			t.skipped++
		case len(labels.Values) > 0:
			t.labelled++
			if o.Delivery == plan.ByStandIn {
				t.labelledStandIns++
			}
		}
		if o.Delivery == plan.ByStandIn {
			t.standIns++
		}
		lost := maps.Clone(labels.Overridden)
		if pods := o.Pods[field.Labels]; pods != nil {
			maps.Copy(lost, pods.Overridden)
			if len(pods.Missing) > 0 {
				t.pods = append(t.pods, fmt.Sprintf("The pods of %s lack %s: %s.", o.Name, diag.Count(len(pods.Missing), "label"), pods.Reason()))
			}
		}
		for k, v := range lost {
			t.overridden[k+"="+v]++
		}
	}
	return t
}

// shortfall tells of the labels that do not arrive.
func (t tally) shortfall() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if t.skipped > 0 {
		add("%s skipped by kind.", diag.Count(t.skipped, "object"))
	}
	for _, reason := range slices.Sorted(maps.Keys(t.withheld)) {
		add("%s not labelled: %s.", diag.Count(t.withheld[reason], "object"), reason)
	}
	if t.impossible > 0 {
		add("%s that no bundle can label; \"olmlabel plan\" lists them.", diag.Count(t.impossible, "object"))
	}
	lines = append(lines, t.pods...)
	for _, label := range slices.Sorted(maps.Keys(t.overridden)) {
		add("%s gives way to a more specific value on %s.", label, diag.Count(t.overridden[label], "object"))
	}
	return lines
}

// Outcome says, below a heading, what becomes of an expansion's labels. The remarks go before its last line.
func Outcome(heading string, r *rewrite.Result, remarks ...string) string {
	p, t := r.Plan, tallyOf(r.Plan)
	lines := slices.Concat([]string{heading, fmt.Sprintf("%s labelled, %d of them through stand-ins.", diag.Count(t.labelled, "object"), t.labelledStandIns)},
		t.shortfall(), retired(r), remarks)
	if p.Settings.IsV1() && t.impossible+len(t.withheld) > 0 {
		lines = append(lines, `A cluster's admin can label the rest with "olmlabel policy --olm v1".`)
	}
	switch {
	case len(p.Moved) > 0:
		lines = append(lines, movedFor(p), "Never offer it to OLM v0, which would leave its accounts, roles and bindings behind on uninstall.")
	case p.PinnedTo != "":
		lines = append(lines, fmt.Sprintf("The bundle is now for the namespace %q only, and for OLM v0 (0.28 or later) only.", p.PinnedTo))
	case t.standIns > 0:
		lines = append(lines, "The bundle is now for OLM v0 (0.28 or later) only, in any namespace.")
	}
	return strings.Join(lines, "\n  ") + "\n"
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
	if opts.Namespace != "" && r.Plan.PinnedTo == "" && tallyOf(r.Plan).standIns == 0 {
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
	if len(r.Retired) == 0 {
		return nil
	}
	return []string{"Removed what the last run had added: " + strings.Join(r.Retired, ", ") + "."}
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
