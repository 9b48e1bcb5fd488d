package install

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "data-reset",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds:    "The bundle ships a Secret or a ConfigMap without data, which something is likely to fill later.",
	OnV0:     "Each upgrade replaces the whole object, and so wipes that data.",
	OnV1:     "The data stays.",
	Fix:      "Let the operator create the object.",
	Example:  example.Of(example.Manifest("{apiVersion: v1, kind: Secret, metadata: {name: lamp-state}}")),
}, checkDataReset)

func checkDataReset(b *history.Bundle, report rule.Report) {
	for _, w := range wholes(b) {
		if w.File == nil || (w.Kind != "Secret" && w.Kind != "ConfigMap") || !onV0(b) {
			continue
		}
		hasData := slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(key string) bool {
			data, _ := w.Content.Object[key].(map[string]any)
			return len(data) > 0
		})
		if !hasData && !isRefilled(w) {
			report.Addf(w.File.Pos("metadata", "name"), "let the operator create it, and take it out of the bundle",
				"%s is shipped empty, and each upgrade on OLM v0 wipes what has been put into it", w.ID())
		}
	}
}

// isRefilled reports whether Kubernetes or OpenShift fills the object again by itself.
func isRefilled(w *olm.Whole) bool {
	return w.Content.Object["type"] == string(corev1.SecretTypeServiceAccountToken) ||
		w.Content.GetAnnotations()[olm.InjectCAKey] != "" ||
		w.Content.GetLabels()["config.openshift.io/inject-trusted-cabundle"] != ""
}
