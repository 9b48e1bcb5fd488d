// Package verify compares a plan with a live cluster.
package verify

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Request names an installed operator, and the cluster that it is on.
type Request struct {
	Bundle   string
	Registry *image.Client
	Inputs   config.Inputs
	// Mode is the OperatorGroup's if it is not set.
	Mode                olm.InstallMode
	Kubeconfig, Context string
	// Fix adds the labels that are missing.
	Fix bool
}

// OLM writes the status of some objects many times a second while it installs.
var onConflict = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

type verifier struct {
	cluster *cluster
	plan    *plan.Plan
	// expanded is set if the bundle has been.
	expanded, fix bool
	found         diag.Problems
}

// Run returns the findings in the order of the plan.
func Run(ctx context.Context, r Request) findings.Bundle {
	v, err := prepare(ctx, r)
	if err != nil {
		return findings.Failed(r.Bundle, err)
	}
	for _, o := range v.plan.Objects {
		var exists bool
		err := retry.RetryOnConflict(onConflict, func() (err error) {
			exists, err = v.object(ctx, o)
			return err
		})
		if _, isStatus := err.(apierrors.APIStatus); isStatus { //nolint:errorlint // only a patch's own error is not explained yet
			err = v.cluster.explain("patch", o.Kind, err)
		}
		v.found.Add(findings.FromError(findings.CannotRun, r.Bundle, err)...)
		if o.Purpose == olm.CSV && !exists { // what has these names is then another release's or another operator's
			break
		}
	}
	return findings.Bundle{Path: r.Bundle, Findings: r.Inputs.Check().Enabled(v.found)}
}

func prepare(ctx context.Context, r Request) (*verifier, error) {
	refs := source.Find([]string{r.Bundle})
	if len(refs) > 1 {
		return nil, diag.Errorf(diag.Pos{File: r.Bundle}, "name the one that is installed", "the folder holds %d bundles", len(refs))
	}
	src, err := refs[0].Load(ctx, r.Registry)
	if err != nil {
		return nil, err
	}
	settings, err := src.Settings(r.Inputs, source.Always)
	if err != nil {
		return nil, err
	}
	if settings.Namespace == "" {
		return nil, diag.Errorf(diag.Pos{File: "--namespace"}, "name the namespace that the operator is installed in", "the flag is missing")
	}
	v := &verifier{expanded: src.Lock != nil, fix: r.Fix}
	if v.cluster, err = connect(r.Kubeconfig, r.Context); err != nil {
		return nil, err
	}
	if r.Mode.Type == "" && !settings.IsV1() {
		if r.Mode, err = v.cluster.installMode(ctx, settings.Namespace); err != nil {
			return nil, err
		}
	}
	if v.plan, err = plan.New(src.Snapshot, settings, r.Mode); err != nil {
		return nil, err
	}
	return v, v.plan.RequireLabels()
}

func (v *verifier) add(check string, o *plan.Object, fix, format string, args ...any) {
	v.found = append(v.found, diag.Named(check, o.Pos(v.plan.Snapshot), fix, format, args...))
}

// warn adds a finding that is only a warning, whatever its check's usual severity.
func (v *verifier) warn(check string, o *plan.Object, fix, format string, args ...any) {
	v.add(check, o, fix, format, args...)
	v.found[len(v.found)-1].Severity = diag.Warning
}

func describe(o *plan.Object, name string) string {
	return o.Kind + " " + path.Join(o.Namespace, name)
}

func (v *verifier) object(ctx context.Context, o *plan.Object) (exists bool, err error) {
	found, err := v.cluster.find(ctx, o)
	if err != nil {
		return false, err
	}
	switch name := describe(o, cmp.Or(o.Name, o.GenerateName+"<random>")); {
	case len(found) > 0:
	case o.Purpose == olm.CSV:
		v.add(findings.NotInstalled, o, "name the version that is installed, and its namespace", "%s is not on the cluster", name)
	case o.CopyOf != nil:
		v.warn("object-absent", o, "nothing, if the account has these rights from elsewhere: OLM then makes no copy", "%s is not on the cluster", name)
	default:
		v.add("object-absent", o, "check that the CSV has succeeded, and that it came from this very bundle", "%s is not on the cluster", name)
	}
	for _, live := range found {
		if err := v.compare(ctx, o, live); err != nil {
			return true, err
		}
		if o.Pods[field.Labels] != nil {
			err = v.comparePods(ctx, o)
		}
	}
	return len(found) > 0, err
}

// differences splits what have lacks of want into the keys that it lacks and those with another value.
func differences(want, have map[string]string) (missing, other labels.Set) {
	missing, other = labels.Set{}, labels.Set{}
	for k, value := range want {
		if got, has := have[k]; !has {
			missing[k] = value
		} else if got != value {
			other[k] = got
		}
	}
	return missing, other
}

func (v *verifier) compare(ctx context.Context, o *plan.Object, live metav1.PartialObjectMetadata) error {
	name, want, carried := describe(o, live.Name), labels.Merge(o.Labels().Values, o.Labels().Wanted()), v.carries(o)
	missing, other := differences(want, live.Labels)
	leftOut := labels.Set{}
	for k, value := range missing {
		if !carried && o.Labels().Sources[k] != "" && v.plan.GoesStale(o, k, value) {
			leftOut[k] = value
			delete(missing, k)
		}
	}
	switch {
	case len(missing) == 0:
	case v.fix:
		if err := v.cluster.addLabels(ctx, o, live, missing); err != nil {
			return err
		}
		v.reportFix(o, name, missing)
	case v.expanded && !carried:
		v.warn("label-missing", o, `apply the output of "olmlabel policy", then run again with --fix`,
			"%s lacks %s, which this bundle does not deliver", name, missing)
	default:
		v.add("label-missing", o, "run again with --fix, and install from the expanded bundle or with the policy", "%s lacks %s", name, missing)
	}
	for _, k := range slices.Sorted(maps.Keys(other)) {
		v.add("label-differs", o, `correct it with "kubectl label --overwrite"; --fix replaces no value`, "%s has %s=%s, not %s", name, k, other[k], want[k])
	}
	if len(leftOut) > 0 {
		v.add("label-left-out", o, "nothing, unless you select this object by it", "%s lacks %s: it names no CSV, so a version on it would not follow an upgrade", name, leftOut)
	}
	return nil
}

func (v *verifier) reportFix(o *plan.Object, name string, added labels.Set) {
	const fix = `apply the output of "olmlabel policy"`
	switch o.Purpose {
	case olm.APIRole:
		v.add("label-will-reset", o, fix, "added %s to %s; without the policy, OLM removes that the next time it looks at the CSV", added, name)
	case olm.Certificate:
		v.add("label-will-reset", o, fix, "added %s to %s; without the policy, OLM removes that when it renews the certificate or upgrades", added, name)
	default:
		v.add("label-added", o, "to keep labels through an upgrade, "+fix+", or install expanded bundles", "added %s to %s", added, name)
	}
}

func (v *verifier) comparePods(ctx context.Context, o *plan.Object) error {
	have, err := v.cluster.podLabels(ctx, o)
	if err != nil {
		return err
	}
	missing, other := differences(o.Pods[field.Labels].Values, have)
	for k := range other {
		missing[k] = o.Pods[field.Labels].Values[k]
	}
	report := v.warn
	if v.expanded {
		report = v.add
	}
	if len(missing) > 0 {
		report("label-missing", o, "install from the expanded bundle: neither the policy nor --fix changes a pod template",
			"the pods of %s lack %s", describe(o, o.Name), missing)
	}
	return nil
}

// carries reports whether the bundle is expanded, and has a file that labels the object or its original.
func (v *verifier) carries(o *plan.Object) bool {
	hasFile := o.Purpose == olm.Workload || v.plan.Current.Find(cmp.Or(o.CopyOf, o.Object).ID()) != nil
	return v.expanded && o.Delivery != plan.Impossible && hasFile
}
