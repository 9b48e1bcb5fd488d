package mutation

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// Main returns the spec for the objects that can be known by themselves. With withLocalNames it also takes the
// shipped Roles, bindings and accounts by name: in the plan's namespace if it has one, and else in any.
func Main(r *rules.Rules, withLocalNames bool) (Spec, error) {
	b := newBuilder(r)
	operator := r.Operator
	if !withLocalNames {
		operator.LocalNames = nil
	}
	b.recogniser.MatchOperator(b, operator)
	return b.finish()
}

// Shipped returns the spec for the shipped Roles, bindings and accounts. It takes a parameter.
func Shipped(r *rules.Rules) (Spec, error) {
	b := newBuilder(r)
	apiVersion, kind := b.recogniser.MatchLocalNames(b, r.Operator).ToAPIVersionAndKind()
	b.spec.ParamKind = &admissionv1.ParamKind{APIVersion: apiVersion, Kind: kind}
	return b.finish()
}
