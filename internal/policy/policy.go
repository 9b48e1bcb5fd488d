// Package policy compiles a plan into a MutatingAdmissionPolicy, which labels the objects as OLM writes them.
package policy

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/source"
)

// APIVersions lists the versions that a policy can be written in. They have the same fields.
var APIVersions = []string{"v1", "v1beta1"}

// Policy is what to apply for one operator.
type Policy struct {
	Name    string
	Objects []runtime.Object
	// Warnings tell of labels that the policy cannot deliver.
	Warnings []diag.Problem

	bundle string
}

// Compile returns the policy for a bundle. Of the options, only those that declare labels count, and a
// namespace, which tells more entries apart but does not confine the policy.
func Compile(b *bundle.Bundle, files *source.Files, opts bundle.Options, apiVersion string) (*Policy, error) {
	named := opts.Namespace != ""
	opts.Namespace, opts.AnyNamespace, opts.EditOnly, opts.ServiceAccounts = cmp.Or(opts.Namespace, "olmlabel"), false, false, true
	plan, err := b.Plan(opts, bundle.InstallMode{})
	if err != nil {
		return nil, err
	}
	if err := refuse(plan, files); err != nil {
		return nil, err
	}
	t := newTable(plan, files, named)
	p := &Policy{bundle: plan.Path, Name: "olmlabel-" + strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(cmp.Or(plan.Package, t.release.prefix, plan.CSV)), "-"), "-")}
	p.Warnings = t.warnings()
	main, shipped := t.mainSpec(), t.shippedSpec()
	p.add(p.Name, apiVersion, main, nil)
	if len(t.local) > 0 {
		p.add(p.Name+".shipped", apiVersion, shipped, &admission.ParamRef{
			Selector: &metav1.LabelSelector{}, ParameterNotFoundAction: new(admission.AllowAction),
		})
	}
	return p, t.checkSize(slices.Concat(main.Variables, shipped.Variables))
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

func refuse(plan *bundle.Plan, files *source.Files) error {
	var errs []error
	var refused []string
	declared := false
	for _, o := range plan.Objects {
		labels := Wanted(o)
		declared = declared || len(labels) > 0
		for _, k := range slices.Sorted(maps.Keys(labels)) {
			if strings.HasSuffix(o.Kind, "Role") && files.Set.MayAggregate(k) && !slices.Contains(refused, k) {
				refused = append(refused, k)
				errs = append(errs, diag.Errorf(files.Set.Locate(o.Kind, o.Name, o.Origin), `take it out of the declaration; "olmlabel expand" can deliver it`,
					"a policy may not add %s (from %s): it would hand out the rules of later versions, which nobody has read", k, o.Sources[k]))
			}
		}
	}
	if !declared {
		return diag.NoLabels(files.Set.CSV.Pos("spec", "install", "spec"))
	}
	return errors.Join(errs...)
}

func (p *Policy) add(name, apiVersion string, spec admission.MutatingAdmissionPolicySpec, params *admission.ParamRef) {
	// A policy that fails must never stop an install.
	spec.FailurePolicy, spec.ReinvocationPolicy = new(admission.Ignore), admission.NeverReinvocationPolicy
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: admission.GroupName + "/" + apiVersion, Kind: kind}
	}
	object := metav1.ObjectMeta{Name: name}
	p.Objects = append(p.Objects,
		&admission.MutatingAdmissionPolicy{TypeMeta: kind("MutatingAdmissionPolicy"), ObjectMeta: object, Spec: spec},
		&admission.MutatingAdmissionPolicyBinding{TypeMeta: kind("MutatingAdmissionPolicyBinding"), ObjectMeta: object,
			Spec: admission.MutatingAdmissionPolicyBindingSpec{PolicyName: name, ParamRef: params}})
}

// writesTo matches creating and updating the given kinds.
func writesTo(kinds []string) *admission.MatchResources {
	resources := map[string][]string{}
	for _, kind := range kinds {
		gvr, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: manifest.Kinds[kind].Group, Kind: kind})
		resources[gvr.Group] = append(resources[gvr.Group], gvr.Resource)
	}
	match := &admission.MatchResources{}
	for _, group := range slices.Sorted(maps.Keys(resources)) {
		match.ResourceRules = append(match.ResourceRules, admission.NamedRuleWithOperations{RuleWithOperations: admission.RuleWithOperations{
			Operations: []admission.OperationType{admission.Create, admission.Update},
			Rule:       admission.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: slices.Sorted(slices.Values(resources[group]))},
		}})
	}
	return match
}
