package testutil

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// LampCSV is the file of the lamp's CSV.
const LampCSV = "manifests/lamp.clusterserviceversion.yaml"

const lampAnnotations = `annotations:
  operators.operatorframework.io.bundle.package.v1: lamp
  operators.operatorframework.io.bundle.channels.v1: stable
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.manifests.v1: manifests/
  operators.operatorframework.io.bundle.metadata.v1: metadata/
`

const lampCSV = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: lamp.v1.0.0
spec:
  version: 1.0.0
  displayName: Lamp
  minKubeVersion: 1.30.0
  installModes:
  - {type: AllNamespaces, supported: true}
  - {type: OwnNamespace, supported: true}
  customresourcedefinitions:
    owned:
    - {name: bulbs.lamp.example.com, kind: Bulb, version: v1}
  webhookdefinitions:
  - type: ValidatingAdmissionWebhook
    generateName: check.lamp.example.com
    deploymentName: lamp
    containerPort: 443
    sideEffects: None
    admissionReviewVersions: [v1]
    rules:
    - {operations: [CREATE], apiGroups: [lamp.example.com], apiVersions: [v1], resources: [bulbs]}
  install:
    strategy: deployment
    spec:
      permissions:
      - serviceAccountName: lamp
        rules:
        - {verbs: [get], apiGroups: [coordination.k8s.io], resources: [leases]}
      clusterPermissions:
      - serviceAccountName: lamp
        rules:
        - {verbs: [list, watch], apiGroups: [""], resources: [nodes]}
      deployments:
      - name: lamp
        label: {tier: control}
        spec:
          selector:
            matchLabels: {app: lamp}
          template:
            metadata:
              labels: {app: lamp}
            spec:
              serviceAccountName: "lamp"
              containers:
              - {name: lamp, image: example.com/lamp}
`

const lampCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bulbs.lamp.example.com
spec:
  group: lamp.example.com
  scope: Namespaced
  names: {kind: Bulb, plural: bulbs}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              watts: {type: integer}
              colour: {type: string}
`

// Lamp returns a small bundle that both OLMs install. It has one of most things.
func Lamp() Tree {
	return Tree{"metadata/annotations.yaml": lampAnnotations, LampCSV: lampCSV, "manifests/bulbs.yaml": lampCRD}
}

// Replacing returns a copy with each pair of texts replaced in all files. It ends the test if one is nowhere.
func (tree Tree) Replacing(t testing.TB, pairs ...string) Tree {
	t.Helper()
	out := maps.Clone(tree)
	for pair := range slices.Chunk(pairs, 2) {
		found := false
		for file, content := range out {
			found = found || strings.Contains(content, pair[0])
			out[file] = strings.ReplaceAll(content, pair[0], pair[1])
		}
		if !found {
			t.Fatalf("no file holds %q", pair[0])
		}
	}
	return out
}

// With returns a copy that has further manifests.
func (tree Tree) With(manifests ...string) Tree {
	out := maps.Clone(tree)
	for _, content := range manifests {
		out[fmt.Sprintf("manifests/extra%d.yaml", len(out))] = content
	}
	return out
}

// FS returns the files as a file system.
func (tree Tree) FS() fs.FS {
	out := fstest.MapFS{}
	for file, content := range tree {
		out[file] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
	}
	return out
}

// Same fails the test, in the name of a rule, unless two values are equal.
func Same[T any](t testing.TB, rule string, want, got T) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Errorf("%s:\nwant %+v\ngot  %+v", rule, want, got)
	}
}

// Matches fails the test, in the name of a rule, unless a text matches a pattern. An empty one wants an empty text.
func Matches(t testing.TB, rule, pattern, text string) {
	t.Helper()
	if !regexp.MustCompile(cmp.Or(pattern, `^$`)).MatchString(text) {
		t.Errorf("%s: want %q, got:\n%s", rule, pattern, text)
	}
}
