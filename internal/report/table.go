// Package report prints plans and expansions, one file for each format.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan/view"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Table renders plans for people. Objects whose labels share one fate form a group, so that the labels
// are spelled once.
func Table(plans []*view.Plan) string {
	var out strings.Builder
	for i, p := range plans {
		if i > 0 {
			out.WriteString("\n")
		}
		scope := strings.Join(p.InstallModes, ", ")
		if p.OLM != "" {
			scope = fmt.Sprintf("OLM %s, %s", p.OLM, scope)
		}
		fmt.Fprintf(&out, "%s: %s, %s (%s)\n", p.Path, p.CSV, finding.Count(len(p.Objects), "object"), scope)
		var order []string
		groups := map[string][]view.Object{}
		for _, o := range p.Objects {
			key := valueRows(o)
			if groups[key] == nil {
				order = append(order, key)
			}
			groups[key] = append(groups[key], o)
		}
		rows := "KIND\tNAMESPACE\tNAME\tDELIVERY\tNOTE\n"
		for _, key := range order {
			rows += objectRows(groups[key])
		}
		lines := slices.Collect(strings.Lines(output.Align(rows)))
		out.WriteString("\n" + lines[0])
		lines = lines[1:]
		for _, key := range order {
			n := len(groups[key])
			out.WriteString("\n" + strings.Join(lines[:n], "") + output.Align(cmp.Or(key, "    no labels\n")))
			lines = lines[n:]
		}
		if csv := p.UninstalledCSV; csv != nil {
			out.WriteString("\nThe CSV is not installed, and only catalogs show these:\n" + output.Align(valueRows(*csv)))
		}
		if slices.ContainsFunc(p.Objects, func(o view.Object) bool { return o.NameDependsOnNamespace }) {
			out.WriteString("\n* the name depends on the install namespace\n")
		}
	}
	return out.String()
}

func objectRows(objects []view.Object) string {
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
		rows += strings.Join([]string{
			finding.OneLine(o.Kind),
			cmp.Or(o.Namespace, "-"),
			finding.OneLine(name),
			string(o.Delivery),
			finding.OneLine(strings.Join(notes, "; ")),
		}, "\t") + "\n"
	}
	return rows
}

// valueRows spells all that an object gets, and all that it does not.
func valueRows(o view.Object) string {
	skipped := "by " + cmp.Or(o.SkippedBy, "kind")
	rows := fieldRows(field.Labels, asValues(o.LabelSet), "", skipped)
	if o.Pods != nil {
		rows += withReason(field.Labels, new(asValues(*o.Pods)), "pod ", "")
	}
	if o.Kind == "ClusterServiceVersion" && o.SkippedBy == "" {
		skipped = "because OLM would copy it to every pod"
	}
	return rows + withReason(field.Annotations, o.Annotations, "", skipped) +
		withReason(field.Annotations, o.PodAnnotations, "pod ", "") +
		withReason(field.PullSecrets, o.ImagePullSecrets, "", skipped)
}

func asValues(s view.LabelSet) view.ValueSet {
	return view.ValueSet{
		Values:     s.Labels,
		Missing:    s.Missing,
		Reason:     s.Reason,
		Sources:    s.Sources,
		Overridden: s.Overridden,
		Skipped:    s.Skipped,
	}
}

func withReason(f *field.Field, s *view.ValueSet, where, skipped string) string {
	if s == nil {
		return ""
	}
	rows := fieldRows(f, *s, where, skipped)
	if s.Reason != "" {
		rows += "    " + s.Reason + "\n"
	}
	return rows
}

func fieldRows(f *field.Field, s view.ValueSet, where, skipped string) string {
	var rows strings.Builder
	which := ""
	if f != field.Labels {
		which = " " + f.Noun
	}
	for _, k := range slices.Sorted(maps.Keys(s.Values)) {
		source := s.Sources[k]
		if _, contested := s.Missing[k]; contested {
			source = view.FromManifest
		}
		if lost, ok := s.Overridden[k]; ok {
			source += fmt.Sprintf(", over %.63q", lost)
		}
		fmt.Fprintf(&rows, "    %s%s\t%s\tfrom %s\n", where, f.Noun, pair(f, k, s.Values[k]), source)
	}
	for _, k := range slices.Sorted(maps.Keys(s.Missing)) {
		fmt.Fprintf(&rows, "    %sMISSING%s\t%s\tfrom %s\n", where, which, pair(f, k, s.Missing[k]), s.Sources[k])
	}
	for _, k := range slices.Sorted(maps.Keys(s.Skipped)) {
		fmt.Fprintf(&rows, "    skipped%s\t%s\t%s\n", which, pair(f, k, s.Skipped[k]), skipped)
	}
	return rows.String()
}

// pair keeps any text on one short line.
func pair(f *field.Field, key, value string) string {
	const longest = 63
	switch {
	case f == field.Labels:
		return finding.OneLine(key + "=" + value)
	case f.ItemKey != "":
		return key
	case utf8.RuneCountInString(value) > longest:
		return fmt.Sprintf("%s=%.*q...", key, longest, value)
	}
	return fmt.Sprintf("%s=%q", key, value)
}
