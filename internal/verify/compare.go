package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

// OLM writes the status of some objects many times a second while it installs.
var onConflict = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

// verifier goes through one operator's objects.
type verifier struct {
	*operator
	Repair
	cluster *cluster
	policy  appliedPolicy
}

func (v *verifier) run(ctx context.Context) {
	if err := v.refuseRemovals(); err != nil {
		v.found.Add(findings.FromError(diag.CannotRun, v.title, err)...)
		return
	}
	if v.policy = v.cluster.policyFor(ctx, v.plan); v.policy.engine != "" {
		v.found.Addf("policy-applied", v.plan.NamePos(), "none is needed; when the labels change, make it again and apply it",
			"the %s policy %s is applied", v.policy.engine, v.policy.name)
	}
	if v.policy.sharesWebhook {
		v.found.Addf("policy-outdated", v.plan.NamePos(), `make it again with "olmlabel policy", and apply it`,
			"the Kyverno policy %s has no match condition. On Kyverno 1.17 and 1.18 it switches off other such policies",
			v.policy.name)
	}
	for _, o := range v.plan.Objects {
		var exists bool
		err := retry.RetryOnConflict(onConflict, func() (err error) {
			exists, err = v.object(ctx, o)
			return err
		})
		if diag.Unexplained(err) {
			err = v.cluster.explain("patch", o.Kind, err)
		}
		v.found.Add(findings.FromError(diag.CannotRun, v.title, err)...)
		if o.Purpose == olm.CSV && !exists { // what has these names is then another release's or another operator's
			break
		}
	}
}

// add adds a finding of its check's usual severity.
func (v *verifier) add(check string, o *plan.Object, fix, format string, args ...any) {
	v.found = append(v.found, diag.Named(check, o.Pos(v.plan.Snapshot), fix, format, args...))
}

// lowerLast makes a warning of the finding that was just added.
func (v *verifier) lowerLast() { v.found[len(v.found)-1].Severity = diag.Warning }

func describe(o *plan.Object, name string) string { return o.Kind + " " + path.Join(o.Namespace, name) }

func (v *verifier) object(ctx context.Context, o *plan.Object) (exists bool, err error) {
	found, err := v.cluster.find(ctx, o)
	if err != nil {
		return false, err
	}
	switch name := describe(o, cmp.Or(o.Name, o.GenerateName+"<random>")); {
	case len(found) > 0:
	case o.Purpose == olm.CSV:
		v.add(diag.NotInstalled, o, "name the version that is installed, and its namespace", "%s is not on the cluster", name)
	case o.CopyOf != nil:
		v.add("object-absent", o, "none is needed, if the account has these rights from elsewhere: OLM then makes no copy",
			"%s is not on the cluster", name)
		v.lowerLast()
	default:
		v.add("object-absent", o, "check that the install has succeeded, and that it came from this very bundle", "%s is not on the cluster", name)
	}
	for i := range found {
		live, err := v.repair(ctx, o, &found[i])
		if err != nil {
			return true, err
		}
		for _, f := range field.Metadata {
			v.report(o, live, v.gapOf(o, live, f))
		}
		if err := v.compareSpec(ctx, o); err != nil {
			return true, err
		}
	}
	return len(found) > 0, nil
}

// gap is how one field of an object differs from the plan.
type gap struct {
	field *field.Field
	// missing, differing and leftOut have the planned values. leftOut are missing on purpose.
	missing, differing, leftOut map[string]string
	// stale holds what a policy added, and nothing declares any more.
	stale map[string]string
}

func valuesOf(f *field.Field, live *metav1.PartialObjectMetadata) map[string]string {
	if f == field.Labels {
		return live.Labels
	}
	return live.Annotations
}

func (v *verifier) gapOf(o *plan.Object, live *metav1.PartialObjectMetadata, f *field.Field) gap {
	g := gap{f, map[string]string{}, map[string]string{}, map[string]string{}, map[string]string{}}
	out, have := o.Fields[f], valuesOf(f, live)
	want := out.Wanted()
	if f == field.Labels { // OLM rewrites some of an author's annotations, but none of the labels
		want = labels.Merge(out.Values, want)
	}
	for k, value := range want {
		switch got, has := have[k]; {
		case slices.Contains(v.Remove, k) || has && got == value:
		case has:
			g.differing[k] = value
		case !v.carries(o, f) && out.Declares(k) && v.plan.GoesStale(o, f, k, value):
			g.leftOut[k] = value
		default:
			g.missing[k] = value
		}
	}
	for k := range v.policy.added(f, live) {
		if _, wanted := want[k]; !wanted && !slices.Contains(v.Remove, k) {
			g.stale[k] = have[k]
		}
	}
	return g
}

func spell(f *field.Field, values map[string]string) string {
	if f == field.Labels {
		return labels.Set(values).String()
	}
	var all []field.Value
	for k, value := range values {
		all = append(all, field.Value{Field: f, Key: k, Value: value})
	}
	return field.Spell(all)
}

func (v *verifier) report(o *plan.Object, live *metav1.PartialObjectMetadata, g gap) {
	name, f := describe(o, live.Name), g.field
	switch missing := spell(f, g.missing); {
	case len(g.missing) == 0:
	case restartsPods(o, f):
		v.add("label-missing", o, "install from the expanded bundle: OLM would copy it to the pods, so --fix leaves it", "%s lacks %s", name, missing)
	case v.policy.reaches(o):
		v.add("label-missing", o, "run again with --fix: the applied policy acts only when an object is written", "%s lacks %s", name, missing)
		if v.expanded && !v.carries(o, f) {
			v.lowerLast()
		}
	case v.policy.engine != "":
		v.add("label-missing", o, "run again with --fix: Kyverno does not see this object", "%s lacks %s", name, missing)
	case v.expanded && !v.carries(o, f):
		v.add("label-missing", o, `apply the output of "olmlabel policy", then run again with --fix`,
			"%s lacks %s, which this bundle does not deliver", name, missing)
		v.lowerLast()
	default:
		v.add("label-missing", o, "run again with --fix, and install from the expanded bundle or with the policy", "%s lacks %s", name, missing)
	}
	for _, k := range slices.Sorted(maps.Keys(g.differing)) {
		v.reportOther(o, live, field.Value{Field: f, Key: k, Value: g.differing[k]})
	}
	if len(g.leftOut) > 0 {
		v.add("label-left-out", o, "none is needed, unless you select this object by it",
			"%s lacks %s: it names no CSV, so a version on it would not follow an upgrade", name, spell(f, g.leftOut))
	}
	if len(g.stale) > 0 {
		v.add("label-stale", o, "if the policy no longer has it, run again with --fix; if the policy is gone, use --remove",
			"%s has %s from a policy, and nothing here declares it", name, spell(f, g.stale))
	}
	if kept := o.Fields[f].Overridden; v.fromCluster && o.Purpose == olm.Workload {
		kept = maps.Clone(kept)
		maps.DeleteFunc(kept, func(k, _ string) bool { return o.Fields[f].Values[k] == "" })
		if len(kept) > 0 {
			v.add("label-left-out", o, "change the bundle, if you want yours there", "%s keeps a more specific value in place of %s", name, spell(f, kept))
		}
	}
}

func (v *verifier) reportOther(o *plan.Object, live *metav1.PartialObjectMetadata, want field.Value) {
	f, k := want.Field, want.Key
	what := fmt.Sprintf("%s has %s=%s, not %s", describe(o, live.Name), k, live.Labels[k], want.Value)
	if f != field.Labels {
		what = fmt.Sprintf("%s has the annotation %s=%.80q, not %.80q", describe(o, live.Name), k, live.Annotations[k], want.Value)
	}
	fix := "run again with --fix --overwrite"
	switch {
	case f.Selectable && v.plan.Selects(k):
		fix = "change the declaration: a selector uses this key, so --overwrite leaves it"
	case v.policy.reaches(o) && v.policy.added(f, live)[k]:
		fix = `apply the new output of "olmlabel policy" if you have not, then run again with --fix`
	}
	// With the bundle at hand, the plan would let an author's value win.
	if v.fromCluster && f.WrittenBy(live.ManagedFields, v.plan.Target.Marks().Managers...)[k] && !v.policy.added(f, live)[k] {
		v.add("label-differs", o, fix, "%s; that value came with its bundle", what)
		v.lowerLast()
		return
	}
	v.add("label-differs", o, fix, "%s", what)
}

// compareSpec looks at what is not in the object's own metadata, and so beyond --fix.
func (v *verifier) compareSpec(ctx context.Context, o *plan.Object) error {
	lacking := func(f *field.Field, place field.Place, want map[string]string) (string, error) {
		if len(want) == 0 {
			return "", nil
		}
		have, err := v.cluster.read(ctx, o, f, place)
		want = maps.Clone(want)
		maps.DeleteFunc(want, func(k, value string) bool { got, has := have[k]; return err != nil || has && got == value })
		return spell(f, want), err
	}
	secrets, err := lacking(field.PullSecrets, field.Manifest, o.Fields[field.PullSecrets].Wanted())
	if secrets != "" {
		v.add("label-missing", o, "install from the expanded bundle, or run again with --fix while a policy has it", "%s lacks %s", describe(o, o.Name), secrets)
	}
	for _, f := range field.Metadata {
		if o.Pods[f] == nil {
			continue
		}
		missing, podsErr := lacking(f, field.Pods, o.Pods[f].Values)
		if err = cmp.Or(err, podsErr); missing == "" {
			continue
		}
		v.add("label-missing", o, "install from the expanded bundle: neither the policy nor --fix changes a pod template",
			"the pods of %s lack %s", describe(o, o.Name), missing)
		if !v.expanded {
			v.lowerLast()
		}
	}
	return err
}

// carries reports whether the bundle is expanded, and has a file that gives a field to the object or its original.
func (v *verifier) carries(o *plan.Object, f *field.Field) bool {
	hasFile := o.Purpose == olm.Workload || v.plan.Current.Find(cmp.Or(o.CopyOf, o.Object).ID()) != nil
	return v.expanded && o.Delivery != plan.Impossible && o.Drops[f] == "" && hasFile
}
