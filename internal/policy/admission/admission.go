// Package admission writes rules as a MutatingAdmissionPolicy.
package admission

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/policy/mutation"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// APIVersions lists the versions that a policy can be written in. They have the same fields.
var APIVersions = []string{"v1", "v1beta1"}

// Write is a policy.Engine.
func Write(r *rules.Rules, apiVersion string) ([]metav1.Object, error) {
	main, err := mutation.Main(r, false)
	if err != nil || len(r.LocalNames) == 0 {
		return bound(r.Name, apiVersion, main, nil), err
	}
	local := r.Shipped()
	shipped, err := mutation.Shipped(local)
	params := &admissionv1.ParamRef{Selector: &metav1.LabelSelector{}, ParameterNotFoundAction: new(admissionv1.AllowAction)}
	return append(bound(r.Name, apiVersion, main, nil), bound(local.Name, apiVersion, shipped, params)...), err
}

// bound returns a policy and its binding.
func bound(name, apiVersion string, spec mutation.Spec, params *admissionv1.ParamRef) []metav1.Object {
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: admissionv1.GroupName + "/" + apiVersion, Kind: kind}
	}
	object := metav1.ObjectMeta{Name: name}
	return []metav1.Object{
		&admissionv1.MutatingAdmissionPolicy{TypeMeta: kind("MutatingAdmissionPolicy"), ObjectMeta: object, Spec: spec},
		&admissionv1.MutatingAdmissionPolicyBinding{TypeMeta: kind("MutatingAdmissionPolicyBinding"), ObjectMeta: object,
			Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: name, ParamRef: params}},
	}
}
