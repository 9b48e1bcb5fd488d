package webhooks_test

import (
	"fmt"
	"log"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/webhooks"
)

func ExampleServers() {
	servers, err := webhooks.Servers(&csv.CSV{
		Name:        "shop.v1.0.0",
		Deployments: []csv.Deployment{{Name: "manager"}},
		Webhooks: []csv.Webhook{
			{Type: "ValidatingAdmissionWebhook", GenerateName: "carts.example.com", Deployment: "manager"},
		},
	}, "shop-system")
	if err != nil {
		log.Fatal(err)
	}
	s := servers[0]
	fmt.Println(s.Service.Name, s.Service.Spec.Ports[0].Port, s.Cert, s.Validating)
	// Output: manager-service 443 manager-service-cert [carts.example.com-]
}
