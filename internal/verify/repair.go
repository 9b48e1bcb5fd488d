package verify

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/olmlabel/olmlabel/internal/cluster"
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
		errs = append(errs,
			diag.Errorf(diag.Pos{File: "--overwrite"}, "add --fix, and --dry-run to see what it would do",
				"it changes nothing by itself"))
	}
	if r.DryRun && !r.Fix && len(r.Remove) == 0 {
		errs = append(errs,
			diag.Errorf(diag.Pos{File: "--dry-run"}, "add --fix or --remove", "verify changes nothing anyway"))
	}
	for _, key := range r.Remove {
		if problem := field.Annotations.Check(diag.Pos{File: "--remove"}, key, "", false); problem != nil {
			errs = append(errs, problem)
		}
	}
	return errors.Join(errs...)
}

func isProtected(key string, marks olm.Marks) bool {
	return marks.Protects(field.Annotations, key) != nil || marks.Protects(field.Labels, key) != nil
}

func (a *audit) refuseRemovals(op *operator) error {
	var errs []error
	for _, key := range a.Remove {
		if op.plan.Selects(key) || isProtected(key, op.plan.Target.Marks()) {
			errs = append(errs, diag.Errorf(diag.Pos{File: "--remove"}, "leave it there",
				"a selector, an aggregation rule or Helm relies on %s in %s", key, op.title))
		}
	}
	return errors.Join(errs...)
}

// restartsPods holds for the CSV's annotations, which OLM copies to every pod template.
func restartsPods(o *plan.Object, slot field.Slot) bool {
	return o.Purpose == olm.CSV && slot.Field == field.Annotations
}

// inMetadata holds for what a patch of olmlabel's may touch.
func inMetadata(slot field.Slot) bool { return !slot.Pods && slot.ItemKey == "" }

// mend is a write to one object.
type mend struct {
	// changes maps each key to its new value, or to nil if it should go.
	changes map[field.Slot]map[string]*string
	cover   cover
	// behind is set if the write lets a policy catch up, and restarts if that changes a pod template.
	behind, restarts bool
	// refused is set if a change to the CSV's annotations is left out.
	refused bool
}

func (m mend) isNeeded() bool { return len(m.changes) > 0 || m.behind }

func (m mend) patch() cluster.Patch {
	return cluster.Patch{
		Labels:        m.changes[field.Slot{Field: field.Labels}],
		Annotations:   m.changes[field.Slot{Field: field.Annotations}],
		ManagedFields: m.cover.record,
	}
}

func (a *audit) mendFor(it *item) mend {
	m := mend{changes: map[field.Slot]map[string]*string{}}
	if !a.Fix && len(a.Remove) == 0 {
		return m
	}
	m.cover = it.cover()
	for _, g := range a.gapsOf(it) {
		acts := m.cover.wouldChange(g)
		m.behind = m.behind || (a.Fix && acts)
		m.restarts = m.restarts || (g.slot.Pods && acts)
		if !inMetadata(g.slot) {
			continue
		}
		changes := a.changesFor(it, g)
		if restartsPods(it.Object, g.slot) {
			// What is missing has a finding of its own.
			m.refused = !sets.KeySet(g.missing).IsSuperset(sets.KeySet(changes))
		} else if len(changes) > 0 {
			m.changes[g.slot] = changes
		}
	}
	return m
}

// wouldChange reports whether a policy would change the slot at the object's next write.
func (c cover) wouldChange(g gap) bool {
	if len(c.by) == 0 {
		return false
	}
	for k, value := range c.wants[g.slot] {
		if got, has := g.have[k]; !has || (got != value && g.recorded[k]) {
			return true
		}
	}
	for k := range g.recorded {
		if _, wanted := c.wants[g.slot][k]; !wanted {
			return true
		}
	}
	return false
}

func (a *audit) changesFor(it *item, g gap) map[string]*string {
	changes := map[string]*string{}
	for k, value := range g.missing {
		if a.Fix {
			changes[k] = &value
		}
	}
	for k, value := range g.differing {
		if a.Overwrite && (!g.slot.Selectable || !it.op.plan.Selects(k)) {
			changes[k] = &value
		}
	}
	for _, k := range a.Remove {
		if _, has := g.have[k]; has {
			changes[k] = nil
		}
	}
	return changes
}

// OLM writes the status of some objects many times a second while it installs.
var onConflict = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

// write patches an object, and leaves in it what the cluster made of that. It returns the object as it was before,
// or nil if next had nothing to write. next is asked again whenever the object has changed meanwhile.
func (a *audit) write(u *olm.Live, next func() (cluster.Patch, bool)) (before *olm.Live, err error) {
	err = retry.RetryOnConflict(onConflict, func() error {
		patch, isNeeded := next()
		if !isNeeded {
			return nil
		}
		after, err := a.send(u, patch)
		if err == nil {
			before = &olm.Live{Object: u.Object}
			u.Object = after.Object
		}
		if apierrors.IsConflict(err) {
			fresh, getErr := a.client.Get(u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName())
			if fresh == nil {
				return getErr
			}
			u.Object = fresh.Object
		}
		return err
	})
	return before, err
}

func (a *audit) send(u *olm.Live, patch cluster.Patch) (*olm.Live, error) {
	if !a.DryRun {
		return a.client.Patch(u, patch)
	}
	after := u.DeepCopy()
	after.SetLabels(patched(u.GetLabels(), patch.Labels))
	after.SetAnnotations(patched(u.GetAnnotations(), patch.Annotations))
	return after, nil
}

func patched(values map[string]string, changes map[string]*string) map[string]string {
	out := labels.Merge(values, nil)
	for k, value := range changes {
		delete(out, k)
		if value != nil {
			out[k] = *value
		}
	}
	return out
}

// repair patches an object as far as was asked, and says what that did.
func (a *audit) repair(it *item) error {
	var m mend
	before, err := a.write(it.live, func() (cluster.Patch, bool) {
		m = a.mendFor(it)
		return m.patch(), m.isNeeded()
	})
	if m.refused {
		it.add(diag.LabelDiffers, "change them in the bundle",
			"the annotations of %s stay as they are: a change would restart its pods", it)
	}
	if before == nil {
		return err
	}
	for _, f := range field.Metadata {
		a.reportRepair(it, field.Slot{Field: f}, before, m.cover)
	}
	return nil
}

// reportRepair goes by what the object has afterwards, since a policy may have had its say.
func (a *audit) reportRepair(it *item, slot field.Slot, before *olm.Live, c cover) {
	had := valuesOf(slot, before)
	added := map[string]string{}
	replaced := map[string]string{}
	removed := maps.Clone(had)
	has := valuesOf(slot, it.live)
	for _, k := range slices.Sorted(maps.Keys(has)) {
		if old, was := had[k]; !was {
			added[k] = has[k]
		} else if old != has[k] {
			replaced[k] = has[k]
		}
		delete(removed, k)
		if slices.Contains(a.Remove, k) && !restartsPods(it.Object, slot) {
			it.add(diag.LabelDiffers, removeFromPolicy, "%s has %s again: a policy puts it back", it, k)
		}
	}
	f := slot.Field
	if len(added) > 0 {
		it.reportWritten(diag.LabelAdded, c.keeps(slot, added), c.unseen,
			"%s %s to %s", a.did("added", "would add"), spell(f, added), it)
	}
	if len(replaced) > 0 {
		it.reportWritten(diag.LabelReplaced, c.keeps(slot, replaced), c.unseen,
			"%s %s on %s, in place of another value", a.did("set", "would set"), spell(f, replaced), it)
	}
	if len(removed) > 0 {
		it.add(diag.LabelRemoved, "if its bundle has it, take it out there too",
			"%s %s from %s", a.did("removed", "would remove"), spell(f, removed), it)
	}
	marks := it.op.plan.Target.Marks()
	byOLM := slot.WrittenBy(before.GetManagedFields(), marks.Managers...)
	changed := slices.Collect(maps.Keys(labels.Merge(replaced, removed)))
	if marks.Restores && slices.ContainsFunc(changed, func(k string) bool { return byOLM[k] }) {
		it.add(diag.LabelWillReset, "change it in the bundle",
			"OLM will restore the bundle's values on %s", it)
	}
}

const removeFromPolicy = "apply a policy without it, or delete the policy"

func (r Repair) did(past, conditional string) string {
	if r.DryRun {
		return conditional
	}
	return past
}

// reportWritten says how long a change will last.
func (it *item) reportWritten(check *diag.Check, kept, unseen bool, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	policy := `apply the output of "olmlabel policy --all"`
	if len(it.op.policies) > 0 {
		policy = "make the policy again and apply it, since it does not have this"
	}
	switch {
	case kept:
		it.add(check, "none is needed: the applied policy keeps it", "%s", what)
	case unseen:
		it.add(check, "run this again after each upgrade: Kyverno does not see this object", "%s", what)
	case it.Resets != "":
		it.add(diag.LabelWillReset, policy, "%s; without the policy, OLM removes that %s", what, it.Resets)
	default:
		it.add(check, "an upgrade may lose it; to keep it, "+policy, "%s", what)
	}
}
