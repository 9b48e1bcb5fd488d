package check

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// checkConversion looks for the Service that a CRD names. OLM points the CRD at its own only if a webhook lists it.
func (c *checker) checkConversion(m *manifest.Manifest, crd *apiextv1.CustomResourceDefinition) {
	service := conversionService(crd)
	converts := func(w kube.Webhook) bool {
		return w.Type == v1alpha1.ConversionWebhook && slices.Contains(w.ConversionCRDs, crd.Name)
	}
	if service == "" || c.Plan == nil || slices.ContainsFunc(kube.Webhooks(c.Snapshot), converts) {
		return
	}
	if slices.ContainsFunc(c.Plan.Objects, func(o *plan.Object) bool { return o.Kind == "Service" && o.Name == service }) {
		return
	}
	f := kube.DanglingReference.At(m.Pos("metadata", "name"),
		"list the CRD in the conversionCRDs of a ConversionWebhook in the CSV, or remove spec.conversion",
		"the CRD %s converts through the Service %s, which nothing in the bundle creates", crd.Name, service)
	if len(crd.Spec.Versions) == 1 { // nothing is converted yet
		f = f.AsNote()
	}
	c.found.Add(f)
}

func conversionService(crd *apiextv1.CustomResourceDefinition) string {
	conversion := crd.Spec.Conversion
	if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
		return ""
	}
	if service := conversion.Webhook.ClientConfig.Service; service != nil {
		return service.Name
	}
	return ""
}
