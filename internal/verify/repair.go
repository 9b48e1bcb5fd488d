package verify

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Repair says what verify may change.
type Repair struct {
	// Fix adds the values that are missing, and with Overwrite replaces those that differ.
	Fix, Overwrite bool
	// Remove lists keys to take off, as labels and as annotations.
	Remove []string
	// Undo takes off all that olmlabel's policies and Fix have put on, and their records.
	Undo bool
	// DryRun only says what would change.
	DryRun bool
}

// Changes reports whether any change is asked for.
func (r Repair) Changes() bool { return r.Fix || r.Undo || len(r.Remove) > 0 }

// Validate checks what can be checked without a cluster.
func (r Repair) Validate() error {
	var errs []error
	if r.Overwrite && !r.Fix {
		errs = append(errs,
			finding.Errorf(finding.Pos{File: "--overwrite"}, "add --fix, and --dry-run to see what it would do",
				"--overwrite changes nothing without --fix"))
	}
	if r.DryRun && !r.Changes() {
		errs = append(errs,
			finding.Errorf(finding.Pos{File: "--dry-run"}, "add --fix, --remove or --undo",
				"there is nothing to preview: verify changes nothing by default"))
	}
	if r.Undo && (r.Fix || len(r.Remove) > 0) {
		errs = append(errs,
			finding.Errorf(finding.Pos{File: "--undo"}, "run them one after the other",
				"cannot be combined with --fix or --remove"))
	}
	for _, key := range r.Remove {
		if problem := field.Annotations.Check(finding.Pos{File: "--remove"}, key, "", false); problem != nil {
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
			errs = append(errs, finding.Errorf(finding.Pos{File: "--remove"}, "leave it there",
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
	// returned holds the keys that go back to the policy.
	returned map[field.Slot][]string
	// behind is set if the write lets a policy catch up, and restarts if that changes a pod template.
	behind, restarts bool
	// refused is set if a change to the CSV's annotations is left out.
	refused bool
}

func (m mend) isNeeded() bool { return len(m.changes)+len(m.returned) > 0 || m.behind }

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
	if a.Fix {
		m.returned = it.disowned(m.cover)
	}
	if len(m.returned) > 0 {
		if m.cover.record == nil {
			m.cover.record = it.live.GetManagedFields()
		}
		m.cover.record = asFixed(it.live, m.cover.record, m.returned)
	}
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

// repair patches an object as far as was asked, and says what that did.
func (a *audit) repair(it *item) error {
	var m mend
	before, err := a.write(it.live, func() (cluster.Patch, bool) {
		m = a.mendFor(it)
		return m.patch(), m.isNeeded()
	})
	if m.refused {
		it.add(LabelDiffers, "change them in the bundle",
			"the annotations of %s stay as they are: a change would restart its pods", it)
	}
	if before == nil {
		return err
	}
	if len(m.returned) > 0 {
		it.addAs(finding.Note, RecordLost, "none is needed", "%s %s on %s back to the policy",
			a.did("gave", "would give"), spellSlots(m.returned), it)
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
			it.add(LabelDiffers, removeFromPolicy, "%s has %s again: a policy puts it back", it, k)
		}
	}
	f := slot.Field
	if len(added) > 0 {
		it.reportWritten(LabelAdded, c.keeps(slot, added), c.unseen,
			"%s %s to %s", a.did("added", "would add"), spell(f, added), it)
	}
	if len(replaced) > 0 {
		it.reportWritten(LabelReplaced, c.keeps(slot, replaced), c.unseen,
			"%s %s on %s, in place of another value", a.did("set", "would set"), spell(f, replaced), it)
	}
	if len(removed) > 0 {
		it.add(LabelRemoved, "if the operator's bundle has the key, remove it there too",
			"%s %s from %s", a.did("removed", "would remove"), spell(f, removed), it)
	}
	marks := it.op.plan.Target.Marks()
	byOLM := slot.WrittenBy(before.GetManagedFields(), marks.Managers...)
	changed := slices.Collect(maps.Keys(labels.Merge(replaced, removed)))
	if marks.Restores && slices.ContainsFunc(changed, func(k string) bool { return byOLM[k] }) {
		it.add(LabelWillReset, "change it in the bundle",
			"OLM will restore the bundle's values on %s", it)
	}
}

// reportKeptOnPods tells of the keys of --remove that a pod template has.
func (a *audit) reportKeptOnPods(it *item, g gap) {
	if kept := a.removable(g.have); g.slot.Pods && len(kept) > 0 {
		it.add(LabelKept, keptOnPods, "the pods of %s keep %s, because --remove leaves pod templates", it, keysOf(kept))
	}
}

const keptOnPods = "if a policy added it, --undo takes it off and restarts the pods; otherwise change the bundle"

const removeFromPolicy = "apply a policy without it, or delete the policy"

func (r Repair) did(past, conditional string) string {
	if r.DryRun {
		return conditional
	}
	return past
}

// reportWritten says how long a change will last.
func (it *item) reportWritten(check *finding.Check, kept, unseen bool, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	policy := `apply the output of "olmlabel policy --all"`
	if len(it.op.policies) > 0 {
		policy = "make the policy again and apply it, since the applied one lacks this value"
	}
	switch {
	case kept:
		it.add(check, "none is needed: the applied policy keeps it", "%s", what)
	case unseen:
		it.add(check, "run this again after each upgrade: Kyverno does not see this object", "%s", what)
	case it.Resets != "":
		it.add(LabelWillReset, policy, "%s; without the policy, OLM removes that %s", what, it.Resets)
	default:
		it.add(check, "an upgrade may lose it; to keep it, "+policy, "%s", what)
	}
}
