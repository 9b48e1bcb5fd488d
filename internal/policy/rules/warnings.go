package rules

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// refuseAggregation returns an error for the labels that no policy may add.
func refuseAggregation(p *plan.Plan) error {
	var errs []error
	var refused []string
	for _, o := range p.Objects {
		for _, k := range slices.Sorted(maps.Keys(o.Labels().Wanted())) {
			if o.IsRole() && p.Current.MayAggregate(k) && !slices.Contains(refused, k) {
				refused = append(refused, k)
				errs = append(errs,
					finding.Errorf(o.Pos(p.Snapshot), `take it out of the declaration; "olmlabel expand" can deliver it`,
						"a policy may not add %s (from %s): it would hand out the rules of later versions, which nobody has read",
						k, o.Labels().Sources[k]))
			}
		}
	}
	return errors.Join(errs...)
}

// Warn tells of something that an object does not get.
func (r *Rules) Warn(check *finding.Check, o *plan.Object, fix, format string, args ...any) {
	r.Warnings.Addf(check, o.Pos(r.Plan.Snapshot), fix, format, args...)
}

// warn names every value of the plan that a policy does not deliver.
func (r *Rules) warn() {
	p := r.Plan
	r.Warnings.Add(slices.Concat(p.Warnings, p.Refusals)...)
	if r.Name != r.FormerName {
		r.Warnings.Add(PolicyRenamed.At(p.NamePos(), "if you applied one for this operator, delete it and its binding",
			"an earlier olmlabel named this policy %s, a name that another operator's policy could have too",
			r.FormerName).AsNote())
	}
	if r.Versions.Prefix == "" && !p.Target.Marks().IsByRequest() {
		r.Warnings.Addf(PolicyForOneRelease, p.NamePos(), "make the policy again for each release",
			"the CSV's name %s holds no version, so the policy cannot recognise other releases", p.CSV.Name)
	}
	if csv := p.UninstalledCSV; csv != nil {
		r.Warn(PolicyCannotReach, csv, `deliver it with "olmlabel expand", for catalogs to show`,
			"the policy leaves out what is declared for the CSV, because OLM %s installs no CSV", p.Target.Traits().Name)
	}
	for _, o := range p.Objects {
		if !slices.Contains(r.Kinds, o.Kind) {
			r.Warn(PolicyCannotReach, o, "take it out of the bundle",
				"OLM does not install the kind %s, so the policy does not match it", o.Kind)
		}
		for _, f := range field.All {
			if o.Pods[f] != nil && !r.podTemplates {
				r.Warn(PodValuesLeftOut, o, `pass --pod-templates, or deliver them with "olmlabel expand"`,
					"the %s for the pods of %s are left out: the policy changes no pod template", f.Name, o.Name)
			}
			if lost := r.undecided(o, f); len(lost) > 0 {
				r.Warn(EntriesLookAlike, o, "pass --namespace, from which the object's name can be computed",
					"admission cannot tell the %s of %s from another entry's. It gets only the values that both entries have, "+
						"and not %s",
					o.Kind, o.Origin(), strings.Join(lost, ", "))
			}
		}
	}
	if slices.ContainsFunc(p.Objects, overwritesOwn) {
		r.Warnings.Add(replacesNothing(p.NamePos()))
	}
	if slices.ContainsFunc(p.Objects, getsInstance) {
		r.Warnings.Add(prunedByArgo(p.NamePos()))
	}
	r.warnOfPods()
	r.noteNamespace()
	r.warnOfVersions()
	r.noteSpread()
}

func getsInstance(o *plan.Object) bool {
	return o.Labels().Declares(label.Instance) && !o.Labels().Sources[label.Instance].WasOnDeployment
}

func prunedByArgo(pos finding.Pos) finding.Problem {
	return plan.InstanceOnCRD.At(pos, "use a key of your own",
		"Argo CD may take each object with %s for part of an application of that name, and prune it: a CRD with all "+
			"its objects", label.Instance)
}

func overwritesOwn(o *plan.Object) bool {
	return slices.ContainsFunc(field.All, func(f *field.Field) bool { return len(o.Fields[f].Replaced) > 0 })
}

func replacesNothing(pos finding.Pos) finding.Problem {
	return OverwriteLeftOut.At(pos, `let "olmlabel expand" replace the bundle's values`,
		"overwrite is left out: a policy never replaces a value that it did not add")
}

func podsRestart(pos finding.Pos) finding.Problem {
	return PodsRestart.At(pos, "apply it when the operators may restart",
		"the pods of an installed operator restart once, when its Deployment is next written, "+
			"and again when a value changes").AsNote()
}

func noPodValues() finding.Problem {
	return NoPodValues.At(finding.Pos{File: "--pod-templates"},
		`pass --pods, or set "pods: true", to give pods the labels of all objects`,
		"no values are declared for pods")
}

func (r *Rules) warnOfPods() {
	if !r.podTemplates {
		return
	}
	if !slices.ContainsFunc(field.Slots, func(s field.Slot) bool { return s.Pods && r.Tables[s] != nil }) {
		r.Warnings.Add(noPodValues())
		return
	}
	r.Warnings.Add(podsRestart(finding.Pos{File: "--pod-templates"}))
	for _, o := range r.Plan.Objects {
		if pods := o.Pods[field.Labels]; pods != nil && len(pods.Conflicts) > 0 {
			r.Warn(PodValuesLeftOut, o, "use another key",
				"the pods of %s do not get %s: %s", o.Name, strings.Join(pods.Conflicts, ", "), pods.Reason())
		}
	}
}

func (r *Rules) noteNamespace() {
	if r.Namespace != "" && !r.Plan.Target.Marks().IsByRequest() {
		r.Warnings.Add(PolicyInEveryNamespace.At(r.Plan.NamePos(),
			`for other values in each namespace, list them under namespaces in the config file, and use "olmlabel policy --all"`,
			"this policy acts on the operator in every namespace, not only in %q", r.Namespace).AsNote())
	}
}

// noteSpread tells of the labels that nobody asked for here.
func (r *Rules) noteSpread() {
	keys := map[string]bool{}
	for _, o := range r.Plan.Objects {
		for k := range o.Labels().Wanted() {
			if o.Purpose != olm.Workload && o.Labels().Sources[k].WasOnDeployment {
				keys[k] = true
			}
		}
	}
	if len(keys) > 0 && r.Plan.Settings.Spread == "" {
		r.Warnings.Add(VendorLabelsSpread.At(r.Plan.InstallPos("deployments"),
			"to add only your own, pass --spread none",
			"the policy also copies a deployment's own labels to its webhook objects: %s",
			strings.Join(slices.Sorted(maps.Keys(keys)), ", ")).AsNote())
	}
}

func (r *Rules) warnOfVersions() {
	p := r.Plan
	leftOut := map[string]int{}
	for _, o := range p.Objects {
		for f, out := range o.Fields {
			for k, v := range out.Wanted() {
				if p.GoesStale(o, f, k, v) && (out.Added[k] != "" || out.Missing[k] != "") {
					leftOut[k]++
				}
			}
		}
	}
	why := "Objects such as the roles for each API do not say which version they are of"
	if !p.Target.Marks().NamesVersion {
		why = "On OLM " + p.Target.Traits().Name + " nothing on an object names its version"
	}
	for _, k := range slices.Sorted(maps.Keys(leftOut)) {
		r.Warnings.Addf(VersionLeftOff, p.NamePos(), "none is needed, unless you rely on it there",
			"%s is left off %s, where it would be wrong after an upgrade. %s", k, finding.Count(leftOut[k], "object"), why)
	}
}

// undecided returns the keys that an object loses because it looks like another.
func (r *Rules) undecided(o *plan.Object, f *field.Field) []string {
	t := r.Tables[field.Slot{Field: f}]
	if t == nil || !t.KnowsEntries() || nameIsKnown(r.Plan, o) {
		return nil
	}
	kept := t.Rows[entryKey(o)]
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.Fields[f].Wanted())), func(k string) bool {
		_, ok := kept[k]
		return ok
	})
}
