package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// warnings names every label of the plan that the policy does not deliver.
func (t *table) warnings() (out []diag.Problem) {
	warn := func(pos diag.Pos, fix, format string, args ...any) {
		if w := diag.Named("", pos, fix, format, args...); !slices.Contains(out, w) {
			out = append(out, w)
		}
	}
	for _, w := range t.plan.Warnings {
		if w.Name != "suggested-namespace" && w.Name != "covered-permissions" { // those are about stand-ins
			warn(diag.Pos{File: w.File, Line: w.Line}, w.Fix, "%s", w.Message)
		}
	}
	csvName := t.files.Set.CSV.Pos("metadata", "name")
	if t.release.prefix == "" {
		warn(csvName, "make the policy again for each release", "the name %s holds no version, so the policy knows no other release", t.plan.CSV)
	}
	leftOut := map[string]int{}
	for _, o := range t.plan.Objects {
		at := func() diag.Pos { return t.files.Set.Locate(o.Kind, o.Name, o.Origin) }
		for k, v := range Wanted(o) {
			if LeavesOut(t.plan, o, k, v) {
				leftOut[k]++
			}
		}
		if _, known := manifest.Kinds[o.Kind]; !known {
			warn(at(), "take it out of the bundle", "OLM does not install the kind %s, so the policy does not match it", o.Kind)
		}
		if o.Pods != nil {
			warn(at(), `deliver them with "olmlabel expand"`, "the labels for the pods of %s are left out: the policy changes only metadata.labels", o.Name)
		}
		if lost := t.undecided(o); len(lost) > 0 {
			warn(at(), "pass --namespace, which makes its name known", "admission cannot tell the %s of %s from another entry's, so it gets only what they agree on, and not %s",
				o.Kind, o.Origin, strings.Join(lost, ", "))
		}
	}
	for _, k := range slices.Sorted(maps.Keys(leftOut)) {
		warn(csvName, "nothing, unless you select these objects by it",
			"%s is left off %s that name no CSV, such as the roles for each API: after an upgrade it would be wrong", k, diag.Count(leftOut[k], "object"))
	}
	return out
}

// undecided returns the keys that an object loses because it looks like another.
func (t *table) undecided(o bundle.Object) (lost []string) {
	if t.named || !o.NameDependsOnNamespace {
		return nil
	}
	row := t.rows[entryKey(o, t.entries[o.Origin])]
	for k := range Wanted(o) {
		if _, kept := row[k]; !kept {
			lost = append(lost, k)
		}
	}
	slices.Sort(lost)
	return lost
}
