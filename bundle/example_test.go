package bundle_test

import (
	"fmt"
	"log"

	"github.com/olmlabel/olmlabel/bundle"
)

func ExampleBundle_Expand() {
	b, err := bundle.Load("../testdata/backup")
	if err != nil {
		log.Fatal(err)
	}
	x, err := b.Expand(bundle.Options{Namespace: "my-ns"})
	if err != nil {
		log.Fatal(err)
	}
	// x.Write() would make these changes.
	for _, c := range x.Changes() {
		fmt.Println(c.Path)
	}
	// Output:
	// manifests/olmlabel_backup-worker_1-serviceaccount.yaml
	// manifests/olmlabel_backup-worker_2-role.yaml
	// manifests/olmlabel_backup-worker_3-rolebinding.yaml
	// metadata/olmlabel.lock.yaml
}

func ExampleDeclarations() {
	b, err := bundle.Load("../testdata/wiki")
	if err != nil {
		panic(err)
	}
	plan, err := b.Plan(bundle.Options{OLM: bundle.OLMv1, Namespace: "docs", Declarations: bundle.Declarations{
		Objects: []bundle.ForObjects{
			{Kind: "ServiceAccount", Name: "*-operator", Annotations: map[string]string{"example.com/role": "wiki"}},
		},
	}}, bundle.InstallMode{})
	if err != nil {
		panic(err)
	}
	for _, o := range plan.Objects {
		if o.Annotations != nil {
			fmt.Println(o.Kind, o.Name, o.Delivery, o.Annotations.Values)
		}
	}
	// Output: ServiceAccount wiki-operator stand-in map[example.com/role:wiki]
}
