package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
)

// A policy records the keys that it added in managedFields. The policy and the record can each outlive the other.

// isRecord reports whether a policy made an entry. The entries of --fix are updates.
func isRecord(e metav1.ManagedFieldsEntry) bool {
	return field.IsOurs(e) && e.Operation == metav1.ManagedFieldsOperationApply
}

// addedByPolicy returns the keys that any policy of olmlabel's has on record, whether or not it is still there.
func addedByPolicy(slot field.Slot, u *olm.Live) map[string]bool {
	return slot.OwnedIn(u.GetManagedFields(), isRecord)
}

// reportGonePolicies tells of the policies that gave an operator's objects values which no policy would give again.
func (a *audit) reportGonePolicies(op *operator) {
	orphans := map[string][]string{}
	for _, it := range op.items {
		for _, e := range it.live.GetManagedFields() {
			if isRecord(e) && a.isOrphaned(it, e) {
				orphans[e.Manager] = append(orphans[e.Manager], it.String())
			}
		}
	}
	pos := finding.Pos{File: op.title}
	if len(orphans) > 0 && applied.Unreadable(a.client) != nil {
		op.found.Addf(KindUnlisted, pos, seeAccess,
			"you may not list the policies, so it is not known whether the one that gave the values is still applied")
		return
	}
	for _, manager := range slices.Sorted(maps.Keys(orphans)) {
		policy := "the policy " + manager
		if manager == field.Manager {
			policy = "the policy for all operators"
		}
		op.found.Addf(PolicyGone, pos, remake+`; or, to be rid of the values, run "olmlabel verify --undo"`,
			"%s has been deleted or has lost a binding, so the next upgrade loses its values on %s",
			policy, finding.Some(orphans[manager]))
	}
}

// isOrphaned reports whether a record's policy no longer reaches an object, and no other policy has one of its keys.
func (a *audit) isOrphaned(it *item, record metav1.ManagedFieldsEntry) bool {
	isInForce := func(p *applied.Policy) bool { return p.Manager() == record.Manager && p.Selects(it.live) }
	if slices.ContainsFunc(a.policies, isInForce) {
		return false
	}
	for _, slot := range field.Slots {
		have := valuesOf(slot, it.live)
		for key := range slot.WrittenBy([]metav1.ManagedFieldsEntry{record}, record.Manager) {
			_, isThere := have[key]
			if isThere && !a.anyPolicyGives(it, slot, key) {
				return true
			}
		}
	}
	return false
}

func (a *audit) anyPolicyGives(it *item, slot field.Slot, key string) bool {
	return slices.ContainsFunc(a.policies, func(p *applied.Policy) bool {
		_, gives := p.Wants(it.live, it.op.Package)[slot][key]
		return gives
	})
}

// disowned returns the keys for which an object has a policy's value, though the record of that is lost. Either
// nobody owns such a key, or a program that also owns OLM's marks does, having written the whole object anew.
func (it *item) disowned(c cover) map[field.Slot][]string {
	entries := it.live.GetManagedFields()
	isOwner := func(e metav1.ManagedFieldsEntry) bool {
		written := slices.Collect(maps.Keys(field.Labels.WrittenBy(entries, e.Manager)))
		isOLM := slices.Contains(it.op.plan.Target.Marks().Managers, e.Manager)
		return isOLM || field.IsOurs(e) || !slices.ContainsFunc(written, label.Reserved)
	}
	out := map[field.Slot][]string{}
	for slot, wants := range c.wants {
		if slot.ItemKey != "" || len(wants) == 0 { // no record can hold a pull secret
			continue
		}
		owned := slot.OwnedIn(entries, isOwner)
		for key := range label.Agreed(wants, valuesOf(slot, it.live)) {
			if !owned[key] && !it.cameWithBundle(slot, key) {
				out[slot] = append(out[slot], key)
			}
		}
	}
	return out
}

func (it *item) cameWithBundle(slot field.Slot, key string) bool {
	out := cmp.Or(outcome(it.Object, slot), &plan.Outcome{})
	_, isThere := out.Values[key]
	_, isAdded := out.Added[key]
	// The pod template of a rebuilt bundle is the live one, with all that a policy has added.
	isFromCluster := it.op.rebuilt && !it.op.plan.Target.Marks().KeepsCSV
	return isThere && !isAdded && !isFromCluster
}

func (it *item) reportDisowned(c cover) {
	if keys := it.disowned(c); len(keys) > 0 {
		it.add(RecordLost, "run again with --fix before you change a value, which gives these back to the policy",
			"the policy can no longer change or drop %s on %s, whose managedFields have been lost", spellSlots(keys), it)
	}
}

// spellSlots joins the keys of some slots for a message.
func spellSlots(keys map[field.Slot][]string) string {
	var all []string
	for _, slot := range field.Slots {
		for _, key := range slices.Sorted(slices.Values(keys[slot])) {
			all = append(all, spellKey(slot, key))
		}
	}
	return strings.Join(all, ", ")
}

// asFixed returns managedFields in which --fix has written some more keys. Every policy takes such keys for its own.
func asFixed(
	u *olm.Live, entries []metav1.ManagedFieldsEntry, more map[field.Slot][]string,
) []metav1.ManagedFieldsEntry {
	isOfFix := func(e metav1.ManagedFieldsEntry) bool { return field.IsOurs(e) && !isRecord(e) }
	keys := map[field.Slot][]string{}
	for _, slot := range field.Slots {
		keys[slot] = slices.AppendSeq(slices.Clone(more[slot]), maps.Keys(slot.OwnedIn(entries, isOfFix)))
	}
	return append(slices.DeleteFunc(slices.Clone(entries), isOfFix), metav1.ManagedFieldsEntry{
		Manager:    field.Manager,
		Operation:  metav1.ManagedFieldsOperationUpdate,
		APIVersion: u.GetAPIVersion(),
		FieldsType: "FieldsV1",
		FieldsV1:   field.Owning(keys),
	})
}
