package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/bundle"
)

// Warnings renders a plan's warnings.
func Warnings(p *bundle.Plan) string {
	var out strings.Builder
	for _, w := range p.Warnings {
		out.WriteString("warning: " + w + "\n")
	}
	return out.String()
}

// tally counts the objects of a plan by what became of their labels.
type tally struct {
	labelled, standIns, impossible int
	withheld, overridden           map[string]int
	pods                           []string
}

func tallyOf(p *bundle.Plan) tally {
	t := tally{withheld: map[string]int{}, overridden: map[string]int{}}
	for _, o := range p.Objects {
		switch {
		case o.InstallModes != nil: // a copy shares the fate of its original
			continue
		case o.Delivery == bundle.Withheld:
			t.withheld[o.Reason]++
		case len(o.Missing) > 0:
			t.impossible++
		case len(o.Labels) > 0:
			t.labelled++
		}
		if o.Delivery == bundle.StandIn {
			t.standIns++
		}
		lost := map[string]string{}
		maps.Copy(lost, o.Overridden)
		if o.Pods != nil {
			maps.Copy(lost, o.Pods.Overridden)
			if o.Pods.Reason != "" {
				t.pods = append(t.pods, fmt.Sprintf("The pods of %s lack %s: %s.", o.Name, count(len(o.Pods.Missing), "label"), o.Pods.Reason))
			}
		}
		for k, v := range lost {
			t.overridden[k+"="+v]++
		}
	}
	return t
}

// Summary says what an expansion did and what it could not do. where tells what became of the files.
func Summary(x *bundle.Expansion, opts bundle.Options, where string) string {
	p, t := x.Plan, tallyOf(x.Plan)
	lines := []string{fmt.Sprintf("%s: %s%s", p.Path, fileCounts(x.Changes()), where)}
	add := func(format string, args ...any) { lines = append(lines, "  "+fmt.Sprintf(format, args...)) }

	add("%s labelled, %d of them through stand-ins.", count(t.labelled, "object"), t.standIns)
	for _, reason := range slices.Sorted(maps.Keys(t.withheld)) {
		add("%s not labelled: %s.", count(t.withheld[reason], "object"), reason)
	}
	if t.impossible > 0 {
		add("%s that no bundle can label; \"olmlabel plan\" lists them.", count(t.impossible, "object"))
	}
	for _, line := range t.pods {
		add("%s", line)
	}
	for _, label := range slices.Sorted(maps.Keys(t.overridden)) {
		add("%s gives way to a more specific value on %s.", label, count(t.overridden[label], "object"))
	}
	if len(x.Retired) > 0 {
		add("Removed what the last run had added: %s.", strings.Join(x.Retired, ", "))
	}
	if opts.ServiceAccounts {
		add("\"operator-sdk bundle validate\" rejects a shipped account that a deployment uses.")
	}
	switch {
	case p.PinnedTo != "":
		add("The bundle is now for the namespace %q only, and for OLM v0 (0.28 or later) only.", p.PinnedTo)
	case t.standIns > 0:
		add("The bundle is now for OLM v0 (0.28 or later) only, in any namespace.")
	case opts.Namespace != "":
		add("Nothing needed the namespace %q: the bundle installs in any, on OLM v0 and v1.", opts.Namespace)
	}
	return strings.Join(lines, "\n") + "\n"
}

func fileCounts(changes []bundle.Change) string {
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
	return fmt.Sprintf("%s edited, %d added, %d removed", count(edited, "file"), added, removed)
}
