// Package applied finds olmlabel's policies on a cluster, and says what they would do. It evaluates their own
// expressions, and so needs no guess at how, or by which release, one was made.
package applied

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/kyverno"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
)

// Policy is a policy of olmlabel's that is in force on a cluster.
type Policy struct {
	Name string
	// Engine is "admission" or "Kyverno".
	Engine string
	// ForAll is set on a policy for every operator.
	ForAll bool

	spec mutation.Spec
	// bindings is empty for Kyverno, which has none.
	bindings   []admissionv1.MatchResources
	conditions []*program
	variables  map[string]*program
}

// Kinds lists what Find reads.
var Kinds = []schema.GroupKind{
	{Group: admissionv1.GroupName, Kind: "MutatingAdmissionPolicy"},
	{Group: admissionv1.GroupName, Kind: "MutatingAdmissionPolicyBinding"},
	{Group: kyverno.Group, Kind: "MutatingPolicy"},
}

// Find returns the policies that set values. Those that the account may not list are left out.
func Find(c olm.Cluster) (out []*Policy) {
	bindings := bindingsOf(c)
	for _, u := range boundPolicies(c) {
		if p := read(u, "admission"); p != nil {
			p.bindings = bindings[p.Name]
			out = append(out, p)
		}
	}
	ofKyverno, _ := c.List(olm.Query{GroupKind: Kinds[2]})
	for _, u := range ofKyverno {
		if p := read(u, "Kyverno"); p != nil {
			out = append(out, p)
		}
	}
	return out
}

// Unreadable returns why Find may have missed a policy, or nil.
func Unreadable(c olm.Cluster) error {
	for _, kind := range Kinds {
		if _, err := c.List(olm.Query{GroupKind: kind}); err != nil {
			return err
		}
	}
	return nil
}

// bindingsOf returns what each admission policy is bound to.
func bindingsOf(c olm.Cluster) map[string][]admissionv1.MatchResources {
	all, _ := c.List(olm.Query{GroupKind: Kinds[1]})
	out := map[string][]admissionv1.MatchResources{}
	for _, u := range all {
		spec := olm.Decode[admissionv1.MutatingAdmissionPolicyBinding](u).Spec
		out[spec.PolicyName] = append(out[spec.PolicyName], *cmp.Or(spec.MatchResources, &admissionv1.MatchResources{}))
	}
	return out
}

// boundPolicies returns the admission policies that have a binding.
func boundPolicies(c olm.Cluster) []*olm.Live {
	policies, _ := c.List(olm.Query{GroupKind: Kinds[0]})
	bindings := bindingsOf(c)
	return slices.DeleteFunc(slices.Clone(policies), func(u *olm.Live) bool { return bindings[u.GetName()] == nil })
}

// read returns nil for someone else's policy. Earlier releases set no mark, and are known by the start of the name.
func read(u *olm.Live, engine string) *Policy {
	mark := u.GetLabels()[mutation.Mark]
	if mark == "" && !strings.HasPrefix(u.GetName(), field.Manager+"-") {
		return nil
	}
	p := &Policy{Name: u.GetName(), Engine: engine, ForAll: mark == mutation.ForAll, variables: map[string]*program{}}
	p.spec = olm.Decode[struct{ Spec mutation.Spec }](u).Spec
	for _, c := range p.spec.MatchConditions {
		p.conditions = append(p.conditions, &program{text: c.Expression})
	}
	for _, v := range p.spec.Variables {
		p.variables[v.Name] = &program{text: v.Expression}
	}
	if !slices.ContainsFunc(field.Slots, func(s field.Slot) bool { return p.variables[mutation.Wanted(s)] != nil }) {
		return nil
	}
	return p
}

// Manager returns the name under which the policy records what it added.
func (p *Policy) Manager() string {
	if p.ForAll {
		return field.Manager
	}
	return p.Name
}

// SharesWebhook reports whether it is a Kyverno policy without a match condition, as earlier releases made for OLM v1.
func (p *Policy) SharesWebhook() bool { return p.Engine == "Kyverno" && len(p.conditions) == 0 }

// AsksWhose reports whether its values depend on the operator that is on an object's record.
func (p *Policy) AsksWhose() bool { return p.variables[mutation.Operator] != nil }

// LooksUpLargeKinds reports whether it is a Kyverno policy of an earlier release, which lists the cluster's operators
// for objects of every kind.
func (p *Policy) LooksUpLargeKinds() bool {
	return p.Engine == "Kyverno" && p.AsksWhose() && p.variables[mutation.Standing] == nil
}

// TakesParameter reports whether it acts only beside another object, such as a Subscription.
func (p *Policy) TakesParameter() bool { return p.spec.ParamKind != nil }

// Sees reports whether the engine is asked about an object at all.
func (p *Policy) Sees(o *olm.Object) bool {
	why, _ := kyverno.Unreachable(o)
	return p.Engine != "Kyverno" || why == ""
}

// Wants returns the values that the policy has for an object of a package, or nil if it does not act on that.
func (p *Policy) Wants(u *olm.Live, pkg string) map[field.Slot]map[string]string {
	if !p.Selects(u) {
		return nil
	}
	e := p.evaluation(u, pkg)
	for _, condition := range p.conditions {
		if !e.isTrue(condition) {
			return nil
		}
	}
	if ours := p.variables[mutation.Ours]; ours != nil && !e.isTrue(ours) {
		return nil
	}
	out := map[field.Slot]map[string]string{}
	for _, slot := range field.Slots {
		if wanted := p.variables[mutation.Wanted(slot)]; wanted != nil {
			out[slot] = e.texts(wanted)
		}
	}
	return out
}

// Selects reports whether the policy, and one of its bindings, match an object's kind and labels.
func (p *Policy) Selects(u *olm.Live) bool {
	matches := func(match admissionv1.MatchResources) bool {
		labels := selector.Selector{LabelSelector: *cmp.Or(match.ObjectSelector, &metav1.LabelSelector{})}
		isOfKind := len(match.ResourceRules) == 0 || takes(&match, u.GroupVersionKind())
		return isOfKind && labels.Matches(u.GetLabels())
	}
	isBound := len(p.bindings) == 0 || slices.ContainsFunc(p.bindings, matches)
	return isBound && p.spec.MatchConstraints != nil && matches(*p.spec.MatchConstraints)
}

const (
	deleteAdmission = "kubectl delete mutatingadmissionpolicy,mutatingadmissionpolicybinding "
	markedForAll    = "-l " + mutation.Mark + "=" + mutation.ForAll
	// DeleteAllCommand deletes the admission policies for all operators, with their lookups.
	DeleteAllCommand = deleteAdmission + markedForAll
)

// DeleteCommand returns the command that deletes the policy with all that came with it.
func (p *Policy) DeleteCommand() string {
	switch {
	case p.Engine == "Kyverno" && p.ForAll:
		return "kubectl delete mutatingpolicy,clusterrole " + markedForAll
	case p.Engine == "Kyverno":
		return "kubectl delete mutatingpolicy " + p.Name
	case p.ForAll:
		return DeleteAllCommand
	}
	return deleteAdmission + p.Name
}
