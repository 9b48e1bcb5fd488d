package crd_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

func outlineOf(t *testing.T, cache *crd.Cache, files testutil.Tree) *crd.Outline {
	t.Helper()
	m := fixture.Snapshot(t, files).Current.All[0]
	decoded, err := cache.Decode(m, []byte(files[m.File]))
	testutil.Check(t, err)
	return decoded.Outline
}

func TestEqualSchemasAreOnePointer(t *testing.T) {
	cache := &crd.Cache{Outlines: true}
	schema := func(pairs ...string) *crd.Schema {
		return outlineOf(t, cache, testutil.Lamp().Replacing(t, pairs...)).Version("v1").Schema
	}
	first := schema()
	changed := schema("{type: integer}", "{type: number}")
	colour := func(s *crd.Schema) *crd.Schema { return s.Properties["spec"].Properties["colour"] }

	testutil.Same(t, "a description does not count", true,
		first == schema("{type: integer}", "{type: integer, description: a}"))
	testutil.Same(t, "a type does", false, first == changed)
	testutil.Same(t, "what stays is shared", true, colour(first) == colour(changed))
}

func TestAnOldCRDHasAnOutlineToo(t *testing.T) {
	files := testutil.Lamp()
	files["manifests/bulbs.yaml"] = `{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition,
		metadata: {name: a},
 spec: {version: v1, validation: {openAPIV3Schema: {type: object}}}}`
	v := outlineOf(t, &crd.Cache{Outlines: true}, files).Version("v1")
	testutil.Same(t, "its one version is stored", true, v.Stored)
	testutil.Same(t, "and has the shared schema", "object", v.Schema.Own().Type)
}
