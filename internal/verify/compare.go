package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// gap is how one slot of an object differs from the plan.
type gap struct {
	slot field.Slot
	// have is what the object has, and declared what the user wants it to have.
	have, declared map[string]string
	// recorded holds the keys that a policy has added.
	recorded map[string]bool
	// missing, differing and leftOut have the planned values. leftOut are missing on purpose.
	missing, differing, leftOut map[string]string
	// stale holds what a policy added, and nothing declares any more.
	stale map[string]string
	// yielded lists the keys that have another operator's value.
	yielded []string
}

func valuesOf(slot field.Slot, u *olm.Live) map[string]string {
	out := map[string]string{}
	if slot.ItemKey == "" {
		values, _, _ := unstructured.NestedStringMap(u.Object, slot.InObject()...) // the API server has checked them
		maps.Copy(out, values)
		return out
	}
	items, _, _ := unstructured.NestedSlice(u.Object, slot.InObject()...)
	for _, item := range items {
		entry, _ := item.(map[string]any)
		name, _ := entry[slot.ItemKey].(string)
		out[name] = ""
	}
	return out
}

func (a *audit) gapsOf(it *item) (gaps []gap) {
	for _, slot := range field.Slots {
		if out := outcome(it.Object, slot); out != nil {
			gaps = append(gaps, a.gapOf(it, slot, out))
		} else if it.Purpose == olm.Workload {
			gaps = append(gaps, a.gapOf(it, slot, &plan.Outcome{}))
		}
	}
	return gaps
}

func (a *audit) gapOf(it *item, slot field.Slot, out *plan.Outcome) gap {
	g := gap{slot: slot, have: valuesOf(slot, it.live), declared: out.Wanted(), recorded: addedByPolicy(slot, it.live)}
	g.missing = map[string]string{}
	g.differing = map[string]string{}
	g.leftOut = map[string]string{}
	g.stale = map[string]string{}
	for _, k := range a.Remove {
		delete(g.declared, k)
	}
	expected := g.declared
	if slot.Field == field.Labels { // OLM rewrites some of an author's annotations, but none of the labels
		expected = labels.Merge(out.Values, g.declared)
	}
	for _, k := range slices.Sorted(maps.Keys(expected)) {
		got, has := g.have[k]
		switch {
		case slices.Contains(a.Remove, k) || (has && got == expected[k]):
			continue
		case has && a.isOthers(it, slot, k, got):
			g.yielded = append(g.yielded, k)
		case has:
			g.differing[k] = expected[k]
		case out.Declares(k) && it.isLeftOut(slot, k, expected[k]):
			g.leftOut[k] = expected[k]
		default:
			g.missing[k] = expected[k]
		}
	}
	for k := range g.recorded {
		_, isExpected := expected[k]
		if !isExpected && !slices.Contains(a.Remove, k) && len(it.others) == 0 {
			g.stale[k] = g.have[k]
		}
	}
	return g
}

// isOthers reports whether a value may be that of another operator that shares the object.
func (a *audit) isOthers(it *item, slot field.Slot, key, value string) bool {
	values, known := a.wantedByOthers(it, slot, key)
	return len(it.others) > 0 && (!known || slices.Contains(values, value))
}

// isLeftOut reports whether no route but an expanded bundle delivers a value.
func (it *item) isLeftOut(slot field.Slot, key, value string) bool {
	if it.carries(slot.Field) {
		return false
	}
	// With pods, the plan puts the install level's annotations on the CSV too. The pods' own are what counts.
	if restartsPods(it.Object, slot) && it.op.plan.Declared.Install[slot.Field][key].Text == value {
		return true
	}
	return it.op.plan.GoesStale(it.Object, slot.Field, key, value)
}

// carries reports whether the bundle is expanded, and has a file that gives a field to the object or its original.
func (it *item) carries(f *field.Field) bool {
	hasFile := it.Purpose == olm.Workload || it.op.plan.Current.Find(cmp.Or(it.CopyOf, it.Object.Object).ID()) != nil
	return it.op.expanded && it.Delivery != plan.Impossible && it.Drops[f] == "" && hasFile
}

func (it *item) lacksNothing() bool {
	return !slices.ContainsFunc(it.gaps, func(g gap) bool { return len(g.missing)+len(g.differing) > 0 })
}

// verify mends an operator's objects as far as was asked, and reports what they lack then.
func (a *audit) verify(op *operator) {
	if op.plan == nil || op.err != nil || (op.isOLM && !op.isDeclared) {
		return
	}
	if !op.isDeclared {
		op.found.Add(rewrite.NothingAdded.At(finding.Pos{File: op.title}, "give its package a section in the config file",
			"no labels are declared for this operator").AsNote())
		return
	}
	if err := a.refuseRemovals(op); err != nil {
		a.fail(&op.found, op.title, err)
		op.isDeclared = false
		return
	}
	for _, it := range op.items {
		if !a.down {
			a.fail(&op.found, op.title, a.repair(it))
		}
		it.gaps = a.gapsOf(it)
		if a.down { // what it lacks is no news
			continue
		}
		cover := it.cover()
		for _, g := range it.gaps {
			it.report(g, cover)
			a.reportCover(it, cover, g)
			a.reportKeptOnPods(it, g)
		}
		it.reportDisowned(cover)
		it.reportSharing()
	}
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

func (it *item) report(g gap, c cover) {
	f := g.slot.Field
	if g.slot.Pods {
		it.reportPods(g, c)
		return
	}
	if len(g.missing) > 0 {
		it.reportMissing(g, c)
	}
	for _, k := range slices.Sorted(maps.Keys(g.differing)) {
		it.reportOther(g, c, k)
	}
	if len(g.leftOut) > 0 && !restartsPods(it.Object, g.slot) {
		it.add(olm.LabelLeftOut, "none is needed, unless you select this object by it",
			"%s lacks %s: the object names no CSV, so a version label would be wrong after an upgrade", it, spell(f, g.leftOut))
	}
	if len(g.stale) > 0 {
		it.add(LabelStale, "if the policy no longer has it, run again with --fix; if the policy is gone, use --remove",
			"%s has %s from a policy, and the config no longer declares that", it, spell(f, g.stale))
	}
	if it.op.rebuilt && it.Purpose == olm.Workload {
		kept := maps.Clone(it.Fields[f].Overridden)
		maps.DeleteFunc(kept, func(k, _ string) bool { return it.Fields[f].Values[k] == "" })
		if len(kept) > 0 {
			it.add(olm.LabelLeftOut, "change the bundle, if you want yours there",
				"%s keeps a more specific value in place of %s", it, spell(f, kept))
		}
	}
}

const letPolicyAct = "run again with --fix: the applied policy acts only when an object is written"

func (it *item) reportMissing(g gap, c cover) {
	what := fmt.Sprintf("%s lacks %s", it, spell(g.slot.Field, g.missing))
	if fix := it.fixBeyondPolicies(g, c); fix != "" {
		it.add(LabelMissing, fix, "%s", what)
		return
	}
	severity := finding.Error
	undelivered := it.op.expanded && !it.carries(g.slot.Field)
	if undelivered {
		severity = finding.Warning
	}
	isVendors := func(key string) bool { return it.op.rebuilt && it.isVendors(g.slot, key) }
	fix := `apply the output of "olmlabel policy --all", or install an expanded bundle; then run again with --fix`
	switch {
	case c.keeps(g.slot, g.missing):
		fix = letPolicyAct
	case slices.ContainsFunc(slices.Collect(maps.Keys(g.missing)), isVendors):
		fix = keepVendorsOff + "; otherwise --fix adds the vendor's labels too"
	case len(it.op.policies) > 0:
		fix = "make the policy again and apply it, since the applied one lacks this value; then run again with --fix"
	case undelivered:
		what += ", which this bundle does not deliver"
		fix = `apply the output of "olmlabel policy", then run again with --fix`
	}
	it.addAs(severity, LabelMissing, fix, "%s", what)
}

// fixBeyondPolicies returns the fix for a gap that "apply a policy, then run --fix" would not close, or "".
func (it *item) fixBeyondPolicies(g gap, c cover) string {
	switch {
	case g.slot.Field == field.PullSecrets:
		return "install from the expanded bundle, or run again with --fix while a policy has it"
	case restartsPods(it.Object, g.slot):
		return "install from the expanded bundle: OLM would copy it to the pods, so --fix leaves it"
	case c.unseen && !c.keeps(g.slot, g.missing):
		return "run again with --fix: Kyverno does not see this object"
	}
	return ""
}

func (it *item) reportPods(g gap, c cover) {
	lacking := labels.Merge(g.missing, g.differing)
	if len(lacking) == 0 {
		return
	}
	severity := finding.Error
	fix := `install from the expanded bundle, or apply a policy that was made with --pod-templates`
	if c.keeps(g.slot, lacking) {
		fix = "run again with --fix, which lets the applied policy act, and so restarts these pods"
	} else if !it.op.expanded {
		severity = finding.Warning
	}
	it.addAs(severity, LabelMissing, fix, "the pods of %s lack %s", it, spell(g.slot.Field, lacking))
}

func (it *item) reportOther(g gap, c cover, k string) {
	want := g.differing[k]
	what := fmt.Sprintf("%s has %s=%s, not %s", it, k, g.have[k], want)
	if g.slot.Field != field.Labels {
		what = fmt.Sprintf("%s has the annotation %s=%.80q, not %.80q", it, k, g.have[k], want)
	}
	fix := "run again with --fix --overwrite"
	ofPolicy, covered := c.wants[g.slot][k]
	switch {
	case g.slot.Selectable && it.op.plan.Selects(k):
		fix = "change the declaration: a selector uses this key, so --overwrite leaves it"
	case covered && ofPolicy != want:
		fix = "make the policy again and apply it, since it has another value; then run again with --fix"
	case covered && g.recorded[k]:
		fix = letPolicyAct
	}
	// An author's own value wins, but without the bundle only its field manager tells that it is one.
	byOLM := g.slot.WrittenBy(it.live.GetManagedFields(), it.op.plan.Target.Marks().Managers...)
	if it.op.rebuilt && byOLM[k] && !g.recorded[k] {
		it.addAs(finding.Warning, LabelDiffers, fix, "%s; that value came with its bundle", what)
		return
	}
	it.add(LabelDiffers, fix, "%s", what)
}

func (it *item) reportSharing() {
	if len(it.others) == 0 {
		return
	}
	what := fmt.Sprintf("%s is shared by %s and %s", it, it.op.title, finding.Some(titles(it.others)))
	var yielded []string
	for _, g := range it.gaps {
		yielded = append(yielded, g.yielded...)
	}
	if len(yielded) > 0 {
		what += ", and has the other operator's value for " + strings.Join(slices.Compact(yielded), ", ")
	}
	it.add(ObjectShared, "none is needed: a key can have only one value, so the object keeps the first that it got",
		"%s", what)
}
