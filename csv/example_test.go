package csv_test

import (
	"fmt"
	"log"

	"github.com/olmlabel/olmlabel/csv"
)

func ExampleParse() {
	c, err := csv.Parse("csv.yaml", []byte(`
kind: ClusterServiceVersion
metadata: {name: shop.v1.0.0}
spec:
  install:
    spec:
      labels: {team: payments, schema: 1.10}
      deployments:
      - name: manager
        label: {team: platform}
`))
	if err != nil {
		log.Fatal(err)
	}
	labels := csv.Merge(c.Labels, c.Deployments[0].Labels)
	fmt.Println(labels.Values(), labels["team"].Source)
	// Output: map[schema:1.10 team:platform] deployments[0].label
}
