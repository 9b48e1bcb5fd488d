package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

func releaseOf(t *testing.T, files testutil.Tree, target string, crds *crd.Cache) *Release {
	t.Helper()
	return NewRelease(fixture.Snapshot(t, files), Shape{Target: targets.Named(target)}, crds)
}

func TestWhatEachOLMDoes(t *testing.T) {
	for _, c := range testutil.Upgrades(t) {
		for target, want := range map[string]string{"v0": c.OnV0, "v1": c.OnV1} {
			crds := &crd.Cache{Outlines: true}
			u := Upgrade{From: releaseOf(t, c.Old, target, crds), To: releaseOf(t, c.New, target, crds)}
			var got []string
			for _, f := range u.Judge(false) {
				got = append(got, fmt.Sprint(f.Level(), " ", f.Name()))
			}
			testutil.Same(t, c.Name+" on "+target, want, strings.Join(got, ", "))
		}
	}
}

func TestWhatOnlyAnotherOLMRefuses(t *testing.T) {
	lamp := testutil.Lamp()
	two := lamp.With(strings.ReplaceAll(lamp["manifests/bulbs.yaml"], "bulbs", "tubes"))
	crds := &crd.Cache{Outlines: true}
	u := Upgrade{From: releaseOf(t, two, "v0", crds), To: releaseOf(t, two.Replacing(t, "colour:", "shade:"), "v0", crds)}

	testutil.Matches(t, "is one note", `^note crd-schema-changed: .*v1 spec.colour: removed.* 1 other object\n$`,
		fixture.Spell(Problems([]Upgrade{u}, false)))
	testutil.Matches(t, "or a warning for each CRD", `^(warning crd-schema-changed: .*\n){2}$`,
		fixture.Spell(Problems([]Upgrade{u}, true)))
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
		crds := &crd.Cache{Outlines: true}
		u := Upgrade{From: releaseOf(t, testutil.Lamp(), "v0", crds), To: releaseOf(t, testutil.Lamp(), "v0", crds)}
		tt.now.Target = v0
		u.From.Shape = tt.was
		u.To.Shape = tt.now
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(Problems([]Upgrade{u}, false)))
	}
}

func TestWhichReleasesAreCompared(t *testing.T) {
	crds := &crd.Cache{Outlines: true}
	version := func(v string) *Release {
		r := releaseOf(t, testutil.Lamp().Replacing(t, "1.0.0", v), "v0", crds)
		r.namePos.File = v
		return r
	}
	for _, tt := range []struct {
		rule      string
		replaces  []string
		skipRange string
		want      string
	}{
		{"what it replaces and skips", []string{"lamp.v1.1.0", "lamp.v1.9.0"}, "", "1.9.0 1.1.0"},
		{"both ends of a range", nil, ">=1.1.0 <2.0.0", "1.10.0 1.1.0"},
		{"each once", []string{"lamp.v1.10.0"}, ">1.9.0", "1.10.0"},
		{"without an edge, the next lower version", nil, "", "1.10.0?"},
		{"an edge to an absent release is no reason to guess", []string{"lamp.v0.1.0"}, "", ""},
	} {
		last := version("2.0.0")
		last.replaces = tt.replaces
		last.skipRange = tt.skipRange
		all := []*Release{version("1.10.0"), version("1.0.0"), last, version("3.0.0"), version("1.1.0"), version("1.9.0")}
		var got []string
		for _, u := range HistoriesOf(all).Upgrades(last) {
			got = append(got, u.From.Version.String())
			if u.Guessed {
				got[0] += "?"
			}
		}
		testutil.Same(t, tt.rule, tt.want, strings.Join(got, " "))
	}
}

func TestAVersionThatAnEarlierReleaseStored(t *testing.T) {
	crds := &crd.Cache{Outlines: true}
	first := releaseOf(t, testutil.Lamp().Replacing(t, "- name: v1", "- name: v0"), "v0", crds)
	second := releaseOf(t, testutil.AlsoServing(t, "v0").Replacing(t, "1.0.0", "2.0.0"), "v0", crds)
	third := releaseOf(t, testutil.Lamp().Replacing(t, "1.0.0", "3.0.0"), "v0", crds)
	found := Problems(HistoriesOf([]*Release{first, second, third}).Upgrades(third, second), false)
	testutil.Matches(t, "cannot be dropped", "^warning crd-version-dropped: .*lamp.v1.0.0 stored v0", fixture.Spell(found))
}
