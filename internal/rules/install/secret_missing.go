package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "secret-missing",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds:    "A pod needs a Secret that neither the bundle nor OLM creates.",
	Why:      "The pod does not start until another deployment or the admin creates it.",
	Fix:      "Ship the Secret, mark it as optional, or tell users to create it.",
	Example:  example.Of(example.Container("envFrom: [{secretRef: {name: login}}]")),
}, checkSecretMissing)

func checkSecretMissing(b *history.Bundle, report rule.Report) {
	for _, p := range pods(b) {
		needs := func(path, name string, optional *bool) {
			if (optional == nil || !*optional) && name != "" && !isCreated(b, name) {
				report.Add(report.At(placeOf(b, p.deployment, path), "ship it, mark it as optional, or tell users to create it",
					"the pods of %s need the Secret %s, which neither the bundle nor OLM creates", p.deployment.ID(), name).In(name))
			}
		}
		mounted := sets.New[string]()
		for path, c := range p.containers() {
			for _, m := range c.VolumeMounts {
				mounted.Insert(m.Name)
			}
			for i, v := range c.Env {
				if ref := cmp.Or(v.ValueFrom, &corev1.EnvVarSource{}).SecretKeyRef; ref != nil {
					needs(fmt.Sprintf("%s.env[%d]", path, i), ref.Name, ref.Optional)
				}
			}
			for i, from := range c.EnvFrom {
				if ref := from.SecretRef; ref != nil {
					needs(fmt.Sprintf("%s.envFrom[%d]", path, i), ref.Name, ref.Optional)
				}
			}
		}
		for i, v := range p.Volumes {
			if v.Secret != nil && mounted.Has(v.Name) { // the kubelet skips the others
				needs(fmt.Sprintf("spec.template.spec.volumes[%d]", i), v.Secret.SecretName, v.Secret.Optional)
			}
		}
	}
}

// isCreated reports whether the install brings a Secret about: itself, by cert-manager, or by OpenShift's service CA.
func isCreated(b *history.Bundle, name string) bool {
	isOrMakes := func(o *olm.Object) bool { return o.Name == name && (o.Kind == "Secret" || o.Kind == "Certificate") }
	asksFor := func(w *olm.Whole) bool {
		annotations := w.Content.GetAnnotations()
		return annotations[olm.ServingCertKey] == name ||
			annotations[strings.Replace(olm.ServingCertKey, "beta", "alpha", 1)] == name
	}
	return slices.ContainsFunc(installation(b).Objects, isOrMakes) || slices.ContainsFunc(wholes(b), asksFor)
}
