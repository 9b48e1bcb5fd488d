package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Overview renders plans for a terminal of some width: for each kind, what gets labelled, and why the rest does not.
func Overview(plans []*plan.Plan, width int) string {
	var parts []string
	for _, p := range plans {
		parts = append(parts, overview(p, width))
	}
	return diag.Printable(strings.Join(parts, "\n") + "\nAdd --full to list every object with its labels.\n")
}

// kindCount counts the objects of one kind. reasons holds the numbers of its footnotes.
type kindCount struct {
	labelled, not int
	reasons       []int
}

func overview(p *plan.Plan, width int) string {
	counts, reasons, total := map[string]*kindCount{}, []string{}, kindCount{}
	for _, o := range p.Objects {
		if counts[o.Kind] == nil {
			counts[o.Kind] = &kindCount{}
		}
		c, why := counts[o.Kind], whyNot(o)
		if why == "" {
			c.labelled, total.labelled = c.labelled+1, total.labelled+1
			continue
		}
		if !slices.Contains(reasons, why) {
			reasons = append(reasons, why)
		}
		c.not, total.not, c.reasons = c.not+1, total.not+1, append(c.reasons, slices.Index(reasons, why)+1)
	}
	rows := "KIND\tLABELLED\tNOT\tWHY NOT\n"
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		c := counts[kind]
		notes := strings.Trim(fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(c.reasons)))), "[]")
		rows += fmt.Sprintf("%s\t%d\t%d\t%s\n", diag.OneLine(kind), c.labelled, c.not, notes)
	}
	out := wrap("", fmt.Sprintf("%s: %s on OLM %s: %d of %s would be labelled.", p.Tree.Name, p.CSV.Name,
		cmp.Or(p.Settings.OLM, olm.V0), total.labelled, diag.Count(len(p.Objects), "object")), width)
	if install := p.Declared.Install[field.Labels]; len(install) > 0 {
		out += wrap("Labels for all: ", strings.ReplaceAll(labels.Set(install.Values()).String(), ",", ", "), width)
	}
	out += "\n" + align(rows) + "\n"
	for i, why := range reasons {
		out += wrap(fmt.Sprintf("%d. ", i+1), why, width)
	}
	for _, line := range slices.Concat(tallyOf(p, field.Labels).pods, otherFields(p)) {
		out += wrap("", line, width)
	}
	return out
}

// whyNot says why an object lacks labels, and what would help. It returns "" for one that has them all.
func whyNot(o *plan.Object) string {
	switch out := o.Labels(); {
	case len(out.Missing) > 0 && o.Delivery == plan.Impossible:
		return "No bundle can label such an object: " + out.Reason() + `. Use "olmlabel policy".`
	case len(out.Missing) > 0:
		return sentence(cmp.Or(plainer[olm.Obstacle(out.Reason())], out.Reason()))
	case len(out.Skipped) > 0:
		return "Skipped by " + o.SkippedBy + "."
	case len(out.Values) == 0:
		return "No label is declared for these: pass --label."
	}
	return ""
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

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
