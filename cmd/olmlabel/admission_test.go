package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// admitter evaluates what "olmlabel policy" prints with the API server's own libraries. An expression that
// fails ends the test, where a cluster would ignore it.
type admitter struct {
	t        *testing.T
	policies []compiledPolicy
	// param is a parameter that the cluster has, or nil. others are further ones.
	param  *unstructured.Unstructured
	others []*unstructured.Unstructured
}

// costBudget is what all expressions of a mutation may cost here: a tenth of what the API server allows a single one.
// A cluster would pass over a policy that runs out, and leave the object unlabelled.
const costBudget = celconfig.PerCallLimit / 10

type compiledPolicy struct {
	admissionv1.MutatingAdmissionPolicySpec
	compiler *plugincel.CompositedCompiler
	matcher  matchconditions.Matcher
	patchers []patch.Patcher
}

func newAdmitter(t *testing.T, args ...string) *admitter {
	t.Helper()
	a := &admitter{t: t}
	for dec := json.NewDecoder(strings.NewReader(mustRun(t,
		append([]string{"policy", "-o", "json"}, args...)...))); dec.More(); {
		var p admissionv1.MutatingAdmissionPolicy
		if testutil.Check(t, dec.Decode(&p)); p.Kind == "MutatingAdmissionPolicy" {
			a.policies = append(a.policies, compilePolicy(t, p.Spec))
		}
	}
	return a
}

func compilePolicy(t *testing.T, spec admissionv1.MutatingAdmissionPolicySpec) compiledPolicy {
	t.Helper()
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	testutil.Check(t, err)
	declared := plugincel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil}
	for _, v := range spec.Variables {
		result := compiler.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, declared,
			environment.NewExpressions)
		if result.Error != nil {
			t.Fatalf("variable %s: %v", v.Name, result.Error)
		}
	}
	var conditions []plugincel.ExpressionAccessor
	for _, c := range spec.MatchConditions {
		conditions = append(conditions, new(matchconditions.MatchCondition(c)))
	}
	p := compiledPolicy{MutatingAdmissionPolicySpec: spec, compiler: compiler}
	p.matcher = matchconditions.NewMatcher(compiler.CompileCondition(conditions, declared, environment.NewExpressions),
		new(admissionv1.Fail), "policy", "mutate", "test")
	declared.HasPatchTypes = true
	for _, m := range spec.Mutations {
		evaluator := compiler.CompileMutatingEvaluator(&patch.JSONPatchCondition{Expression: m.JSONPatch.Expression},
			declared, environment.NewExpressions)
		p.patchers = append(p.patchers, patch.NewJSONPatcher(evaluator))
	}
	return p
}

// admit returns an object as the API server would store it. old is nil for a new one.
func (a *admitter) admit(object, old *unstructured.Unstructured) *unstructured.Unstructured {
	a.t.Helper()
	for _, again := range []bool{false, true} {
		for _, p := range a.policies {
			if again && p.ReinvocationPolicy != admissionv1.IfNeededReinvocationPolicy {
				continue
			}
			for _, param := range a.paramsOf(p) {
				object = a.apply(p, object, old, param)
			}
		}
	}
	return object
}

// paramsOf returns one item for each run of a policy.
func (a *admitter) paramsOf(p compiledPolicy) (params []runtime.Object) {
	if p.ParamKind == nil {
		return []runtime.Object{nil}
	}
	for _, u := range append(slices.Clone(a.others), a.param) {
		if u != nil && u.GetKind() == p.ParamKind.Kind {
			params = append(params, u)
		}
	}
	return params
}

func (a *admitter) apply(
	p compiledPolicy, object, old *unstructured.Unstructured, params runtime.Object,
) *unstructured.Unstructured {
	a.t.Helper()
	kind := object.GroupVersionKind()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	operation := admission.Create
	before := runtime.Object(nil)
	if old != nil {
		operation = admission.Update
		before = old
	}
	request := &admission.VersionedAttributes{
		Attributes: admission.NewAttributesRecord(object, before, kind, object.GetNamespace(), object.GetName(), resource, "",
			operation, nil, false, &user.DefaultInfo{}),
		VersionedKind: kind, VersionedObject: object, VersionedOldObject: before,
	}
	if !a.constraintsMatch(p.MatchConstraints, request, object.GetLabels()) {
		return object
	}
	ctx := p.compiler.CreateContext(a.t.Context())
	match := p.matcher.Match(ctx, request, params, nil)
	if testutil.Check(a.t, match.Error); !match.Matches {
		return object
	}
	for _, patcher := range p.patchers {
		patched, err := patcher.Patch(ctx, patch.Request{
			MatchedResource:     resource,
			VersionedAttributes: request,
			ObjectInterfaces:    admission.NewObjectInterfacesFromScheme(runtime.NewScheme()),
			OptionalVariables:   plugincel.OptionalVariableBindings{VersionedParams: params},
		}, costBudget)
		testutil.Check(a.t, err)
		request.VersionedObject = patched
	}
	return request.VersionedObject.(*unstructured.Unstructured)
}

func (a *admitter) constraintsMatch(m *admissionv1.MatchResources, request admission.Attributes, have labels.Set) bool {
	selector, err := metav1.LabelSelectorAsSelector(m.ObjectSelector)
	testutil.Check(a.t, err)
	return (m.ObjectSelector == nil || selector.Matches(have)) &&
		slices.ContainsFunc(m.ResourceRules, func(r admissionv1.NamedRuleWithOperations) bool {
			return (&rules.Matcher{Rule: r.RuleWithOperations, Attr: request}).Matches()
		})
}
