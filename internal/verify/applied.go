package verify

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
}

func (c *cluster) policyFor(ctx context.Context, p *plan.Plan) appliedPolicy {
	out := appliedPolicy{name: rules.NameFor(p)}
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
	}
	return out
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
