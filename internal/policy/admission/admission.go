// Package admission writes rules as MutatingAdmissionPolicies.
package admission

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// APIVersions lists the versions that a policy can be written in. They have the same fields.
var APIVersions = []string{"v1", "v1beta1"}

// Engine writes policies for the API server, in one of APIVersions.
type Engine struct{ APIVersion string }

// ForOne implements policy.Engine.
func (e Engine) ForOne(r *rules.Rules) ([]metav1.Object, error) {
	main, err := mutation.Main(r, false)
	objects := []metav1.Object{e.policy(r.Name, mutation.ForOne, main), e.binding(r.Name, mutation.ForOne, r.Name)}
	if err != nil || len(r.LocalNames) == 0 {
		return objects, err
	}
	local := r.Shipped()
	shipped, err := mutation.Shipped(local)
	binding := e.binding(local.Name, mutation.ForOne, local.Name)
	binding.Spec.ParamRef = everyParameter("")
	return append(objects, e.policy(local.Name, mutation.ForOne, shipped), binding), err
}

// ForAll implements policy.Engine.
func (e Engine) ForAll(name string, f *rules.Fleet, target olm.Target) ([]metav1.Object, error) {
	all, err := mutation.ForFleet(f, target, nil)
	if err != nil {
		return nil, err
	}
	objects := e.bound(name, all)
	if len(target.Marks().Working) > 0 {
		working, err := mutation.ForWorking(f, target)
		if err != nil {
			return nil, err
		}
		objects = append(objects, e.bound(name+rules.WorkingSuffix, working)...)
	}
	idle := e.IdleLookups(name, target)
	if !all.AsksWhose {
		return append(objects, idle...), nil
	}
	f.Warnings.Add(f.OfLookups...)
	for _, lookup := range target.Recogniser().Lookups() {
		lookupName := name + "." + lookup.Names[0]
		objects = append(objects, e.lookup(lookupName, mutation.Whose(target, lookup), lookup, f.Homes)...)
		idle = slices.DeleteFunc(idle, func(o metav1.Object) bool { return o.GetName() == lookupName })
	}
	return append(objects, idle...), nil
}

// IdleLookups implements policy.Engine. Applying a file deletes nothing, so each name gets a policy that does nothing.
func (e Engine) IdleLookups(name string, target olm.Target) (objects []metav1.Object) {
	for _, lookup := range target.Recogniser().Lookups() {
		for _, suffix := range lookup.Names {
			objects = append(objects, e.policy(name+"."+suffix, mutation.ForAll, mutation.Idle()))
		}
	}
	return objects
}

// bound returns a policy with its bindings. A selector keeps CEL away from the writes that have nothing to do with OLM.
func (e Engine) bound(name string, all mutation.All) []metav1.Object {
	marked := e.binding(name, mutation.ForAll, name)
	marked.Spec.MatchResources = &admissionv1.MatchResources{
		ObjectSelector: &metav1.LabelSelector{MatchLabels: all.Marked},
	}
	objects := []metav1.Object{e.policy(name, mutation.ForAll, all.Spec), marked}
	if len(all.Unmarked) > 0 {
		unmarked := e.binding(name+".unmarked", mutation.ForAll, name)
		unmarked.Spec.MatchResources = mutation.WritesTo(all.Unmarked)
		objects = append(objects, unmarked)
	}
	return objects
}

// lookup returns a lookup's policy with its bindings. The API server takes namespaced parameters from the object's
// own namespace, or from the one that a binding names.
func (e Engine) lookup(name string, spec mutation.Spec, lookup olm.Lookup, homes []string) []metav1.Object {
	binding := e.binding(name, mutation.ForAll, name)
	binding.Spec.ParamRef = everyParameter("")
	objects := []metav1.Object{e.policy(name, mutation.ForAll, spec), binding}
	if !lookup.Namespaced {
		return objects
	}
	binding.Spec.MatchResources = &admissionv1.MatchResources{ResourceRules: namespacedWrites()}
	for i, home := range homes {
		// Numbered, so that the next output overwrites these bindings and their number stays bounded.
		binding := e.binding(fmt.Sprintf("%s.%d", name, i+1), mutation.ForAll, name)
		binding.Spec.ParamRef = everyParameter(home)
		binding.Spec.MatchResources = &admissionv1.MatchResources{
			// Cluster-scoped objects pass any namespace selector.
			NamespaceSelector: metav1.SetAsLabelSelector(labels.Set{corev1.LabelMetadataName: metav1.NamespaceSystem}),
			ObjectSelector:    &lookup.Abroad,
		}
		objects = append(objects, binding)
	}
	return objects
}

func namespacedWrites() []admissionv1.NamedRuleWithOperations {
	var rule admissionv1.NamedRuleWithOperations
	rule.Operations = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
	rule.Rule = admissionv1.Rule{
		APIGroups:   []string{"*"},
		APIVersions: []string{"*"},
		Resources:   []string{"*"},
		Scope:       new(admissionv1.NamespacedScope),
	}
	return []admissionv1.NamedRuleWithOperations{rule}
}

func everyParameter(namespace string) *admissionv1.ParamRef {
	return &admissionv1.ParamRef{
		Namespace:               namespace,
		Selector:                &metav1.LabelSelector{},
		ParameterNotFoundAction: new(admissionv1.AllowAction),
	}
}

func (e Engine) kind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: admissionv1.GroupName + "/" + e.APIVersion, Kind: kind}
}

func (e Engine) policy(name, mark string, spec mutation.Spec) *admissionv1.MutatingAdmissionPolicy {
	return &admissionv1.MutatingAdmissionPolicy{
		TypeMeta:   e.kind("MutatingAdmissionPolicy"),
		ObjectMeta: mutation.Meta(name, mark),
		Spec:       spec,
	}
}

func (e Engine) binding(name, mark, policy string) *admissionv1.MutatingAdmissionPolicyBinding {
	return &admissionv1.MutatingAdmissionPolicyBinding{
		TypeMeta:   e.kind("MutatingAdmissionPolicyBinding"),
		ObjectMeta: mutation.Meta(name, mark),
		Spec:       admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: policy},
	}
}
