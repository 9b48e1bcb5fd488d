package upgrade_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestWhatEachOLMDoes(t *testing.T) {
	for _, c := range testutil.Upgrades(t) {
		for target, want := range map[string]string{"v0": c.OnV0, "v1": c.OnV1} {
			var got []string
			for _, f := range on(t, target, c.Old, c.New) {
				got = append(got, fmt.Sprint(f.Level(), " ", f.Name()))
			}
			testutil.Same(t, c.Name+" on "+target, want, strings.Join(got, ", "))
		}
	}
}

func TestWhatOnlyAnotherOLMRefuses(t *testing.T) {
	lamp := testutil.Lamp()
	two := lamp.With(strings.ReplaceAll(lamp["manifests/bulbs.yaml"], "bulbs", "tubes"))
	renamed := two.Replacing(t, "colour:", "shade:")
	const portable = "check: {portable: true}"
	testutil.Matches(t, "is one note", `^note crd-schema-changed: on OLM v1, 2 more changes .*--olm v1\n$`,
		fixture.Spell(checked.Step(t, two, renamed, "")))
	testutil.Matches(t,
		"or a warning for each CRD", `^(warning crd-schema-changed: .*v1 spec.colour: the field is removed.*\n){2}$`,
		fixture.Spell(checked.Step(t, two, renamed, portable)))
	testutil.Matches(t, "also if the chosen OLM has a finding",
		`^note crd-dropped: .*stays.*\nwarning crd-dropped: .*OLM v1 deletes it.*\n$`,
		fixture.Spell(checked.Step(t, two, lamp, portable)))
}

// on returns the findings of one OLM alone.
func on(t *testing.T, target string, was, now testutil.Tree) []finding.Problem {
	return slices.DeleteFunc(checked.Step(t, was, now, "olm: "+target), func(f finding.Problem) bool {
		return f.Subject.OLM != ""
	})
}

func TestAFindingNamesItsStepAndItsObject(t *testing.T) {
	lamp := testutil.Lamp()
	found := on(t, "v0", lamp, lamp.Replacing(t, "1.0.0", "2.0.0", "{app: lamp}", "{app: b}"))
	testutil.Same(t, "the subject", finding.Subject{
		Package: "lamp", Release: "lamp.v2.0.0", Version: "2.0.0", Earlier: "lamp.v1.0.0",
		Object: finding.Object{APIVersion: "apps/v1", Kind: "Deployment", Name: "lamp"},
	}, found[0].Subject)
}

func TestOnlyVersionsThatBothServeCanFailOnV0(t *testing.T) {
	was := testutil.AlsoServing(t, "v2").Replacing(t, "v2\n    served: true", "v2\n    served: false")
	now := maps.Clone(was)
	now["manifests/bulbs.yaml"] += "            required: [colour]\n"
	testutil.Matches(t, "an unserved version narrows", "", fixture.Spell(on(t, "v0", was, now)))
}

func TestAListsItemsAreToldFromAFieldOfThatName(t *testing.T) {
	was := testutil.Lamp().Replacing(t, "{type: integer}", "{type: array, items: {properties: {items: {type: string}}}}")
	found := on(t, "v1", was, was.Replacing(t, "{items: {type: string}}", "{items: {type: string, minLength: 1}}"))
	testutil.Matches(t, "in our words", `v1 spec.watts\[\].items: minLength 1 is new`, fixture.Spell(found))
}

func TestAChangeOfShape(t *testing.T) {
	expanded := func(options bundle.Options) testutil.Tree {
		b, err := bundle.Load(testutil.Lamp().Write(t, t.TempDir()))
		testutil.Check(t, err)
		options.Labels = map[string]string{"team": "a"}
		r, err := b.Expand(options)
		testutil.Check(t, err)
		dir := t.TempDir()
		testutil.Check(t, r.WriteCopy(dir))
		return testutil.ReadTree(t, dir)
	}
	inA := expanded(bundle.Options{Namespace: "a"})
	inB := expanded(bundle.Options{Namespace: "b"})
	for _, tt := range []struct {
		rule     string
		was, now testutil.Tree
		want     string
	}{
		{"another namespace fails", inA, inB, "error namespace-changed"},
		{"a first pin fails for some", testutil.Lamp(), inB, "warning namespace-changed"},
		{"unpinning is safe", inA, testutil.Lamp(), ""},
		{"another OLM fails", expanded(bundle.Options{Namespace: "a", OLM: "v1"}), inA, "error olm-changed"},
	} {
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(checked.Step(t, tt.was, tt.now, "")))
	}
}

func TestAnOldFaultBetweenServedVersionsIsOldInEveryRun(t *testing.T) {
	was := testutil.AlsoServing(t, "v2")
	was["manifests/bulbs.yaml"] += "            required: [colour, watts, a, b]\n"
	now := was.Replacing(t, "              watts:", "              shade: {type: string}\n              watts:")
	for range 20 {
		testutil.Matches(t, "an optional field is added", "", fixture.Spell(on(t, "v1", was, now)))
	}
}

func TestAValueThatNoReleaseChangesIsNoVersion(t *testing.T) {
	selecting := func(value string) testutil.Tree { return testutil.Lamp().Replacing(t, "app: lamp", "app: "+value) }
	for second, want := range map[string]string{"v0.3": `^(\S+ note upgrade-.*\n)+$`, "v0.4": "version-in-selector"} {
		root := checked.Lamps(t, map[string]testutil.Tree{"1.0.0": selecting("v0.3"), "1.1.0": selecting(second)})
		testutil.Matches(t, second, want, checked.Spell(t, check.Request{}, "", root))
		testutil.Matches(t, "alone",
			"version-in-selector", checked.Spell(t, check.Request{}, "", filepath.Join(root, "1.0.0")))
	}
}
