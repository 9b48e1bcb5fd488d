// The released API of package rbac. A blank field stands for unexported ones.
package rbac

import (
	"github.com/olmlabel/olmlabel/csv"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

type Account struct {
	Manifest *corev1.ServiceAccount
	Labels   csv.Labels
}

func Accounts(c *csv.CSV) []Account                                   { panic("") }
func APIRoleNames(c *csv.CSV) []string                                { panic("") }
func Covered(c *csv.CSV, granted map[string][]rbacv1.PolicyRule) bool { panic("") }

type Grant[Role, Binding any] struct {
	Role    *Role
	Binding *Binding
	Entry   csv.Permission
}

func StaysHome(c *csv.CSV) bool                                                            { panic("") }
func Roles(c *csv.CSV, namespace string) ([]Grant[rbacv1.Role, rbacv1.RoleBinding], error) { panic("") }
func ClusterRoles(c *csv.CSV, namespace string) ([]Grant[rbacv1.ClusterRole, rbacv1.ClusterRoleBinding], error) {
	panic("")
}
func RulesHash(rules []rbacv1.PolicyRule) string { panic("") }
