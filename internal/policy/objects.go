package policy

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Wanted returns the labels that olmlabel is to add to an object, whether or not a bundle can.
func Wanted(o bundle.Object) map[string]string {
	out := maps.Clone(o.Missing)
	for k, v := range o.Labels {
		if o.Sources[k] != bundle.FromManifest {
			out[k] = v
		}
	}
	for _, k := range o.Conflicts {
		delete(out, k)
	}
	return out
}

// ownerless lists the kinds that OLM installs from a manifest without saying whose they are.
var ownerless = []string{"ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"}

func isOwnerless(o bundle.Object) bool {
	return o.Origin == manifest.OriginAPI || isAuthReader(o) || o.Delivery == bundle.Edit && slices.Contains(ownerless, o.Kind)
}

func isAuthReader(o bundle.Object) bool {
	return o.Namespace == metav1.NamespaceSystem && o.Delivery == bundle.Impossible && strings.HasSuffix(o.Name, "-auth-reader")
}

// LeavesOut reports whether the policy keeps a label off an object: one that states a version, on an object
// that does not say which version it is of.
func LeavesOut(plan *bundle.Plan, o bundle.Object, key, value string) bool {
	return isOwnerless(o) && releaseOf(plan).binds(key, value)
}
