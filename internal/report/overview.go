package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Overview renders plans for a terminal of some width: for each kind, what gets labelled, and why the rest does not.
func Overview(plans []*plan.Plan, width int) string {
	var parts []string
	for _, p := range plans {
		parts = append(parts, overview(p, width))
	}
	return finding.Printable(strings.Join(parts, "\n") + "\nAdd --full to list every object with its labels.\n")
}

// overviewRow counts the objects of one kind that share a fate.
type overviewRow struct{ kind, whyNot string }

func overview(p *plan.Plan, width int) string {
	total := TallyOf(p.Objects, field.Labels)
	out := wrap("", fmt.Sprintf("%s: %s on OLM %s: %s would be labelled.",
		p.Tree.Name, p.CSV.Name, p.Target.Traits().Name, total.Share()), width)
	if install := p.Declared.Install[field.Labels]; len(install) > 0 {
		out += wrap("Labels for all: ", strings.ReplaceAll(labels.Set(install.Texts()).String(), ",", ", "), width)
	}
	out += "\n" + kindTable(p.Objects, width) + "\n"
	if total.BeyondReach > 0 {
		out += wrap("", fmt.Sprintf(`No bundle can label %d of them. "olmlabel policy" can.`, total.BeyondReach), width)
	}
	for _, line := range slices.Concat(total.pods, otherFields(p)) {
		out += wrap("", line, width)
	}
	return out
}

// kindTable has a row for each kind, and a further one for each further reason.
func kindTable(objects []*plan.Object, width int) string {
	counts := map[overviewRow]int{}
	reasons := map[string][]string{}
	kindWidth := len("KIND")
	for _, o := range objects {
		row := overviewRow{finding.OneLine(o.Kind), whyNot(o)}
		counts[row]++
		kindWidth = max(kindWidth, len(row.kind))
		known := reasons[row.kind]
		if row.whyNot != "" && counts[row] == 1 {
			known = append(known, row.whyNot)
		}
		reasons[row.kind] = known
	}

	cells := func(kind, labelled, not string) string {
		return fmt.Sprintf("%-*s  %8s  %4s  ", kindWidth, kind, labelled, not)
	}
	row := func(lead, why string) string {
		const narrowest = 25
		if width-len(lead) < narrowest && why != "" {
			return strings.TrimRight(lead, " ") + "\n" + wrap("  ", why, width)
		}
		return wrap(lead, why, width)
	}
	out := cells("KIND", "LABELLED", "NOT") + "WHY NOT\n"
	for _, kind := range slices.Sorted(maps.Keys(reasons)) {
		name := kind
		labelled := strconv.Itoa(counts[overviewRow{kind: kind}])
		if len(reasons[kind]) == 0 {
			out += strings.TrimRight(cells(name, labelled, "0"), " ") + "\n"
		}
		for _, why := range reasons[kind] {
			out += row(cells(name, labelled, strconv.Itoa(counts[overviewRow{kind, why}])), why)
			name = ""
			labelled = ""
		}
	}
	return out
}

// whyNot says why an object lacks labels. It returns "" for one that has them all.
func whyNot(o *plan.Object) string {
	switch o.Fate(field.Labels) {
	case plan.BeyondReach, plan.HeldBack:
		return o.Labels().ReasonForMany()
	case plan.Skipped:
		return "skipped by " + o.SkippedBy
	case plan.Undeclared:
		return "no label is declared"
	}
	return ""
}

// wrap breaks text between words. Its further lines start below the first word.
func wrap(lead, text string, width int) string {
	var out strings.Builder
	line := lead
	for i, word := range strings.Fields(text) {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line+word) >= width:
			out.WriteString(line + "\n")
			line = strings.Repeat(" ", len(lead)) + word
		default:
			line += " " + word
		}
	}
	return out.String() + line + "\n"
}
