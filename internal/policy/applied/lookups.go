package applied

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
)

// Lookup is an admission policy that finds out whose an object is, for the policy for all operators.
type Lookup struct {
	Name string
	// Serves names the policy that uses the answer.
	Serves string
	// Source is the kind of its parameters.
	Source schema.GroupKind
	// TakesLargeKinds is set on the lookups of earlier releases, which can make an install time out.
	TakesLargeKinds bool
}

// FindLookups returns the lookups that are in force.
func FindLookups(c olm.Cluster) (out []Lookup) {
	for _, u := range boundPolicies(c) {
		spec := olm.Decode[struct{ Spec mutation.Spec }](u).Spec
		if u.GetLabels()[mutation.Mark] != mutation.ForAll || spec.ParamKind == nil {
			continue
		}
		name := u.GetName()
		out = append(out, Lookup{
			Name:            name,
			Serves:          name[:max(strings.LastIndex(name, "."), 0)],
			Source:          schema.FromAPIVersionAndKind(spec.ParamKind.APIVersion, spec.ParamKind.Kind).GroupKind(),
			TakesLargeKinds: takesLargeKinds(spec),
		})
	}
	return out
}

func takesLargeKinds(spec mutation.Spec) bool {
	for name, kind := range manifest.Kinds {
		if kind.Large && takes(spec.MatchConstraints, schema.GroupVersionKind{Group: kind.Group, Kind: name}) {
			return true
		}
	}
	return false
}

// takes reports whether a policy's rules match a kind.
func takes(match *admissionv1.MatchResources, kind schema.GroupVersionKind) bool {
	resource := manifest.Resource(kind)
	rules := cmp.Or(match, &admissionv1.MatchResources{}).ResourceRules
	return slices.ContainsFunc(rules, func(r admissionv1.NamedRuleWithOperations) bool {
		return covers(r.APIGroups, resource.Group) && covers(r.Resources, resource.Resource)
	})
}

func covers(names []string, name string) bool {
	return slices.Contains(names, name) || slices.Contains(names, "*")
}
