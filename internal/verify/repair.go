package verify

import (
	"context"
	"errors"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Repair says what verify may change.
type Repair struct {
	// Fix adds the values that are missing, and with Overwrite replaces those that differ.
	Fix, Overwrite bool
	// Remove lists keys to take off, as labels and as annotations.
	Remove []string
	// DryRun only says what would change.
	DryRun bool
}

// Validate checks what can be checked without a cluster.
func (r Repair) Validate() error {
	var errs []error
	if r.Overwrite && !r.Fix {
		errs = append(errs, diag.Errorf(diag.Pos{File: "--overwrite"}, "add --fix, and --dry-run to see what it would do", "it changes nothing by itself"))
	}
	if r.DryRun && !r.Fix && len(r.Remove) == 0 {
		errs = append(errs, diag.Errorf(diag.Pos{File: "--dry-run"}, "add --fix or --remove", "verify changes nothing anyway"))
	}
	for _, key := range r.Remove {
		if problem := field.Annotations.Check(diag.Pos{File: "--remove"}, key, "", false); problem != nil {
			errs = append(errs, problem)
		}
	}
	return errors.Join(errs...)
}

func (v *verifier) refuseRemovals() error {
	var errs []error
	marks := v.plan.Target.Marks()
	for _, key := range v.Remove {
		if v.plan.Selects(key) || marks.Protects(field.Annotations, key) != nil || marks.Protects(field.Labels, key) != nil {
			errs = append(errs, diag.Errorf(diag.Pos{File: "--remove"}, "leave it there", "a selector, an aggregation rule or Helm relies on %s in %s", key, v.title))
		}
	}
	return errors.Join(errs...)
}

// restartsPods holds for the CSV's annotations, which OLM copies to every pod template.
func restartsPods(o *plan.Object, f *field.Field) bool {
	return o.Purpose == olm.CSV && f == field.Annotations
}

// changesFor returns what to patch, and whether a write would let an applied policy catch up.
func (v *verifier) changesFor(o *plan.Object, live *metav1.PartialObjectMetadata) (out changes, behind bool) {
	out, behind = changes{}, len(o.Fields[field.PullSecrets].Wanted()) > 0
	for _, f := range field.Metadata {
		g, change := v.gapOf(o, live, f), map[string]*string{}
		for k, value := range g.missing {
			if v.Fix {
				change[k] = &value
			}
		}
		for k, value := range g.differing {
			if v.Overwrite && (!f.Selectable || !v.plan.Selects(k)) {
				change[k] = &value
			}
		}
		for _, k := range v.Remove {
			if _, has := valuesOf(f, live)[k]; has {
				change[k] = nil
			}
		}
		switch {
		case len(change) == 0:
		case !restartsPods(o, f):
			out[f] = change
		case len(change) > len(g.missing):
			v.add("label-differs", o, "change them in the bundle", "the annotations of %s stay as they are: a change would restart its pods", describe(o, live.Name))
		}
		behind = behind || len(g.differing)+len(g.stale) > 0
	}
	return out, behind && v.Fix && v.policy.reaches(o)
}

// repair patches an object as far as was asked, says what that did, and returns the object as it is then.
func (v *verifier) repair(ctx context.Context, o *plan.Object, live *metav1.PartialObjectMetadata) (after *metav1.PartialObjectMetadata, err error) {
	change, behind := v.changesFor(o, live)
	switch {
	case v.DryRun:
		after = live.DeepCopy()
		after.Labels, after.Annotations = patched(live.Labels, change[field.Labels]), patched(live.Annotations, change[field.Annotations])
	case len(change) == 0 && !behind:
		return live, nil
	default:
		if after, err = v.cluster.patch(ctx, o, live, change); err != nil {
			return nil, err
		}
	}
	for _, f := range field.Metadata {
		v.reportRepair(o, f, live, after)
	}
	return after, nil
}

func patched(values map[string]string, change map[string]*string) map[string]string {
	out := labels.Merge(values, nil)
	for k, value := range change {
		if delete(out, k); value != nil {
			out[k] = *value
		}
	}
	return out
}

// reportRepair goes by what the object has afterwards, since a policy may have had its say.
func (v *verifier) reportRepair(o *plan.Object, f *field.Field, before, after *metav1.PartialObjectMetadata) {
	name, had, has := describe(o, before.Name), valuesOf(f, before), valuesOf(f, after)
	added, replaced, removed := map[string]string{}, map[string]string{}, maps.Clone(had)
	for k, value := range has {
		if old, was := had[k]; !was {
			added[k] = value
		} else if old != value {
			replaced[k] = value
		}
		if delete(removed, k); slices.Contains(v.Remove, k) && !restartsPods(o, f) {
			v.add("label-differs", o, "apply a policy without it, or delete the policy", "%s has %s again: a policy puts it back", name, k)
		}
	}
	remark := ""
	if o.Purpose == olm.Workload && f == field.Annotations {
		remark = "; that bumps its generation, but restarts no pod"
	}
	if len(added) > 0 {
		v.reportWritten(o, "label-added", v.did("added", "would add")+" "+spell(f, added)+" to "+name+remark)
	}
	if len(replaced) > 0 {
		v.reportWritten(o, "label-replaced", v.did("set", "would set")+" "+spell(f, replaced)+" on "+name+", in place of another value"+remark)
	}
	if len(removed) > 0 {
		v.add("label-removed", o, "if its bundle has it, take it out there too", "%s %s from %s%s", v.did("removed", "would remove"), spell(f, removed), name, remark)
	}
	marks := v.plan.Target.Marks()
	written := f.WrittenBy(before.ManagedFields, marks.Managers...)
	if marks.Restores && slices.ContainsFunc(slices.Collect(maps.Keys(labels.Merge(replaced, removed))), func(k string) bool { return written[k] }) {
		v.add("label-will-reset", o, "change it in the bundle", "%s has what was changed from its bundle, and OLM v1 will put that back", name)
	}
}

func (v *verifier) did(past, conditional string) string {
	if v.DryRun {
		return conditional
	}
	return past
}

func (v *verifier) reportWritten(o *plan.Object, check, what string) {
	const fix = `apply the output of "olmlabel policy"`
	switch {
	case v.policy.reaches(o):
		v.add(check, o, "none is needed, as long as the applied policy has it too", "%s", what)
	case v.policy.engine != "":
		v.add(check, o, "run this again after each upgrade: Kyverno does not see this object", "%s", what)
	case o.Resets != "":
		v.add("label-will-reset", o, fix, "%s; without the policy, OLM removes that %s", what, o.Resets)
	default:
		v.add(check, o, "to keep labels through an upgrade, "+fix+", or install expanded bundles", "%s", what)
	}
}
