// The released API of package webhooks. A blank field stands for unexported ones.
package webhooks

import (
	"github.com/olmlabel/olmlabel/csv"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

type Server struct {
	Deployment           csv.Deployment
	Service              *corev1.Service
	AuthDelegator        *rbacv1.ClusterRoleBinding
	Cert                 string
	AuthReader           string
	Validating, Mutating []string
	APIServices          []string
}

func Servers(c *csv.CSV, namespace string) ([]Server, error) { panic("") }
