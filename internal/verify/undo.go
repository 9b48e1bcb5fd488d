package verify

import (
	"cmp"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// undoable is an object that has a value or a record of olmlabel's.
type undoable struct {
	live *olm.Live
	// op is nil for a leftover.
	op *operator
	// found is where its findings go.
	found *finding.Problems
}

func (u undoable) title() string {
	if u.op == nil {
		return leftBehind
	}
	return u.op.title
}

func (u undoable) add(check *finding.Check, fix, format string, args ...any) {
	f := check.At(finding.Pos{File: u.title()}, fix, format, args...)
	u.found.Add(f.About(finding.Subject{Object: refOf(u.live)}))
}

// undo takes olmlabel's values off the chosen operators' objects. It writes nothing while a policy is in the way.
func (a *audit) undo() (out Result) {
	var ofLeftovers, ofPolicies finding.Problems
	objects := a.undoables(&ofLeftovers)
	refusal := a.refuseUndo(objects)
	a.fail(&ofPolicies, appliedPolicies, refusal)
	a.ignoresServer = refusal != nil // its answer would be the policy's values again
	if refusal == nil || a.DryRun {
		a.announceRestarts(objects)
		for _, u := range objects {
			if !a.down {
				a.undoOne(u)
			}
		}
	}
	for _, op := range a.chosen {
		op.notePullSecrets()
		op.isDeclared = false // no object was compared
	}
	out.Operators = slices.Concat(a.results(),
		a.rest(leftBehind, ofLeftovers), a.rest(appliedPolicies, ofPolicies), a.rest(accessTitle, a.noteLimits()))
	return out
}

// undoables returns each object once. One that an operator outside the choice shares stays as it is.
func (a *audit) undoables(ofLeftovers *finding.Problems) (out []undoable) {
	seen := map[*olm.Live]bool{}
	hasOurs := func(u *olm.Live) bool { return slices.ContainsFunc(u.GetManagedFields(), field.IsOurs) }
	for _, op := range a.chosen {
		for _, it := range op.items {
			u := undoable{it.live, op, &op.found}
			staying := slices.DeleteFunc(slices.Clone(it.others), func(other *operator) bool {
				return slices.Contains(a.chosen, other)
			})
			switch {
			case seen[it.live] || !hasOurs(it.live):
				continue
			case len(staying) > 0:
				u.add(LabelKept, "undo those operators in the same run",
					"%s keeps its values, because %s has it too", it, finding.Some(titles(staying)))
			default:
				out = append(out, u)
			}
			seen[it.live] = true
		}
	}
	for _, left := range a.leftovers {
		if a.takesAll() && hasOurs(left.Object) {
			out = append(out, undoable{live: left.Object, found: ofLeftovers})
		}
	}
	return out
}

// refuseUndo returns an error for each policy that would write to one of the objects again.
func (a *audit) refuseUndo(objects []undoable) error {
	if err := applied.Unreadable(a.client); err != nil || len(objects) == 0 {
		return err
	}
	pos := finding.Pos{File: appliedPolicies}
	var errs []error
	for _, p := range a.policies {
		if slices.ContainsFunc(objects, func(u undoable) bool { return p.Wants(u.live, u.pkg()) != nil }) {
			errs = append(errs, finding.Errorf(pos, `delete it first, with "`+p.DeleteCommand()+`"`,
				"nothing is undone, because the policy %s would put the values back", p.Name))
		}
	}
	for _, lookup := range applied.FindLookups(a.client) {
		isOfObjects := slices.ContainsFunc(objects, func(u undoable) bool {
			return u.op == nil || rules.NameForAll(u.op.survey.Target) == lookup.Serves
		})
		if isOfObjects && len(errs) == 0 {
			errs = append(errs, finding.Errorf(pos, `delete it first, with "`+applied.DeleteAllCommand+`"`,
				"nothing is undone, because the lookup %s would write new records", lookup.Name))
		}
	}
	return errors.Join(errs...)
}

func (u undoable) pkg() string {
	if u.op == nil {
		return ""
	}
	return u.op.Package
}

// ours returns the keys that olmlabel has put on the object: those to take off, and those that something relies on.
// A key that someone has changed since is no longer on olmlabel's record. One that someone has also applied is theirs.
func (u undoable) ours() (going, staying map[field.Slot][]string) {
	going = map[field.Slot][]string{}
	staying = map[field.Slot][]string{}
	entries := u.live.GetManagedFields()
	for _, slot := range field.Slots {
		owned := slot.OwnedIn(entries, field.IsOurs)
		theirs := slot.OwnedIn(entries, func(e metav1.ManagedFieldsEntry) bool {
			return !field.IsOurs(e) && e.Operation == metav1.ManagedFieldsOperationApply
		})
		for key := range valuesOf(slot, u.live) {
			switch {
			case !owned[key] || theirs[key]:
				continue
			case slot.Selectable && u.isSelected(key):
				staying[slot] = append(staying[slot], key)
			default:
				going[slot] = append(going[slot], key)
			}
		}
	}
	return going, staying
}

// isSelected reports whether the bundle has a label of its own there, which --fix put back and a selector may rely on.
func (u undoable) isSelected(key string) bool {
	if u.op == nil || u.op.plan == nil {
		return false
	}
	labels := field.Slot{Field: field.Labels}
	return u.op.plan.Selects(key) && slices.ContainsFunc(u.op.items, func(it *item) bool {
		return it.live == u.live && it.cameWithBundle(labels, key)
	})
}

func (u undoable) patch(going map[field.Slot][]string) cluster.Patch {
	off := func(f *field.Field, pods bool) map[string]*string {
		changes := map[string]*string{}
		for _, key := range going[field.Slot{Field: f, Pods: pods}] {
			changes[key] = nil
		}
		return changes
	}
	others := slices.DeleteFunc(u.live.GetManagedFields(), field.IsOurs)
	if len(others) == 0 { // the API server takes an empty list for no change, and one empty entry for none
		others = []metav1.ManagedFieldsEntry{{}}
	}
	return cluster.Patch{
		Labels:         off(field.Labels, false),
		Annotations:    off(field.Annotations, false),
		PodLabels:      off(field.Labels, true),
		PodAnnotations: off(field.Annotations, true),
		ManagedFields:  others,
	}
}

func (a *audit) announceRestarts(objects []undoable) {
	var restarted []string
	for _, u := range objects {
		going, _ := u.ours()
		if patch := u.patch(going); len(patch.PodLabels)+len(patch.PodAnnotations) > 0 {
			restarted = append(restarted, u.live.GetName())
		}
	}
	a.say(rules.PodsRestart, restarted, "run it when the operators may restart",
		"--undo changes the pod template of %s, which restarts the pods")
}

func (a *audit) undoOne(u undoable) {
	var going, staying map[field.Slot][]string
	before, err := a.write(u.live, func() (cluster.Patch, bool) {
		going, staying = u.ours()
		return u.patch(going), slices.ContainsFunc(u.live.GetManagedFields(), field.IsOurs)
	})
	a.fail(u.found, u.title(), err)
	if before == nil {
		return
	}
	name := describeLive(u.live)
	if slices.ContainsFunc(u.live.GetManagedFields(), field.IsOurs) {
		u.add(LabelDiffers, "a deleted policy acts for some seconds more, so run the command again",
			"%s has its values again: a policy puts them back", name)
		return
	}
	u.add(LabelRemoved, "none is needed", "%s %s from %s",
		a.did("removed", "would remove"), cmp.Or(spellSlots(going), "olmlabel's record"), name)
	if len(staying) > 0 {
		u.add(LabelKept, "none is needed", "%s keeps %s, which its bundle has and selects by", name, spellSlots(staying))
	}
}

// notePullSecrets tells of the declared pull secrets that an operator's accounts have. No record says who added those.
func (op *operator) notePullSecrets() {
	slot := field.Slot{Field: field.PullSecrets}
	for _, it := range op.items {
		if it.Object == nil || outcome(it.Object, slot) == nil {
			continue
		}
		if kept := label.Agreed(outcome(it.Object, slot).Wanted(), valuesOf(slot, it.live)); len(kept) > 0 {
			it.add(LabelKept, "if a policy added it, take it off with kubectl edit",
				"%s keeps %s, because no record says who added it", it, spell(field.PullSecrets, kept))
		}
	}
}
