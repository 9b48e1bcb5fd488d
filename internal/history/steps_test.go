package history_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/history"
)

// treeOf returns lamps of some versions, each with more lines in its CSV's spec, and some further files.
func treeOf(t *testing.T, specs map[string]string, more testutil.Tree) testutil.Tree {
	files := testutil.Tree{}
	maps.Copy(files, more)
	for version, spec := range specs {
		pairs := []string{"1.0.0", version, "\nspec:\n  version", "\nspec:\n" + spec + "\n  version"}
		if skipRange, isRange := strings.CutPrefix(spec, "range "); isRange {
			pairs[3] = "\n  annotations: {olm.skipRange: '" + skipRange + "'}\nspec:\n  version"
		}
		for name, content := range testutil.Lamp().Replacing(t, pairs...) {
			files[version+"/"+name] = content
		}
	}
	return files
}

func packagesIn(t *testing.T, files testutil.Tree) []*history.Package {
	state, err := new(history.Reader).Open(t.Context(), config.Inputs{}, []string{files.Write(t, t.TempDir())})
	testutil.Check(t, err)
	all, err := state.Packages()
	testutil.Check(t, err)
	return all
}

func TestWhichReleasesATreesLastOneFollows(t *testing.T) {
	const (
		basic = `schema: olm.template.basic
entries:
- {schema: olm.channel, package: lamp, name: stable, entries: [{name: lamp.v1.1.0}, LAST]}`
		semver   = "Schema: olm.semver\nStable: {Bundles: [{Image: 'example.com/lamp:v1.9.0'}, LAST]}"
		template = "catalog-templates/a.yaml"
		fbc      = "fbc: {enabled: true}"
	)
	with := func(text, last string) string { return strings.Replace(text, "LAST", last, 1) }
	placed := func(placement string) string {
		return "catalog_templates: [{template_name: a.yaml, " + placement + "}]"
	}
	for _, tt := range []struct {
		rule, spec string
		files      testutil.Tree
		want       string
	}{
		{"what it replaces and skips", "  replaces: lamp.v1.1.0\n  skips: [lamp.v1.9.0]", nil, "1.9.0 1.1.0"},
		{"both ends of a range", "range >=1.1.0 <2.0.0", nil, "1.10.0 1.1.0"},
		{"without an edge, the next lower version", "", nil, "1.10.0?"},
		{"a mistyped edge turns no check off", "  replaces: lamp.1.10.0", nil, "1.10.0?"},
		{"nor does a broken range", "range from 1 to 2", nil, "1.10.0?"},
		{"in semver mode it is no guess", "", testutil.Tree{"ci.yaml": "# a\n---\nupdateGraph: semver-mode"}, "1.10.0"},
		{
			"a template wins over the CSV", "  replaces: lamp.v1.9.0",
			testutil.Tree{"ci.yaml": fbc, template: with(basic, "{name: lamp.v2.0.0, replaces: lamp.v1.1.0}")}, "1.1.0",
		},
		{
			"release-config.yaml adds to a template", "",
			testutil.Tree{
				"ci.yaml": fbc, template: with(basic, ""),
				"2.0.0/release-config.yaml": placed("channels: [stable], replaces: lamp.v1.1.0"),
			},
			"1.1.0",
		},
		{
			"a semver template is matched by tags", "",
			testutil.Tree{
				"ci.yaml": fbc, template: "GenerateMajorChannels: true\n" + with(semver, "{Image: 'example.com/lamp:2.0.0'}"),
			},
			"", // opm puts no edge between major versions
		},
	} {
		specs := map[string]string{"1.1.0": "", "1.9.0": "", "1.10.0": "", "2.0.0": tt.spec}
		all := packagesIn(t, treeOf(t, specs, tt.files))
		var got []string
		for _, step := range all[0].StepsInto(all[0].Named("lamp.v2.0.0")) {
			if step.IsAside {
				continue
			}
			got = append(got, step.From.Claim.VersionText())
			if step.IsGuessed {
				got[0] += "?"
			}
		}
		testutil.Same(t, tt.rule, tt.want, strings.Join(got, " "))
	}
}

func TestCopiesInOtherFoldersAreOtherHistories(t *testing.T) {
	files := testutil.Tree{}
	for name, content := range treeOf(t, map[string]string{"1.1.0": "", "1.2.0": ""}, nil) {
		files["a/"+name] = content
		files["b/"+name] = content
	}
	all := packagesIn(t, files)
	testutil.Same(t, "the histories", 2, len(all))
	testutil.Same(t, "the releases of one", 2, len(all[0].Members))
}
