// Package admission writes rules as a MutatingAdmissionPolicy.
package admission

import (
	"fmt"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// APIVersions lists the versions that a policy can be written in. They have the same fields.
var APIVersions = []string{"v1", "v1beta1"}

// maxExpression is the length at which the API server's CEL parser gives up.
const maxExpression = 100_000

// Write is a policy.Engine.
func Write(r *rules.Rules, apiVersion string) ([]runtime.Object, error) {
	main, shipped := mainSpec(r), shippedSpec(r)
	for _, v := range slices.Concat(main.Variables, shipped.Variables) {
		if len(v.Expression) > maxExpression {
			return nil, diag.Errorf(r.Bundle.InstallPos(), "declare labels for fewer single entries",
				"the policy's %s would be over the API server's limit of %d characters", v.Name, maxExpression)
		}
	}
	objects := bound(r.Name, apiVersion, main, nil)
	if len(r.LocalNames) > 0 {
		params := &admissionv1.ParamRef{Selector: &metav1.LabelSelector{}, ParameterNotFoundAction: new(admissionv1.AllowAction)}
		objects = append(objects, bound(r.Name+".shipped", apiVersion, shipped, params)...)
	}
	return objects, nil
}

// mainSpec is for the objects that name their CSV, and for those whose name is unique in the cluster.
func mainSpec(r *rules.Rules) admissionv1.MutatingAdmissionPolicySpec {
	spec := newSpec(r, fmt.Sprintf(`variables.mine.size() > 0 || variables.owners.size() == 0 && (
  request.?namespace.orValue("") in ["", %s] && variables.key in %s ||
  variables.kind == "ClusterRole" && variables.refs.exists(r, r.name in %s))`, str(metav1.NamespaceSystem), keySet(r.UniqueNames), set(r.APIs)))
	spec.MatchConstraints = writesTo(slices.Collect(maps.Keys(manifest.Kinds)))
	spec.MatchConditions = []admissionv1.MatchCondition{
		{Name: "written-by-olm", Expression: writtenByOLM},
		{Name: "may-be-ours", Expression: fmt.Sprintf(mayBeOurs, str(r.Versions.Pattern()))},
	}
	return spec
}

// shippedSpec is for the shipped Roles, bindings and accounts. Another operator may ship the same name, so
// they count only in a namespace that has a Subscription to this one.
func shippedSpec(r *rules.Rules) admissionv1.MutatingAdmissionPolicySpec {
	spec := newSpec(r, `variables.owners.size() == 0 && variables.key in `+keySet(r.LocalNames))
	spec.MatchConstraints = writesTo([]string{"Role", "RoleBinding", "ServiceAccount"})
	spec.MatchConstraints.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"olm.managed": "true"}}
	spec.ParamKind = &admissionv1.ParamKind{APIVersion: "operators.coreos.com/v1alpha1", Kind: "Subscription"}
	spec.MatchConditions = []admissionv1.MatchCondition{{Name: "subscribed", Expression: fmt.Sprintf(
		`params.spec.name == %s || params.?status.?currentCSV.orValue("").matches(%s)`, str(r.Bundle.Release.Package), str(r.Versions.Pattern()))}}
	return spec
}

// bound returns a policy and its binding.
func bound(name, apiVersion string, spec admissionv1.MutatingAdmissionPolicySpec, params *admissionv1.ParamRef) []runtime.Object {
	// A policy that fails must never stop an install.
	spec.FailurePolicy, spec.ReinvocationPolicy = new(admissionv1.Ignore), admissionv1.NeverReinvocationPolicy
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: admissionv1.GroupName + "/" + apiVersion, Kind: kind}
	}
	object := metav1.ObjectMeta{Name: name}
	return []runtime.Object{
		&admissionv1.MutatingAdmissionPolicy{TypeMeta: kind("MutatingAdmissionPolicy"), ObjectMeta: object, Spec: spec},
		&admissionv1.MutatingAdmissionPolicyBinding{TypeMeta: kind("MutatingAdmissionPolicyBinding"), ObjectMeta: object,
			Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: name, ParamRef: params}},
	}
}

// writesTo matches creating and updating the given kinds.
func writesTo(kinds []string) *admissionv1.MatchResources {
	resources := map[string][]string{}
	for _, kind := range kinds {
		gvr, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: manifest.Kinds[kind].Group, Kind: kind})
		resources[gvr.Group] = append(resources[gvr.Group], gvr.Resource)
	}
	match := &admissionv1.MatchResources{}
	for _, group := range slices.Sorted(maps.Keys(resources)) {
		match.ResourceRules = append(match.ResourceRules, admissionv1.NamedRuleWithOperations{RuleWithOperations: admissionv1.RuleWithOperations{
			Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
			Rule:       admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: slices.Sorted(slices.Values(resources[group]))},
		}})
	}
	return match
}
