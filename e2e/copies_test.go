package e2e

import (
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/rbac"
)

// OLM copies and lifts whichever Roles exist each time it finds a right missing, also in the middle of an
// install. So two installs of one plain bundle can differ in the copies of a Role that adds no right, a
// "needless" one here. Only those may be on one cluster alone.

// needlessRoles maps the names of a release's needless Roles to their accounts.
func needlessRoles(t *testing.T, r release, namespace string) map[string]string {
	t.Helper()
	c, err := csv.Parse("csv", csvOf(t, r.dirs[plain]))
	testutil.Check(t, err)
	grants, err := rbac.Roles(c, namespace)
	testutil.Check(t, err)
	out := map[string]string{}
	for _, g := range grants {
		others := map[string][]rbacv1.PolicyRule{}
		for _, other := range grants {
			if account := other.Entry.ServiceAccount; other.Role != g.Role {
				others[account] = append(others[account], other.Entry.Rules...)
			}
		}
		if rbac.Covered(&csv.CSV{Permissions: []csv.Permission{g.Entry}, ClusterPermissions: c.ClusterPermissions}, others) {
			out[g.Role.Name] = g.Entry.ServiceAccount
		}
	}
	return out
}

// needlessCopy returns the original if k is a copy of a needless Role or of its binding.
func (tr *trial) needlessCopy(k key) (original key, ok bool) {
	return key{strings.TrimPrefix(k.Kind, "Cluster"), tr.namespace, k.Name}, tr.needless[k.Name] != "" &&
		k.Namespace != tr.namespace
}

// isLeftToChance reports whether a probe is for the right that OLM adds when it lifts a Role, and one
// cluster alone has lifted a needless Role of that account.
func (tr *trial) isLeftToChance(p probe) bool {
	if p.resource.Resource != "namespaces" || !slices.Contains([]string{"get", "list", "watch"}, p.resource.Verb) {
		return false
	}
	a := tr.snapshot(plain)
	b := tr.snapshot(expanded)
	for role, account := range tr.needless {
		_, onPlain := a[key{"ClusterRoleBinding", "", role}]
		_, onExpanded := b[key{"ClusterRoleBinding", "", role}]
		if onPlain != onExpanded && strings.HasSuffix(p.user, ":"+account) {
			return true
		}
	}
	return false
}
