// Package kyverno writes rules as a Kyverno MutatingPolicy.
package kyverno

import (
	"fmt"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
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

// Engine is Kyverno, and writes for one version of its API.
type Engine struct{ APIVersion string }

func (e Engine) policy(name, mark string, spec mutation.Spec) *mutatingPolicy {
	kind := metav1.TypeMeta{APIVersion: Group + "/" + e.APIVersion, Kind: "MutatingPolicy"}
	return &mutatingPolicy{kind, mutation.Meta(name, mark), spec}
}

// ForAll implements policy.Engine. Kyverno has no parameters, but a policy can list objects itself.
func (e Engine) ForAll(name string, f *rules.Fleet, target olm.Target) ([]metav1.Object, error) {
	f.Warnings.Addf(KyvernoCannotSee, finding.Pos{File: "--engine"},
		`run "olmlabel verify --all --fix" after each install and upgrade`,
		"Kyverno does not see webhook configurations, nor by default APIServices and what is in kube-system")
	all, err := mutation.ForFleet(f, target, func(lookup olm.Lookup, namespace string) string {
		return fmt.Sprintf("dyn(resource.List(%s, %s, %s)).items",
			cel.Text(lookup.GroupVersion().String()), cel.Text(manifest.Resource(lookup.GroupVersionKind).Resource), namespace)
	})
	objects := []metav1.Object{e.policy(name, mutation.ForAll, all.Spec)}
	if all.AsksWhose {
		objects = slices.Insert(objects, 0, metav1.Object(lookupRole(name, target)))
	}
	if err != nil || len(target.Marks().Working) == 0 {
		return objects, err
	}
	working, err := mutation.ForWorking(f, target)
	return append(objects, e.policy(name+rules.WorkingSuffix, mutation.ForAll, working.Spec)), err
}

// IdleLookups implements policy.Engine. Kyverno looks up only while it handles an object of that OLM.
func (Engine) IdleLookups(string, olm.Target) []metav1.Object { return nil }

// lookupRole lets Kyverno's admission controller list what says whose an object is.
func lookupRole(name string, target olm.Target) *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: mutation.Meta("kyverno:"+name, mutation.ForAll),
	}
	role.Labels["rbac.kyverno.io/aggregate-to-admission-controller"] = "true"
	for _, lookup := range target.Recogniser().Lookups() {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			Verbs:     []string{"list"},
			APIGroups: []string{lookup.Group},
			Resources: []string{manifest.Resource(lookup.GroupVersionKind).Resource},
		})
	}
	return role
}

// ForOne implements policy.Engine. It adds to the rules' warnings what Kyverno cannot reach.
func (e Engine) ForOne(r *rules.Rules) ([]metav1.Object, error) {
	for _, o := range r.Plan.Objects {
		if why, fix := Unreachable(o.Object); why != "" {
			r.Warn(KyvernoCannotSee, o, fix, "Kyverno does not label %s: %s", o.ID(), why)
		}
	}
	if len(r.LocalNames) > 0 && r.Plan.Namespace == "" {
		r.Warnings.Addf(KyvernoByName, r.Plan.NamePos(), "pass --namespace, to take only those of the install namespace",
			"shipped Roles, bindings and accounts such as %s are known by name alone, "+
				"so another operator's of the same name would be labelled too",
			path.Base(r.LocalNames[0]))
	}
	spec, err := mutation.Main(r, true)
	return []metav1.Object{e.policy(r.Name, mutation.ForOne, spec)}, err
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
		return "its default filters leave out kube-system", "take kube-system out of Kyverno's resourceFilters and its " +
			"webhooks' namespaceSelector, or " + byVerify
	}
	return "", ""
}
