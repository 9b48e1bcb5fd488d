package v1

import (
	"crypto/sha256"
	"encoding/json"
	"math/big"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
)

// OLM v1 would render a shipped account, role or binding beside its own. But it treats shipped and generated
// objects alike, so a bundle can take a list out of the CSV, and ship all that OLM would have made of it.

// The renderer puts every shipped object in the install namespace, so permissions cannot move in SingleNamespace mode.
const staysInCSV olm.Obstacle = "in SingleNamespace mode only the CSV can put a Role in the watched namespace, " +
	"so its permissions cannot move"

// watched returns the namespace that gets the Roles, or "" if they become ClusterRoles.
func watched(in olm.Install) string {
	switch {
	case slices.Contains(in.Modes, v1alpha1.InstallModeTypeAllNamespaces):
		return ""
	case slices.Contains(in.Modes, v1alpha1.InstallModeTypeOwnNamespace):
		return in.ShownNamespace()
	case len(in.Targets) > 0:
		return in.Targets[0]
	}
	return olm.UnknownTarget
}

// moved returns the object that entries cause, with its stand-in if all their lists can move.
func moved(in olm.Install, purpose olm.Purpose, m standin.Object, entries []olm.Entry) *olm.Object {
	s := olm.StandIn{Manifest: m, Subject: entries[0].ServiceAccount, NeedsNamespace: true}
	for _, e := range entries {
		s.Moves = slices.Compact(append(s.Moves, e.List))
	}
	o := in.StandInFor(purpose, s)
	o.Entries = entries
	if ns := watched(in); ns != "" && ns != in.ShownNamespace() && slices.Contains(s.Moves, olm.Permissions) {
		o.StandIn = nil
		o.Obstacle = staysInCSV
	}
	return o
}

func accounts(in olm.Install) (out []*olm.Object, _ error) {
	for _, entries := range olm.Accounts(in.CSV) {
		out = append(out, moved(in, olm.Account, &corev1.ServiceAccount{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: rbacv1.ServiceAccountKind},
			ObjectMeta: metav1.ObjectMeta{Name: entries[0].ServiceAccount},
		}, entries))
	}
	return out, nil
}

// roleOf returns the role of an entry. A ClusterRole without aggregation has the same fields as a Role.
func roleOf(in olm.Install, e olm.Entry) *rbacv1.Role {
	kind := "ClusterRole"
	rules := e.Rules
	if e.List != olm.ClusterPermissions {
		if watched(in) == "" {
			rules = append(slices.Clip(rules), olm.ReadNamespaces)
		} else {
			kind = "Role"
		}
	}
	// Strings always encode.
	raw, _ := json.Marshal(v1alpha1.StrategyDeploymentPermissions{ServiceAccountName: e.ServiceAccount, Rules: rules})
	sum := sha256.Sum224(append(raw, '\n'))
	return &rbacv1.Role{
		TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind},
		ObjectMeta: metav1.ObjectMeta{
			Name: objectName(in.CSV.Name+"-"+e.ServiceAccount, new(big.Int).SetBytes(sum[:]).Text(36)),
		},
		Rules: rules,
	}
}

func grantOf(in olm.Install, e olm.Entry) (*rbacv1.Role, *rbacv1.RoleBinding) {
	role := roleOf(in, e)
	return role, &rbacv1.RoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: role.APIVersion, Kind: role.Kind + "Binding"},
		ObjectMeta: role.ObjectMeta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: e.ServiceAccount, Namespace: in.Namespace}},
	}
}

func grants(in olm.Install) (out []*olm.Object, _ error) {
	identity := func(e olm.Entry) string { role := roleOf(in, e); return role.Kind + " " + role.Name }
	for _, entries := range olm.Group(olm.Entries(in.CSV, olm.Lists...), identity) {
		role, binding := grantOf(in, entries[0])
		for _, m := range []standin.Object{role, binding} {
			o := moved(in, olm.Grant, m, entries)
			out = append(out, o)
			if o.IsRole() {
				o.Rules = role.Rules
			}
			if role.Kind == "Role" {
				o.Namespace = watched(in)
			}
		}
	}
	return out, nil
}
