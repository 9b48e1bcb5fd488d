// Package mutation writes rules in CEL, as the spec that a MutatingAdmissionPolicy and Kyverno's MutatingPolicy share.
// It looks at nothing but the object, since Kyverno's CLI has no request.
package mutation

import (
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// Spec is that spec.
type Spec = admissionv1.MutatingAdmissionPolicySpec

// maxExpression is the length at which the API server's CEL parser gives up.
const maxExpression = 100_000

// builder collects the variables that the rules need, each after those that it uses.
type builder struct {
	*rules.Rules
	recogniser olm.Recogniser
	spec       Spec
	// patches are lists of JSONPatch.
	patches []string
}

func newBuilder(r *rules.Rules) *builder {
	// A policy that fails must never stop an install.
	b := &builder{Rules: r, spec: Spec{FailurePolicy: new(admissionv1.Ignore), ReinvocationPolicy: admissionv1.NeverReinvocationPolicy}}
	b.recogniser = r.Plan.Target.Recogniser()
	b.spec.MatchConstraints = writesTo(r.Kinds)
	b.Define("labels", `object.metadata.?labels.orValue({})`)
	return b
}

// Select implements cel.Writer.
func (b *builder) Select(labels map[string]string) {
	b.spec.MatchConstraints.ObjectSelector = &metav1.LabelSelector{MatchLabels: labels}
}

// Define implements cel.Writer.
func (b *builder) Define(name, expression string) string {
	if !b.has(name) {
		b.spec.Variables = append(b.spec.Variables, admissionv1.Variable{Name: name, Expression: expression})
	}
	return "variables." + name
}

func (b *builder) has(name string) bool {
	return slices.ContainsFunc(b.spec.Variables, func(v admissionv1.Variable) bool { return v.Name == name })
}

// Require implements cel.Writer.
func (b *builder) Require(name, expression string) {
	b.spec.MatchConditions = append(b.spec.MatchConditions, admissionv1.MatchCondition{Name: name, Expression: expression})
}

// finish adds the values, and the patch that delivers them.
func (b *builder) finish() (Spec, error) {
	b.deliver()
	patch := strings.Join(b.patches, " +\n")
	if b.has("ours") {
		patch = "!variables.ours ? [] :\n" + patch
	}
	b.spec.Mutations = []admissionv1.Mutation{{PatchType: admissionv1.PatchTypeJSONPatch, JSONPatch: &admissionv1.JSONPatch{Expression: patch}}}
	for _, v := range b.spec.Variables {
		if len(v.Expression) > maxExpression {
			return Spec{}, diag.Errorf(b.Plan.InstallPos(), "declare shorter values, or values for fewer single objects",
				"the policy's %s would be over the API server's limit of %d characters", v.Name, maxExpression)
		}
	}
	return b.spec, nil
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

// Meanings says, for the admin who reviews a policy, what its main variables hold.
var Meanings = map[string]string{
	"owners":             "the CSVs that the object names as its owners",
	"mine":               "those of them that are versions of this operator",
	"key":                "the object's kind and name",
	"ours":               "whether the object is this operator's; if not, nothing changes",
	"recorded":           "the keys that this policy has added to the object before",
	"record":             "the keys that it has added after this write",
	"wantedLabels":       "the labels that the object should have",
	"wantedAnnotations":  "the annotations that the object should have",
	"labelManagers":      "who wrote each label that it has",
	"annotationManagers": "who wrote each annotation that it has",
	"ownLabels":          "the wanted labels that nobody else has written, and so are set",
	"ownAnnotations":     "the wanted annotations that nobody else has written, and so are set",
	"keys":               "what the object is looked up by, from the most specific",
	"ofEntry":            "whether OLM made it of an entry of the CSV's permissions",
	"installed":          "the name of the CSV that is installed",
	"version":            "its version, if the name spells that for sure",
	"unrecorded":         "version labels that an earlier policy added without a record",
}
