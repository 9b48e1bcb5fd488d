package verify

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/kyverno"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// appliedPolicy is the operator's policy, if the cluster has one.
type appliedPolicy struct {
	name string
	// engine is empty if there is none, or if the user may not look.
	engine string
	// sharesWebhook is set on a Kyverno policy without a match condition, as earlier releases made for OLM v1.
	sharesWebhook bool
}

func (c *cluster) policyFor(ctx context.Context, p *plan.Plan) appliedPolicy {
	var out appliedPolicy
	out.name, _ = rules.NamesFor(p)
	has := func(group, kind string) bool {
		return slices.ContainsFunc(admission.APIVersions, func(version string) bool {
			_, err := c.metadata.Resource(resource(group+"/"+version, kind)).Get(ctx, out.name, metav1.GetOptions{})
			return err == nil
		})
	}
	switch {
	case has(admissionv1.GroupName, "MutatingAdmissionPolicy") && has(admissionv1.GroupName, "MutatingAdmissionPolicyBinding"):
		out.engine = "admission"
	case has(kyverno.Group, "MutatingPolicy"):
		out.engine = "Kyverno"
		out.sharesWebhook = c.lacksMatchCondition(ctx, out.name)
	}
	return out
}

func (c *cluster) lacksMatchCondition(ctx context.Context, name string) bool {
	for _, version := range admission.APIVersions {
		policies := c.whole.Resource(resource(kyverno.Group+"/"+version, "MutatingPolicy"))
		if policy, err := policies.Get(ctx, name, metav1.GetOptions{}); err == nil {
			conditions, _, _ := unstructured.NestedSlice(policy.Object, "spec", "matchConditions")
			return len(conditions) == 0
		}
	}
	return false
}

// reaches reports whether the policy sees writes to an object.
func (a appliedPolicy) reaches(o *plan.Object) bool {
	why, _ := kyverno.Unreachable(o.Object)
	return a.engine == "admission" || a.engine != "" && why == ""
}

// added returns the keys that a policy has recorded as its own.
func (a appliedPolicy) added(f *field.Field, live *metav1.PartialObjectMetadata) map[string]bool {
	return f.WrittenBy(live.ManagedFields, a.name, a.name+rules.ShippedSuffix)
}
