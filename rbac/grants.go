// Package rbac derives the accounts, roles and bindings that OLM v0 generates for a CSV. OLM v1 makes others.
// The manifests that it returns have OLM's names and labels, and none of the user's.
package rbac

import (
	"errors"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// Grant is a role and its binding. Identical entries share one.
type Grant[Role, Binding any] struct {
	Role    *Role
	Binding *Binding
	// Entry is the first entry that asks for the grant, with the labels of all that do.
	Entry csv.Permission
}

// StaysHome reports whether the CSV supports OwnNamespace and nothing else. In other modes OLM copies
// Roles out of their namespace, and finds them by their owner labels, which hold the namespace.
func StaysHome(c *csv.CSV) bool {
	return slices.Equal(c.InstallModes, []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace})
}

// Roles returns the grants for permissions. With an empty namespace they have no olm.* labels and no
// subject namespace, which is right only if the CSV StaysHome.
func Roles(c *csv.CSV, namespace string) ([]Grant[rbacv1.Role, rbacv1.RoleBinding], error) {
	name := func(p csv.Permission) string { return generatedName(c.Name+"-"+p.ServiceAccount, c.Name, "", p) }
	entries, err := distinct(c, c.Permissions, name)
	var out []Grant[rbacv1.Role, rbacv1.RoleBinding]
	for _, p := range entries {
		role, binding := pair(c, "Role", name(p), namespace, p)
		role.OwnerReferences = owner.References(c.APIVersion, c.Name)
		binding.OwnerReferences = owner.References(c.APIVersion, c.Name)
		out = append(out, Grant[rbacv1.Role, rbacv1.RoleBinding]{role, binding, p})
	}
	return out, err
}

// ClusterRoles returns the grants for clusterPermissions. Their names hash the namespace, so they are
// OLM's only when it is the one that the bundle is installed in.
func ClusterRoles(c *csv.CSV, namespace string) ([]Grant[rbacv1.ClusterRole, rbacv1.ClusterRoleBinding], error) {
	name := func(p csv.Permission) string { return generatedName(c.Name, c.Name, namespace, p) }
	entries, err := distinct(c, c.ClusterPermissions, name)
	var out []Grant[rbacv1.ClusterRole, rbacv1.ClusterRoleBinding]
	for _, p := range entries {
		r, b := pair(c, "ClusterRole", name(p), namespace, p)
		out = append(out, Grant[rbacv1.ClusterRole, rbacv1.ClusterRoleBinding]{
			Role:    &rbacv1.ClusterRole{TypeMeta: r.TypeMeta, ObjectMeta: r.ObjectMeta, Rules: r.Rules},
			Binding: (*rbacv1.ClusterRoleBinding)(b),
			Entry:   p,
		})
	}
	return out, err
}

func pair(c *csv.CSV, kind, name, namespace string, p csv.Permission) (*rbacv1.Role, *rbacv1.RoleBinding) {
	meta := func(hash string) metav1.ObjectMeta {
		m := metav1.ObjectMeta{Name: name}
		if namespace != "" {
			m.Labels = owner.Labels(c.Name, namespace)
			m.Labels[owner.HashLabel] = hash
		}
		return m
	}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: p.ServiceAccount, Namespace: namespace}}
	version := rbacv1.SchemeGroupVersion.String()
	role := &rbacv1.Role{
		TypeMeta:   metav1.TypeMeta{APIVersion: version, Kind: kind},
		ObjectMeta: meta(RulesHash(p.Rules)),
		Rules:      p.Rules,
	}
	return role.DeepCopy(), &rbacv1.RoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: version, Kind: kind + "Binding"},
		ObjectMeta: meta(digest(bindingInput{ref, subjects}, "")),
		RoleRef:    ref,
		Subjects:   subjects,
	}
}

// distinct joins the entries that OLM gives one name.
func distinct(c *csv.CSV, entries []csv.Permission, name func(csv.Permission) string) ([]csv.Permission, error) {
	var out []csv.Permission
	var errs []error
	index := map[string]int{}
	for _, p := range entries {
		i, seen := index[name(p)]
		if !seen {
			index[name(p)] = len(out)
			out = append(out, p)
			continue
		}
		for _, k := range slices.Sorted(maps.Keys(p.Labels)) {
			if first, ok := out[i].Labels[k]; ok && first.Value != p.Labels[k].Value {
				errs = append(errs,
					finding.Errorf(finding.Pos{File: c.File, Line: p.Labels[k].Line}, "give both the same value, or remove one entry",
						"%s and %s have the same account and rules, so OLM makes one role of them, but they disagree on label %s",
						out[i].Field, p.Field, k))
			}
		}
		out[i].Labels = csv.Merge(p.Labels, out[i].Labels)
	}
	return out, errors.Join(errs...)
}
