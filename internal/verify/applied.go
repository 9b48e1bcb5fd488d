package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// cover is what the applied policies do at an object's next write by --fix.
type cover struct {
	// by holds those that act on it, and wants their values.
	by    []*applied.Policy
	wants map[field.Slot]map[string]string
	// unseen is set if one would act, but its engine is never asked.
	unseen bool
	// record is what the object's managedFields must become for that, or nil.
	record []metav1.ManagedFieldsEntry
}

// findPolicies keeps those that act on the operator. Its first object, the CSV or a Deployment, stands for all.
func (a *audit) findPolicies(op *operator) {
	if len(op.items) == 0 || !op.isDeclared {
		return
	}
	acting := map[string]bool{}
	for _, p := range a.policies {
		if !p.TakesParameter() && p.Wants(op.items[0].live, op.Package) != nil {
			acting[p.Name] = true
			op.reportPolicy(p)
		}
	}
	for _, p := range a.policies {
		if acting[p.Name] || acting[strings.TrimSuffix(p.Name, rules.ShippedSuffix)] {
			op.policies = append(op.policies, p)
		}
	}
	// A policy for one operator wins, so it goes last.
	slices.SortStableFunc(op.policies, func(a, b *applied.Policy) int { return cmp.Compare(a.Manager(), b.Manager()) })
}

func (op *operator) reportPolicy(p *applied.Policy) {
	op.found.Addf(PolicyApplied, op.plan.NamePos(),
		"none is needed; when the labels change, make it again and apply it",
		"the %s policy %s is applied", p.Engine, p.Name)
	if p.SharesWebhook() {
		op.found.Addf(PolicyOutdated, op.plan.NamePos(), `make it again with "olmlabel policy", and apply it`,
			"the Kyverno policy %s has no match condition. On Kyverno 1.17 and 1.18 it switches off other such policies", p.Name)
	}
}

func (it *item) cover() cover {
	c := cover{wants: map[field.Slot]map[string]string{}}
	u := it.live
	if slices.ContainsFunc(it.op.policies, (*applied.Policy).AsksWhose) {
		c.record = it.withOperatorOnRecord()
	}
	if c.record != nil {
		u = u.DeepCopy()
		u.SetManagedFields(c.record)
	}
	for _, p := range it.op.policies {
		wants := p.Wants(u, it.op.Package)
		if wants != nil && !p.Sees(it.Object.Object) {
			c.unseen = true
			continue
		}
		if wants != nil {
			c.by = append(c.by, p)
		}
		for slot, values := range wants {
			c.wants[slot] = labels.Merge(c.wants[slot], values)
		}
	}
	return c
}

// withOperatorOnRecord returns managedFields that name one of the object's operators, or nil if they do already.
func (it *item) withOperatorOnRecord() []metav1.ManagedFieldsEntry {
	ids := []string{it.op.ID()}
	for _, other := range it.others {
		ids = append(ids, other.ID())
	}
	manager := field.OperatorPrefix + slices.Min(ids)
	if slices.Contains(ids, olm.Recorded(it.live)) || len(manager) > field.MaxManager {
		return nil
	}
	entries := slices.DeleteFunc(it.live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(e.Manager, field.OperatorPrefix)
	})
	return append(entries, metav1.ManagedFieldsEntry{
		Manager:    manager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: it.live.GetAPIVersion(),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(field.OperatorFields),
	})
}

// keeps reports whether a policy would put all these values back.
func (c cover) keeps(slot field.Slot, values map[string]string) bool {
	return len(c.by) > 0 && len(label.Agreed(values, c.wants[slot])) == len(values)
}

// reportCover tells where the applied policies are not what the config says.
func (a *audit) reportCover(it *item, c cover, g gap) {
	if len(it.op.policies) == 0 || c.unseen || g.slot.Pods {
		return
	}
	byHand := g.slot.WrittenBy(it.live.GetManagedFields(), field.Manager)
	var uncovered []string
	for _, k := range slices.Sorted(maps.Keys(g.declared)) {
		_, has := g.have[k]
		_, leftOut := g.leftOut[k]
		value, covered := c.wants[g.slot][k]
		switch {
		case leftOut || (has && !byHand[k] && !g.recorded[k]): // no policy has a say
			continue
		case !covered:
			uncovered = append(uncovered, k)
		case value != g.declared[k] && len(it.others) == 0:
			it.op.found.Addf(PolicyDiffers, it.op.plan.NamePos(), remake,
				"the applied policy has %s=%.63q, where the config has %.63q", k, value, g.declared[k])
		}
	}
	if len(uncovered) > 0 && len(it.others) == 0 {
		fix := remake + `; "olmlabel policy --all" also covers what later versions add`
		if it.isVendors(g.slot, uncovered[0]) {
			fix = keepVendorsOff
		}
		it.add(PolicyIncomplete, fix, "no applied policy gives %s %s", it, strings.Join(uncovered, ", "))
	}
}

const (
	remake         = "make the policy again, and apply it"
	keepVendorsOff = "to leave the vendor's labels on its deployments alone, take spread out of the config and the flags"
)

// isVendors reports whether a value is only wanted because a deployment came with it.
func (it *item) isVendors(slot field.Slot, key string) bool {
	return it.Purpose != olm.Workload && outcome(it.Object, slot).Sources[key].WasOnDeployment
}
