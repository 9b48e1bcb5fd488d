// Package kyverno writes rules as a Kyverno MutatingPolicy.
package kyverno

import (
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// Group is the API group of a MutatingPolicy.
const Group = "policies.kyverno.io"

type mutatingPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              mutation.Spec `json:"spec"`
}

// Write is a policy.Engine. It adds to the rules' warnings what Kyverno cannot reach.
func Write(r *rules.Rules, apiVersion string) ([]metav1.Object, error) {
	for _, o := range r.Plan.Objects {
		if why, fix := Unreachable(o.Object); why != "" {
			r.Warn(o, fix, "Kyverno does not label %s: %s", o.ID(), why)
		}
	}
	if len(r.LocalNames) > 0 && r.Plan.Namespace == "" {
		r.Warnings.Addf("", r.Plan.NamePos(), "pass --namespace, to take only those of the install namespace",
			"shipped Roles, bindings and accounts such as %s are known by name alone, so another operator's of the same name would be labelled too",
			path.Base(r.LocalNames[0]))
	}
	spec, err := mutation.Main(r, true)
	return []metav1.Object{&mutatingPolicy{metav1.TypeMeta{APIVersion: Group + "/" + apiVersion, Kind: "MutatingPolicy"}, metav1.ObjectMeta{Name: r.Name}, spec}}, err
}

// Unreachable returns why Kyverno does not see an object, and how to label it all the same. Both are empty if it does.
func Unreachable(o *olm.Object) (why, fix string) {
	const byVerify = `run "olmlabel verify --fix" after each install and upgrade`
	switch {
	case strings.HasSuffix(o.Kind, "WebhookConfiguration"):
		return "the API server calls no webhook for this kind", byVerify
	case o.Kind == "APIService":
		return "its default filters leave out this kind", "take APIService out of Kyverno's resourceFilters, or " + byVerify
	case o.Namespace == metav1.NamespaceSystem:
		return "its default filters leave out kube-system", "take kube-system out of Kyverno's resourceFilters and its webhooks' namespaceSelector, or " + byVerify
	}
	return "", ""
}
