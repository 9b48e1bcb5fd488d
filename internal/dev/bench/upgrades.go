//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// release is one step of a made-up history.
type release struct {
	pkg    string
	number int
}

const (
	crdsInRelease = 4
	// With these, a CRD has about 200 kB.
	sectionsInCRD   = 40
	fieldsInSection = 30
)

// crd differs from that of the release before in a quarter of its sections. Each of those gets a new field, a new
// description and a lower maximum.
func (r release) crd(number int) string {
	var crd strings.Builder
	fmt.Fprintf(&crd, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: thing%[1]ds.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Thing%[1]d, plural: thing%[1]ds}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
`, number)
	for section := range sectionsInCRD {
		edits := (r.number + section) / 4
		fmt.Fprintf(&crd, "          section%d:\n            description: Edited %d times.\n", section, edits)
		crd.WriteString("            type: object\n            properties:\n")
		fmt.Fprintf(&crd, "              size: {type: integer, maximum: %d}\n", 1000-edits)
		for field := range fieldsInSection {
			fmt.Fprintf(&crd, "              field%d:\n                type: string\n", field)
			crd.WriteString("                description: This says what the field is for, at about the usual length.\n")
		}
		for field := range edits {
			fmt.Fprintf(&crd, "              added%d: {type: string}\n", field)
		}
	}
	return crd.String()
}

func (r release) csv() string {
	var csv strings.Builder
	fmt.Fprintf(&csv, `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: %[1]s.v1.%[2]d.0
  annotations: {olm.skipRange: <1.%[2]d.0}
spec:
  version: 1.%[2]d.0
  installModes: [{type: AllNamespaces, supported: true}]
  install:
    strategy: deployment
    spec:
      deployments:
      - name: manager
        spec:
          selector: {matchLabels: {app: manager}}
          template: {metadata: {labels: {app: manager}}}
  customresourcedefinitions:
    owned:
`, r.pkg, r.number)
	for i := range crdsInRelease {
		fmt.Fprintf(&csv, "    - {name: thing%[1]ds.example.com, kind: Thing%[1]d, version: v1}\n", i)
	}
	return csv.String()
}

func (r release) annotations() string {
	return "annotations: {operators.operatorframework.io.bundle.package.v1: " + r.pkg + "}\n"
}

// history writes releases. Unless they are related, each is a package of its own, and so there is no upgrade.
func (b *bench) history(releases int, related bool) (root string) {
	root = b.fresh()
	for number := range releases {
		r := release{pkg: "things", number: number}
		if !related {
			r.pkg = fmt.Sprint("things", number)
		}
		dir := filepath.Join(root, fmt.Sprint(number))
		b.write(filepath.Join(dir, "manifests", "csv.yaml"), r.csv())
		b.write(filepath.Join(dir, "metadata", "annotations.yaml"), r.annotations())
		for i := range crdsInRelease {
			b.write(filepath.Join(dir, "manifests", fmt.Sprint(i, ".yaml")), r.crd(i))
		}
	}
	return root
}

func (b *bench) upgrades() {
	fmt.Print("\n| Releases | Without upgrades | Peak | With | Peak | Times as long |\n|---|---|---|---|---|---|\n")
	for _, size := range []struct{ releases, runs int }{{30, 3}, {300, 1}} {
		apart := b.history(size.releases, false)
		related := b.history(size.releases, true)
		costs := inTurns(size.runs,
			func() cost { return b.run(*olmlabel, "check", apart) },
			func() cost { return b.run(*olmlabel, "check", related) },
		)
		fmt.Printf("| %d | %s | %s | %.2f |\n", size.releases, costs[0], costs[1], ratio(costs[1], costs[0]))
	}
}
