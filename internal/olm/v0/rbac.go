package v0

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/rbac"
)

// accounts, roles and clusterRoles mirror registry/resolver/rbac.go. The errors of package rbac are about
// labels, so the plan reports them.

func accounts(in olm.Install) (out []*olm.Object, _ error) {
	entries := olm.Accounts(in.CSV)
	for i, a := range rbac.Accounts(in.CSV) {
		o := in.StandInFor(olm.Account, olm.StandIn{Manifest: a.Manifest, Subject: a.Manifest.Name})
		o.Entries = entries[i]
		o.StandIn.FailsValidation = olm.RunsAs(in.CSV, o.Name)
		out = append(out, o)
	}
	return out, nil
}

// identical groups a list's entries as package rbac does.
func identical(in olm.Install, list olm.List) [][]olm.Entry {
	return olm.Group(olm.Entries(in.CSV, list), func(e olm.Entry) string {
		return e.ServiceAccount + " " + rbac.RulesHash(e.Rules)
	})
}

func grant(in olm.Install, m standin.Object, entries []olm.Entry, needsNamespace bool) *olm.Object {
	o := in.StandInFor(olm.Grant, olm.StandIn{
		Manifest:       m,
		Subject:        entries[0].ServiceAccount,
		NeedsNamespace: needsNamespace,
	})
	o.Entries = entries
	if o.IsRole() {
		o.Rules = entries[0].Rules
	}
	return o
}

// liftedNeedlessly holds if the accounts have all their permissions cluster-wide. OLM then lifts no Role, unless it
// finds one while an account does not exist yet. Stand-ins precede the generated accounts, so it would find those.
const liftedNeedlessly olm.Obstacle = "clusterPermissions cover all permissions, " +
	"so a stand-in would make OLM also grant the right to list namespaces"

func roles(in olm.Install) (out []*olm.Object, _ error) {
	grants, _ := rbac.Roles(in.CSV, in.Namespace)
	entries := identical(in, olm.Permissions)
	copied := !rbac.Covered(in.CSV, shippedGrants(in))
	mayBeLifted := slices.Contains(in.CSV.InstallModes, v1alpha1.InstallModeTypeAllNamespaces)
	for i, g := range grants {
		for _, m := range []standin.Object{g.Role, g.Binding} {
			o := grant(in, m, entries[i], !rbac.StaysHome(in.CSV) || in.Namespace != "")
			o.Aggregable = o.IsRole() && mayBeLifted
			out = append(out, o)
			if copied {
				out = append(out, copies(in, o)...)
			} else if mayBeLifted {
				o.StandIn.Widens = liftedNeedlessly
			}
		}
	}
	return out, nil
}

// hashLength is the usual length of the hash in a generated name.
const hashLength = 38

func clusterRoles(in olm.Install) (out []*olm.Object, _ error) {
	grants, _ := rbac.ClusterRoles(in.CSV, in.Namespace)
	entries := identical(in, olm.ClusterPermissions)
	for i, g := range grants {
		for _, m := range []standin.Object{g.Role, g.Binding} {
			o := grant(in, m, entries[i], true)
			o.NameHashesNamespace = true
			if in.Namespace == "" {
				o.Name = in.CSV.Name[:min(len(in.CSV.Name), 62-hashLength)] + "-<hash>"
			}
			out = append(out, o)
		}
	}
	return out, nil
}

// copies mirrors ensureRBACInTargetNamespace in operators/olm/operatorgroup.go: it returns what OLM makes of a
// Role or RoleBinding to reach beyond the install namespace.
func copies(in olm.Install, original *olm.Object) (out []*olm.Object) {
	add := func(kind, namespace string, modes ...v1alpha1.InstallModeType) {
		modes = slices.DeleteFunc(modes, func(m v1alpha1.InstallModeType) bool { return !slices.Contains(in.Modes, m) })
		if len(modes) > 0 && namespace != original.Namespace {
			o := copyOf(original, kind, namespace)
			o.Modes = modes
			out = append(out, o)
		}
	}
	add("Cluster"+original.Kind, "", v1alpha1.InstallModeTypeAllNamespaces)
	targets := in.Targets
	if len(targets) == 0 {
		targets = []string{olm.UnknownTarget}
	}
	for _, target := range targets {
		add(original.Kind, target, v1alpha1.InstallModeTypeSingleNamespace, v1alpha1.InstallModeTypeMultiNamespace)
	}
	return out
}

// copyOf returns a copy in another namespace, or a twin in none.
func copyOf(original *olm.Object, kind, namespace string) *olm.Object {
	o := *original
	o.Kind = kind
	o.Namespace = namespace
	o.CopyOf = original
	o.StandIn = nil
	if namespace == "" && o.IsRole() {
		o.Rules = append(slices.Clip(o.Rules), olm.ReadNamespaces)
	}
	if namespace == "" {
		o.Drops = map[*field.Field]olm.Obstacle{
			field.Annotations: "OLM copies no annotations to what it makes of a Role or RoleBinding for all namespaces",
		}
	}
	return &o
}

// shippedGrants returns the cluster-wide rules that the bundle's own bindings give each account.
func shippedGrants(in olm.Install) map[string][]rbacv1.PolicyRule {
	all := []string{"*"}
	roles := map[string][]rbacv1.PolicyRule{
		"cluster-admin": {{Verbs: all, APIGroups: all, Resources: all}, {Verbs: all, NonResourceURLs: all}},
	}
	for _, m := range in.Original.All {
		if m.ID.Kind == "ClusterRole" {
			roles[m.ID.Name] = m.RBAC.Rules
		}
	}
	out := map[string][]rbacv1.PolicyRule{}
	for _, m := range in.Original.All {
		for _, s := range m.RBAC.Subjects {
			if m.ID.Kind == "ClusterRoleBinding" && s.Kind == rbacv1.ServiceAccountKind && s.Namespace == in.ShownNamespace() {
				out[s.Name] = append(out[s.Name], roles[m.RBAC.RoleRef.Name]...)
			}
		}
	}
	return out
}
