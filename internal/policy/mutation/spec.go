// Package mutation writes rules in CEL, as the spec that a MutatingAdmissionPolicy and Kyverno's MutatingPolicy share.
// It does not look at the request, since Kyverno's CLI has none.
package mutation

import (
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// Spec is the part of a policy that both engines share.
type Spec = admissionv1.MutatingAdmissionPolicySpec

// Mark is the label on every policy of olmlabel's, and on what comes with one. Its value is ForOne or ForAll.
const (
	Mark   = "olmlabel/policy"
	ForOne = "operator"
	ForAll = "all"
)

// Meta returns the metadata of a policy or a binding, with the Mark label.
func Meta(name, mark string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{Mark: mark}}
}

// writer collects the variables that a policy needs, each after those that it uses.
type writer struct {
	spec       Spec
	recogniser olm.Recogniser
	// patches are lists of JSONPatch.
	patches []string
}

func newWriter(target olm.Target, kinds []string) *writer {
	w := &writer{recogniser: target.Recogniser()}
	w.spec.FailurePolicy = new(admissionv1.Ignore) // a policy that fails must never stop an install
	w.spec.ReinvocationPolicy = admissionv1.NeverReinvocationPolicy
	w.spec.MatchConstraints = WritesTo(kinds)
	cel.Labels.In(w)
	return w
}

// Select implements cel.Writer.
func (w *writer) Select(labels map[string]string) {
	w.spec.MatchConstraints.ObjectSelector = &metav1.LabelSelector{MatchLabels: labels}
}

// Define implements cel.Writer.
func (w *writer) Define(name, expression string) string {
	if !w.has(name) {
		w.spec.Variables = append(w.spec.Variables, admissionv1.Variable{Name: name, Expression: expression})
	}
	return "variables." + name
}

// Require implements cel.Writer.
func (w *writer) Require(name, expression string) {
	w.spec.MatchConditions = append(w.spec.MatchConditions, admissionv1.MatchCondition{Name: name, Expression: expression})
}

func (w *writer) has(name string) bool {
	return slices.ContainsFunc(w.spec.Variables, func(v admissionv1.Variable) bool { return v.Name == name })
}

func (w *writer) takes(kind schema.GroupVersionKind) {
	w.spec.ParamKind = &admissionv1.ParamKind{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}
}

// patch adds an expression for a list of JSONPatch.
func (w *writer) patch(template string, parts cel.Parts) {
	w.patches = append(w.patches, cel.Fill(template, parts))
}

// Ours is the variable that, if a policy has it, says whether the policy acts on the object.
const Ours = "ours"

// finish joins the patches.
func (w *writer) finish() Spec {
	patch := strings.Join(w.patches, " +\n")
	if w.has(Ours) {
		patch = "!variables.ours ? [] :\n" + patch
	}
	w.spec.Mutations = []admissionv1.Mutation{
		{PatchType: admissionv1.PatchTypeJSONPatch, JSONPatch: &admissionv1.JSONPatch{Expression: patch}},
	}
	return w.spec
}

// WritesTo matches creating and updating the given kinds.
func WritesTo(kinds []string) *admissionv1.MatchResources {
	resources := map[string][]string{}
	for _, kind := range kinds {
		gvr := manifest.Resource(schema.GroupVersionKind{Group: manifest.Kinds[kind].Group, Kind: kind})
		resources[gvr.Group] = append(resources[gvr.Group], gvr.Resource)
	}
	match := &admissionv1.MatchResources{}
	for _, group := range slices.Sorted(maps.Keys(resources)) {
		var rule admissionv1.NamedRuleWithOperations
		rule.Operations = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
		rule.APIGroups = []string{group}
		rule.APIVersions = []string{"*"}
		rule.Resources = slices.Sorted(slices.Values(resources[group]))
		match.ResourceRules = append(match.ResourceRules, rule)
	}
	return match
}

// Meanings says, for the admin who reviews a policy, what its main variables hold.
var Meanings = map[string]string{
	"owners":               "the CSVs that the object names as its owners",
	"mine":                 "those of them that are versions of this operator",
	"key":                  "the object's kind and name",
	"ours":                 "whether the object is this operator's; if not, nothing changes",
	"recorded":             "the keys that this policy has added to the object before",
	"record":               "the keys that it has added after this write",
	"wantedLabels":         "the labels that the object should have",
	"wantedAnnotations":    "the annotations that the object should have",
	"wantedPodLabels":      "the labels that a Deployment's pods should have",
	"wantedPodAnnotations": "the annotations that a Deployment's pods should have",
	"labelsManagers":       "who wrote each label that it has",
	"annotationsManagers":  "who wrote each annotation that it has",
	"ownLabels":            "the wanted labels that nobody else has written, and so are set",
	"ownAnnotations":       "the wanted annotations that nobody else has written, and so are set",
	"keys":                 "what the object is looked up by, from the most specific",
	"ofEntry":              "whether OLM made it of an entry of the CSV's permissions",
	"installed":            "the name of the CSV that is installed",
	"version":              "the operator's version, if the object says that for sure",
	"unrecorded":           "version labels that an earlier policy added without a record",
	"homes":                "the install namespaces that the object names",
	"told":                 "the operators that the object names, as namespace/package",
	"clues":                "what must be listed for the object to be an operator's",
	found:                  "the operators that lookups have found for the object",
	"onRecord":             "the operator that managedFields has for the object, as namespace/package",
	Standing:               "the same, unless the object contradicts it",
	"settled":              "the same, if an earlier write recorded it",
	Operator:               "the operator whose values the object gets",
	"skipped":              "whether the object inherits nothing",
}
