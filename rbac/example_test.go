package rbac_test

import (
	"fmt"
	"log"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/rbac"
)

func ExampleRoles() {
	c := &csv.CSV{Name: "shop.v1.0.0", Permissions: []csv.Permission{{
		ServiceAccount: "shop-manager",
		Rules: []rbacv1.PolicyRule{
			{
				APIGroups: []string{"coordination.k8s.io"},
				Resources: []string{"leases"},
				Verbs:     []string{"get", "create", "update"},
			},
		},
	}}}
	grants, err := rbac.Roles(c, "shop-system")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(grants[0].Role.Name)
	fmt.Println(grants[0].Binding.Subjects[0].Namespace)
	// Output:
	// shop.v1.0.0-shop-manager-5qfu9q2M98R8pJTROkx2cyIpuPbNQgVshb2bBD
	// shop-system
}
