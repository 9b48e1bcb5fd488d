package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

const leftBehind = "left behind"

// verifyLeftovers reports the objects of no operator, and lets --remove reach them. It never deletes one.
func (a *audit) verifyLeftovers() findings.Bundle {
	var found diag.Problems
	add := func(u *olm.Live, check, fix, format string, args ...any) {
		finding := diag.Named(check, diag.Pos{File: leftBehind}, fix, format, args...)
		finding.Object = refOf(u)
		found = append(found, finding)
	}
	for _, l := range a.leftovers {
		u := l.Object
		add(u, "left-behind", "if nothing needs it, delete it yourself; deleting a CRD deletes all objects of its kind",
			"%s is from %s, and no installed operator is known to have it", describeLive(u), cmp.Or(l.Operator, "OLM"))
		if a.down {
			continue
		}
		before, err := a.write(u, func() (cluster.Patch, bool) {
			patch := cluster.Patch{Labels: a.removable(u.GetLabels()), Annotations: a.removable(u.GetAnnotations())}
			return patch, len(patch.Labels)+len(patch.Annotations) > 0
		})
		a.fail(&found, leftBehind, err)
		if before == nil {
			continue
		}
		if back := a.removable(labels.Merge(u.GetLabels(), u.GetAnnotations())); len(back) > 0 {
			add(u, "label-differs", removeFromPolicy, "%s has %s again: a policy puts it back", describeLive(u), keysOf(back))
			continue
		}
		gone := a.removable(labels.Merge(before.GetLabels(), before.GetAnnotations()))
		add(u, "label-removed", "none is needed", "%s %s from %s", a.did("removed", "would remove"), keysOf(gone), describeLive(u))
	}
	return findings.Bundle{Path: leftBehind, Findings: a.checks.Enabled(found), IsRest: true}
}

// removable returns the change that takes the keys of --remove off, but for those that grant rights or steer an OLM.
func (a *audit) removable(have map[string]string) map[string]*string {
	out := map[string]*string{}
	for _, key := range a.Remove {
		steers := slices.ContainsFunc(targets.All, func(t olm.Target) bool { return isProtected(key, t.Marks()) })
		if _, has := have[key]; has && !steers && !label.Aggregates(key) {
			out[key] = nil
		}
	}
	return out
}

func keysOf(changes map[string]*string) string {
	return strings.Join(slices.Sorted(maps.Keys(changes)), ", ")
}
