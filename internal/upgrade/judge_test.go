package upgrade

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
)

func stepOf(t *testing.T, was, now testutil.Tree, target string) Upgrade {
	t.Helper()
	crds := &crd.Cache{Outlines: true}
	release := func(files testutil.Tree) *Release {
		return NewRelease(plan.OnEveryOLM(fixture.Snapshot(t, files)), Shape{}, crds)
	}
	return Upgrade{From: release(was), To: release(now), Target: targets.Named(target)}
}

func TestWhatEachOLMDoes(t *testing.T) {
	for _, c := range testutil.Upgrades(t) {
		for target, want := range map[string]string{"v0": c.OnV0, "v1": c.OnV1} {
			var got []string
			for _, f := range stepOf(t, c.Old, c.New, target).JudgeAlone() {
				got = append(got, fmt.Sprint(f.Level(), " ", f.Name()))
			}
			testutil.Same(t, c.Name+" on "+target, want, strings.Join(got, ", "))
		}
	}
}

func TestWhatOnlyAnotherOLMRefuses(t *testing.T) {
	lamp := testutil.Lamp()
	two := lamp.With(strings.ReplaceAll(lamp["manifests/bulbs.yaml"], "bulbs", "tubes"))
	u := stepOf(t, two, two.Replacing(t, "colour:", "shade:"), "v0")
	testutil.Matches(t, "is one note", `^note crd-schema-changed: on OLM v1, 2 more changes .*--olm v1\n$`,
		fixture.Spell(u.Judge()))
	u.Portable = true
	testutil.Matches(t, "or a warning for each CRD",
		`^(warning crd-schema-changed: .*v1 spec.colour: the field is removed.*\n){2}$`, fixture.Spell(u.Judge()))

	u = stepOf(t, two, lamp, "v0")
	u.Portable = true
	testutil.Matches(t, "also if the chosen OLM has a finding",
		`^note crd-dropped: .*stays.*\nwarning crd-dropped: .*OLM v1 deletes it.*\n$`, fixture.Spell(u.Judge()))
}

func TestAFindingNamesItsStepAndItsObject(t *testing.T) {
	lamp := testutil.Lamp()
	found := stepOf(t, lamp, lamp.Replacing(t, "1.0.0", "2.0.0", "{app: lamp}", "{app: b}"), "v0").Judge()
	testutil.Same(t, "the subject", finding.Subject{
		Package: "lamp", Release: "lamp.v2.0.0", Earlier: "lamp.v1.0.0",
		Object: finding.Object{APIVersion: "apps/v1", Kind: "Deployment", Name: "lamp"},
	}, found[0].Subject)
}

func TestOnlyVersionsThatBothServeCanFailOnV0(t *testing.T) {
	was := testutil.AlsoServing(t, "v2").Replacing(t, "v2\n    served: true", "v2\n    served: false")
	now := maps.Clone(was)
	now["manifests/bulbs.yaml"] += "            required: [colour]\n"
	testutil.Matches(t, "an unserved version narrows", "", fixture.Spell(stepOf(t, was, now, "v0").JudgeAlone()))
}

func TestAListsItemsAreToldFromAFieldOfThatName(t *testing.T) {
	was := testutil.Lamp().Replacing(t, "{type: integer}", "{type: array, items: {properties: {items: {type: string}}}}")
	found := stepOf(t, was, was.Replacing(t, "{items: {type: string}}", "{items: {type: string, minLength: 1}}"), "v1")
	testutil.Matches(t, "in our words", `v1 spec.watts\[\].items: minLength 1 is new`, fixture.Spell(found.Judge()))
}

func TestAChangeOfShape(t *testing.T) {
	v0 := targets.Named("v0")
	v1 := targets.Named("v1")
	for _, tt := range []struct {
		rule     string
		was, now Shape
		want     string
	}{
		{"another namespace fails", Shape{PinnedTo: "a"}, Shape{PinnedTo: "b"}, "error namespace-changed"},
		{"a first pin fails for some", Shape{}, Shape{PinnedTo: "b"}, "warning namespace-changed"},
		{"unpinning is safe", Shape{PinnedTo: "a", MadeFor: v0}, Shape{}, ""},
		{"another OLM fails", Shape{MadeFor: v1}, Shape{MadeFor: v0}, "error olm-changed"},
	} {
		u := stepOf(t, testutil.Lamp(), testutil.Lamp(), "v0")
		u.From.Shape = tt.was
		u.To.Shape = tt.now
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(u.Judge()))
	}
}

func TestAnOldFaultBetweenServedVersionsIsOldInEveryRun(t *testing.T) {
	was := testutil.AlsoServing(t, "v2")
	was["manifests/bulbs.yaml"] += "            required: [colour, watts, a, b]\n"
	now := was.Replacing(t, "              watts:", "              shade: {type: string}\n              watts:")
	for range 20 {
		testutil.Matches(t, "an optional field is added", "", fixture.Spell(stepOf(t, was, now, "v1").JudgeAlone()))
	}
}
