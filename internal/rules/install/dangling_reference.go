package install

import (
	"slices"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// OLM points a CRD at its own Service only if a webhook lists the CRD.
var _ = rule.Bundles.Add(kube.DanglingReference, func(b *history.Bundle, report rule.Report) {
	for _, crd := range crdsOf(b) {
		service := conversionService(crd.CustomResourceDefinition)
		isThatService := func(o *plan.Object) bool { return o.Kind == "Service" && o.Name == service }
		if service == "" || b.Plan == nil || kube.IsConverted(b.Snapshot, crd.Name) ||
			slices.ContainsFunc(b.Plan.Objects, isThatService) {
			continue
		}
		f := report.At(crd.file.Pos("metadata", "name"),
			"list the CRD in the conversionCRDs of a ConversionWebhook in the CSV, or remove spec.conversion",
			"the CRD %s converts through the Service %s, which nothing in the bundle creates", crd.Name, service)
		if len(crd.Spec.Versions) == 1 { // nothing is converted yet
			f = f.AsNote()
		}
		report.Add(f)
	}
})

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
