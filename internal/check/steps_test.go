package check_test

import (
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestTheStepsThatAnOLMTakesAreJudged(t *testing.T) {
	const chain = "{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0"
	lamp := testutil.Lamp()
	bundles := checked.Lamps(t, map[string]testutil.Tree{
		"1.0.0": lamp, "1.1.0": lamp, "1.2.0": lamp.Replacing(t, "{app: lamp}", "{app: b}"),
	})
	testutil.Matches(t, "a failing step names those that it cuts off",
		`^\S+ error selector-changed: .*\| cut off from lamp.v1.2.0: lamp.v1.0.0, lamp.v1.1.0\n$`,
		checked.Spell(t, check.Request{Bundles: bundles}, "", checked.LampCatalog(t, "["+chain+"}]")))

	report, err := new(check.Request).Run(t.Context(), []string{checked.LampCatalog(t, "["+chain+"}]")})
	testutil.Check(t, err)
	testutil.Same(t, "without the bundles, the steps are counted as unseen", 2, report.Entries[0].Unseen)
}

func TestStoredVersionsFollowTheWayTaken(t *testing.T) {
	bundles := checked.Lamps(t, map[string]testutil.Tree{
		"1.0.0": testutil.Lamp().Replacing(t, "- name: v1", "- name: v0", "version: v1}", "version: v0}"),
		"1.1.0": testutil.AlsoServing(t, "v0"),
		"1.2.0": testutil.Lamp(),
	})
	const rest = "{name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0}]"
	testutil.Matches(t, "on the way", `^\S+ warning crd-version-dropped: .*lamp.v1.0.0 stored v0`,
		checked.Spell(t, check.Request{Bundles: bundles}, "", checked.LampCatalog(t, "[{name: v1.0.0}, "+rest)))
	testutil.Matches(t, "in no channel", `^\S+ note crd-version-dropped`,
		checked.Spell(t, check.Request{Bundles: bundles}, "", checked.LampCatalog(t, "["+rest)))
	testutil.Matches(t, "in a tree, any lower release counts", `crd-version-dropped: .*lamp.v1.0.0 stored v0`,
		checked.Spell(t, check.Request{}, "", bundles))
}

func TestAPreviousCatalogWithoutThePackageIsNoted(t *testing.T) {
	request := check.Request{Previous: []string{testutil.WriteCatalog(t, checked.Channel(t, "a", "[{name: v1.0.0}]"))}}
	testutil.Matches(t, "the findings", `^\S+ note upgrade-unlikely: --previous has no release of the package lamp.*\n$`,
		checked.Spell(t, request, "", testutil.Lamp().Write(t, t.TempDir())))
}

func TestAcceptCanNameAPackage(t *testing.T) {
	root := checked.Lamps(t, map[string]testutil.Tree{
		"1.0.0": testutil.Lamp(), "1.1.0": testutil.Lamp().Replacing(t, "{app: lamp}", "{app: b}"),
	})
	for pkg, want := range map[string]string{"": "note", ", package: lamp": "note", ", package: other": "error"} {
		request := check.Request{Previous: []string{filepath.Join(root, "1.0.0")}}
		configText := "check: {accept: [{check: selector-changed, version: 1.1.0" + pkg + "}]}"
		testutil.Matches(t, pkg, want+" selector-changed",
			checked.Spell(t, request, configText, filepath.Join(root, "1.1.0")))
	}
}
