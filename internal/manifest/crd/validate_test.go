package crd_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// Each fault depends on its place, and the same node has been accepted elsewhere before.
func TestAFieldThatWasAcceptedIsJudgedAgainWhereItsPlaceMatters(t *testing.T) {
	const (
		inner = "{type: object, properties: {a: {type: string}}}"
		rule  = "{type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}"
	)
	cache := &crd.Cache{Outlines: true}
	refusals := func(schema string) string {
		files := testutil.Lamp().Replacing(t, "{type: integer}", schema)
		m := fixture.Snapshot(t, files).Current.All[0]
		decoded, err := cache.Decode(m, []byte(files[m.File]))
		testutil.Check(t, err)
		return fmt.Sprint(cache.Refusals(decoded))
	}
	testutil.Same(t, "each alone", "[][]", refusals(inner)+refusals(rule))
	holding := func(b, more string) string { return "{type: object, properties: {b: " + b + "}, " + more + "}" }
	for schema, want := range map[string]string{
		holding(inner, "x-kubernetes-validations: [{rule: self.b.a > 1}]"):    "overload",
		holding(inner, "x-kubernetes-validations: [{rule: self.b.a != 'c'}]"): `^\[\]$`,
		holding(inner, "default: {b: {a: 1}}"):                                "must be of type",
		"{type: array, items: " + holding(rule, "") + "}":                     "uncorrelatable",
	} {
		testutil.Matches(t, schema, want, refusals(schema))
	}
}
