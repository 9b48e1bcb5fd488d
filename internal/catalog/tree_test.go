package catalog_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

func TestTheChannelsOfATree(t *testing.T) {
	const template = "catalog-templates/a.yaml"
	const placed = "catalog_templates: [{template_name: a.yaml, channels: [s], replaces: lamp.v1.0.0}]"
	for _, tt := range []struct {
		rule  string
		files testutil.Tree
		want  string
	}{
		{"the annotations name them", nil, "stable: 1.0.0< 1.0.1< 1.0.2<"},
		{"semver mode chains them", testutil.Tree{"ci.yaml": "updateGraph: semver-mode"},
			"stable: 1.0.0< 1.0.1<1.0.0 1.0.2<1.0.1"},
		{"and may skip patches", testutil.Tree{"ci.yaml": "updateGraph: semver-skippatch"}, `1.0.2<1.0.1,1.0.0$`},
		{"a slip is a finding", testutil.Tree{"ci.yaml": "updateGraph: semver-mod"}, `^warning edges-unread: .*"semver-mod"`},
		{"so is broken YAML", testutil.Tree{"1.0.1/release-config.yaml": "a: ["}, `^warning edges-unread`},
		{
			"templates that ci.yaml does not use are noted",
			testutil.Tree{"1.0.2/release-config.yaml": placed, template: "entries: []"},
			`^note edges-unread: these templates .*a.yaml\nnote edges-unread: these edges .*"a.yaml"\nstable: `,
		},
		{
			"a withdrawn release does not join again",
			testutil.Tree{
				"ci.yaml": "fbc: {enabled: true}", "1.0.1/release-config.yaml": placed,
				template: "schema: olm.template.basic\nentries: [{schema: olm.channel, name: s, entries: [{name: lamp.v1.0.2}]}]",
			},
			"^s: 1.0.2<$",
		},
		{
			"an image that is matched by no tag is noted",
			testutil.Tree{
				"ci.yaml": "fbc: {enabled: true}",
				template:  "{schema: olm.semver, fast: {bundles: [{image: 'a:1.0.0'}, {image: 'a:1.0.2'}, {image: 'a@sha256:1'}]}}",
			},
			`^note edges-unread: .*a@sha256:1\nfast-v1.0: 1.0.0< 1.0.2<1.0.0$`,
		},
	} {
		dir := tt.files.Write(t, t.TempDir())
		var claims []*catalog.Claim
		for _, version := range []string{"1.0.2", "1.0.0", "1.0.1"} {
			b := fixture.Snapshot(t, testutil.Lamp().Replacing(t, "1.0.0", version))
			claims = append(claims, catalog.ClaimOf(b, tree.Disk{}, filepath.Join(dir, version)))
		}
		f := catalog.TreeOf("lamp", tree.Disk{}, dir, claims)
		got := fixture.Spell(f.Invalid)
		for _, c := range f.Channels {
			got += c.Name + ":"
			for _, e := range c.Entries {
				got += fmt.Sprintf(" %s<%s", e.Name, strings.Join(e.Named(), ","))
			}
		}
		testutil.Matches(t, tt.rule, tt.want, strings.ReplaceAll(got, "lamp.v", ""))
	}
}
