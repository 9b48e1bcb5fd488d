package rules

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// refuse returns an error for the labels that no policy may add, or if there are none to add.
func refuse(p *plan.Plan) error {
	var errs []error
	var refused []string
	adds := false
	for _, o := range p.Objects {
		for _, k := range slices.Sorted(maps.Keys(o.Labels().Wanted())) {
			if adds = true; o.IsRole() && p.Current.MayAggregate(k) && !slices.Contains(refused, k) {
				refused = append(refused, k)
				errs = append(errs, diag.Errorf(o.Pos(p.Snapshot), `take it out of the declaration; "olmlabel expand" can deliver it`,
					"a policy may not add %s (from %s): it would hand out the rules of later versions, which nobody has read", k, o.Labels().Sources[k]))
			}
		}
	}
	if !adds {
		return diag.Errorf(p.InstallPos(), `deliver pod labels with "olmlabel expand", or declare labels for other objects`,
			"a policy would add none of the declared labels: it changes no pod template, and replaces no value")
	}
	return errors.Join(errs...)
}

// warn names every label of the plan that a policy does not deliver.
func (r *Rules) warn(p *plan.Plan) {
	r.Warnings.Add(p.Warnings...)
	if r.Versions.Prefix == "" {
		r.Warnings.Addf("", p.NamePos(), "make the policy again for each release",
			"the name %s holds no version, so the policy knows no other release", p.CSV.Name)
	}
	leftOut := map[string]int{}
	for _, o := range p.Objects {
		warn := func(fix, format string, args ...any) { r.Warnings.Addf("", o.Pos(p.Snapshot), fix, format, args...) }
		for k, v := range o.Labels().Wanted() {
			if p.GoesStale(o, k, v) {
				leftOut[k]++
			}
		}
		if _, known := manifest.Kinds[o.Kind]; !known {
			warn("take it out of the bundle", "OLM does not install the kind %s, so the policy does not match it", o.Kind)
		}
		if len(o.Pods) > 0 {
			warn(`deliver them with "olmlabel expand"`, "the labels for the pods of %s are left out: the policy changes only metadata.labels", o.Name)
		}
		if lost := r.undecided(p, o); len(lost) > 0 {
			warn("pass --namespace, which makes its name known",
				"admission cannot tell the %s of %s from another entry's, so it gets only what they agree on, and not %s",
				o.Kind, o.Origin(), strings.Join(lost, ", "))
		}
	}
	for _, k := range slices.Sorted(maps.Keys(leftOut)) {
		r.Warnings.Addf("", p.NamePos(), "nothing, unless you select these objects by it",
			"%s is left off %s that name no CSV, such as the roles for each API: after an upgrade it would be wrong", k, diag.Count(leftOut[k], "object"))
	}
}

// undecided returns the keys that an object loses because it looks like another.
func (r *Rules) undecided(p *plan.Plan, o *plan.Object) []string {
	if nameIsKnown(p, o) {
		return nil
	}
	kept := r.Labels[entryKey(o)]
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.Labels().Wanted())), func(k string) bool { _, ok := kept[k]; return ok })
}
