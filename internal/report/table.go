// Package report prints plans and expansions, one file for each format.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
)

// table renders plans for people. Objects whose labels share one fate form a group, so that the labels
// are spelled once.
func table(plans []*bundle.Plan) string {
	var out strings.Builder
	for i, p := range plans {
		if i > 0 {
			out.WriteString("\n")
		}
		scope := strings.Join(p.InstallModes, ", ")
		if p.OLM != "" {
			scope = fmt.Sprintf("OLM %s, %s", p.OLM, scope)
		}
		fmt.Fprintf(&out, "%s: %s, %s (%s)\n", p.Path, p.CSV, diag.Count(len(p.Objects), "object"), scope)
		var order []string
		groups := map[string][]bundle.Object{}
		for _, o := range p.Objects {
			key := labelRows(o.LabelSet, "") + podRows(o)
			if groups[key] == nil {
				order = append(order, key)
			}
			groups[key] = append(groups[key], o)
		}
		rows := "KIND\tNAMESPACE\tNAME\tDELIVERY\tNOTE\n"
		for _, key := range order {
			rows += objectRows(groups[key])
		}
		lines := slices.Collect(strings.Lines(align(rows)))
		out.WriteString("\n" + lines[0])
		lines = lines[1:]
		for _, key := range order {
			n := len(groups[key])
			out.WriteString("\n" + strings.Join(lines[:n], "") + align(cmp.Or(key, "    no labels\n")))
			lines = lines[n:]
		}
		if slices.ContainsFunc(p.Objects, func(o bundle.Object) bool { return o.NameDependsOnNamespace }) {
			out.WriteString("\n* the name depends on the install namespace\n")
		}
	}
	return out.String()
}

func objectRows(objects []bundle.Object) string {
	rows := ""
	for _, o := range objects {
		name := cmp.Or(o.Name, o.GenerateName+"<random>")
		if o.NameDependsOnNamespace {
			name += " *"
		}
		notes := []string{o.Origin}
		if o.InstallModes != nil {
			notes = append(notes, strings.Join(o.InstallModes, ", ")+" only")
		}
		notes = slices.DeleteFunc(append(notes, o.Reason), func(s string) bool { return s == "" })
		rows += strings.Join([]string{o.Kind, cmp.Or(o.Namespace, "-"), name, string(o.Delivery), strings.Join(notes, "; ")}, "\t") + "\n"
	}
	return rows
}

func labelRows(s bundle.LabelSet, where string) string {
	var rows strings.Builder
	for _, k := range slices.Sorted(maps.Keys(s.Labels)) {
		source := s.Sources[k]
		if _, contested := s.Missing[k]; contested {
			source = bundle.FromManifest
		}
		if lost, ok := s.Overridden[k]; ok {
			source += fmt.Sprintf(", over %q", lost)
		}
		fmt.Fprintf(&rows, "    %slabel\t%s=%s\tfrom %s\n", where, k, s.Labels[k], source)
	}
	for _, k := range slices.Sorted(maps.Keys(s.Missing)) {
		fmt.Fprintf(&rows, "    %sMISSING\t%s=%s\tfrom %s\n", where, k, s.Missing[k], s.Sources[k])
	}
	for _, k := range slices.Sorted(maps.Keys(s.Skipped)) {
		fmt.Fprintf(&rows, "    skipped\t%s=%s\tby kind\n", k, s.Skipped[k])
	}
	return rows.String()
}

func podRows(o bundle.Object) string {
	if o.Pods == nil {
		return ""
	}
	rows := labelRows(*o.Pods, "pod ")
	if o.Pods.Reason != "" {
		rows += "    " + o.Pods.Reason + "\n"
	}
	return rows
}

func align(rows string) string {
	var padded, out strings.Builder
	w := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	_, _ = w.Write([]byte(rows)) // a Builder never fails
	_ = w.Flush()
	for line := range strings.Lines(padded.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return out.String()
}
