package v1

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// This file has all that is true only of OLM v1's default applier, Helm. Its successor, Boxcutter, will replace these.

const (
	// helmNamespace is the annotation in which Helm gives every object the install namespace.
	helmNamespace = "meta.helm.sh/release-namespace"
	// helmValue is what Helm sets managedBy to, where the bundle does not.
	helmValue = "Helm"
	// applyFails is what the admin sees when Kubernetes refuses an update.
	applyFails = "Helm's upgrade fails, and the ClusterExtension keeps retrying"
	// keptByHelm is what happens to a dropped object that has keepAnnotation.
	keptByHelm = "It has the annotation %s, so Helm leaves it on the cluster"
	// notARelease leaves out Helm's records of a release, which carry the extension's labels too. It is isRelease in CEL.
	notARelease = `!(object.kind == "Secret" && object.?type.orValue("").matches("^(operatorframework.io|helm.sh)/"))`
)

var keepAnnotation = olm.Annotation{Key: "helm.sh/resource-policy", Value: "keep"}

const managedBy = "app.kubernetes.io/managed-by"

func obeyedByHelm(prefix string) olm.ProtectedKey {
	return olm.ProtectedKey{
		Field: field.Annotations,
		Key:   prefix,
		Check: olm.HelmAnnotation,
		Why:   "OLM v1 installs through Helm, which obeys it: it can keep an object after uninstall, or out of the install",
		Fix:   "leave it out, unless that is what you mean",
	}
}

var protectedByHelm = []olm.ProtectedKey{
	obeyedByHelm("helm.sh/"),
	obeyedByHelm("meta.helm.sh/"),
	{
		Field: field.Labels,
		Key:   managedBy,
		Check: olm.LabelTaken,
		Why: "on OLM v1 this key is Helm's. Helm sets it where the bundle does not, so a policy finds it taken. " +
			"OLM's next applier replaces even the bundle's value",
		Fix: "use a key of your own",
	},
}

// isRelease reports whether an object is Helm's record of a release, or a part of one.
func isRelease(u *olm.Live) bool {
	labels := u.GetLabels()
	isChunked := labels["owner"] != "" && slices.Contains([]string{"index", "chunk"}, labels["type"])
	return u.GetKind() == "Secret" && (isChunked || strings.HasPrefix(u.GetName(), "sh.helm.release."))
}
