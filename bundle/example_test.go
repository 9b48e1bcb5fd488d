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
