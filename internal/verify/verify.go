// Package verify compares a plan with a live cluster.
package verify

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Job is one operator to look at.
type Job struct {
	Cluster   *Cluster
	Files     *source.Files
	Plan      *bundle.Plan
	Namespace string
	// Fix adds the labels that are missing.
	Fix bool
}

// OLM writes the status of some objects many times a second while it installs.
var onConflict = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

type verifier struct {
	Job
	found []findings.Finding
}

// Run returns the findings in the order of the plan.
func (j Job) Run(ctx context.Context) []findings.Finding {
	v := &verifier{Job: j}
	if !slices.ContainsFunc(j.Plan.Objects, func(o bundle.Object) bool { return len(policy.Wanted(o)) > 0 }) {
		return findings.FromError(findings.CannotRun, j.Plan.Path, diag.NoLabels(j.Files.Set.CSV.Pos("spec", "install", "spec")))
	}
	for i, o := range j.Plan.Objects {
		var installed bool
		err := retry.RetryOnConflict(onConflict, func() (err error) {
			installed, err = v.object(ctx, o)
			return err
		})
		if _, isStatus := err.(apierrors.APIStatus); isStatus { //nolint:errorlint // only a patch's own error is not explained yet
			err = j.Cluster.explain("patch", o.Kind, err)
		}
		for _, f := range findings.FromError(findings.CannotRun, j.Plan.Path, err) {
			if !slices.Contains(v.found, f) {
				v.found = append(v.found, f)
			}
		}
		// The first is the CSV. Without it, what has these names is another release's or another operator's.
		if i == 0 && !installed {
			break
		}
	}
	return v.found
}

func (v *verifier) add(check string, o bundle.Object, fix, format string, args ...any) *findings.Finding {
	v.found = append(v.found, findings.New(check, v.Files.Set.Locate(o.Kind, o.Name, o.Origin), fix, format, args...))
	return &v.found[len(v.found)-1]
}

func describe(o bundle.Object, name string) string {
	return o.Kind + " " + path.Join(o.Namespace, name)
}

func (v *verifier) object(ctx context.Context, o bundle.Object) (exists bool, err error) {
	found, err := v.Cluster.find(ctx, o, v.Plan.CSV, v.Namespace)
	if err != nil {
		return false, err
	}
	if len(found) == 0 && o.Kind == "ClusterServiceVersion" {
		v.add(findings.NotInstalled, o, "name the version that is installed, and its namespace", "%s is not on the cluster", describe(o, o.Name))
	} else if len(found) == 0 {
		f := v.add("object-absent", o, "check that the CSV has succeeded, and that it came from this very bundle",
			"%s is not on the cluster", describe(o, cmp.Or(o.Name, o.GenerateName+"<random>")))
		if o.InstallModes != nil {
			f.Severity, f.Fix = findings.Warning, "nothing, if the account has these rights from elsewhere: OLM then makes no copy"
		}
	}
	for _, live := range found {
		if err := v.compare(ctx, o, live); err != nil {
			return true, err
		}
		if o.Pods != nil {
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

func (v *verifier) compare(ctx context.Context, o bundle.Object, live metav1.PartialObjectMetadata) error {
	name, want, carried := describe(o, live.Name), labels.Merge(o.Labels, policy.Wanted(o)), v.carries(o)
	missing, other := differences(want, live.Labels)
	leftOut := labels.Set{}
	for k, value := range missing {
		if !carried && o.Sources[k] != bundle.FromManifest && policy.LeavesOut(v.Plan, o, k, value) {
			leftOut[k] = value
			delete(missing, k)
		}
	}
	switch {
	case len(missing) == 0:
	case v.Fix:
		if err := v.Cluster.addLabels(ctx, o, live, missing); err != nil {
			return err
		}
		v.reportFix(o, name, missing)
	case v.isExpanded() && !carried:
		v.add("label-missing", o, `apply the output of "olmlabel policy", then run again with --fix`,
			"%s lacks %s, which this bundle does not deliver", name, missing).Severity = findings.Warning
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

func (v *verifier) reportFix(o bundle.Object, name string, added labels.Set) {
	const fix = `apply the output of "olmlabel policy"`
	switch {
	case o.Delivery == bundle.Impossible && o.Kind == "ClusterRole":
		v.add("label-will-reset", o, fix, "added %s to %s; without the policy, OLM removes that the next time it looks at the CSV", added, name)
	case o.Delivery == bundle.Impossible && strings.HasSuffix(o.Name, "-service-cert"):
		v.add("label-will-reset", o, fix, "added %s to %s; without the policy, OLM removes that when it renews the certificate or upgrades", added, name)
	default:
		v.add("label-added", o, "to keep labels through an upgrade, "+fix+", or install expanded bundles", "added %s to %s", added, name)
	}
}

func (v *verifier) comparePods(ctx context.Context, o bundle.Object) error {
	have, err := v.Cluster.podLabels(ctx, o)
	if err != nil {
		return err
	}
	missing, other := differences(o.Pods.Labels, have)
	for k := range other {
		missing[k] = o.Pods.Labels[k]
	}
	if len(missing) > 0 {
		f := v.add("label-missing", o, "install from the expanded bundle: neither the policy nor --fix changes a pod template",
			"the pods of %s lack %s", describe(o, o.Name), missing)
		if !v.isExpanded() {
			f.Severity = findings.Warning
		}
	}
	return nil
}

func (v *verifier) isExpanded() bool { return v.Files.Tree.Files[lock.Path] != nil }

// carries reports whether the bundle is expanded, and has a file that labels the object or its original.
func (v *verifier) carries(o bundle.Object) bool {
	if o.InstallModes != nil {
		o.Kind = strings.TrimPrefix(o.Kind, "Cluster")
	}
	return v.isExpanded() && o.Delivery != bundle.Impossible && (o.Kind == "Deployment" || v.Files.Set.Find(o.Kind, o.Name) != nil)
}
