package relabel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

const lampCatalog = `{"schema": "olm.package", "name": "lamp", "defaultChannel": "stable"}
{"schema": "olm.channel", "package": "lamp", "name": "stable",
  "entries": [{"name": "a"}, {"name": "b", "replaces": "a"}]}
{"schema": "olm.channel", "package": "lamp", "name": "fast", "entries": [{"name": "b"}, {"name": "c", "skips": ["b"]}]}
`

func writeCatalog(t *testing.T) string {
	text := lampCatalog
	for name, version := range map[string]string{"a": "1.0.0", "b": "1.9.0", "c": "1.10.0"} {
		text += fmt.Sprintf(`{"schema": "olm.bundle", "package": "lamp", "name": %q, "image": "example.com/%[1]s", `+
			`"properties": [{"type": "olm.package", "value": {"packageName": "lamp", "version": %q}}]}`+"\n", name, version)
	}
	return testutil.Tree{"index.json": text}.Write(t, t.TempDir())
}

func TestWhichEntriesAreChosen(t *testing.T) {
	dir := writeCatalog(t)
	for _, tt := range []struct {
		rule   string
		choice Choice
		want   string
	}{
		{"all by default", Choice{}, "a b c"},
		{"a channel's", Choice{Channels: []string{"fast"}}, "b c"},
		{"a head is neither replaced nor skipped in its channel", Choice{HeadsOnly: true}, "b c"},
		{"versions are numbers", Choice{Versions: ">1.9.0"}, "c"},
		{"choices combine", Choice{Channels: []string{"stable"}, HeadsOnly: true}, "b"},
	} {
		tt.choice.Packages = []string{"lamp"}
		c, err := Choose(t.Context(), nil, dir, tt.choice)
		testutil.Check(t, err)
		var names []string
		for _, e := range c.Entries {
			names = append(names, e.Name)
		}
		slices.Sort(names)
		testutil.Same(t, tt.rule, tt.want, strings.Join(names, " "))
	}
}

func TestWhatANewInstallGets(t *testing.T) {
	for name, want := range map[string]string{"v0": "docker://example.com/b", "v1": "docker://example.com/c"} {
		c, err := catalog.Read(t.Context(), tree.Disk{}, writeCatalog(t), catalog.Selection{}, nil)
		testutil.Check(t, err)
		refs := c.Heads([]string{"lamp"}, config.Inputs{File: fixture.Config(t, "olm: "+name)})
		testutil.Same(t, name, want, refs[0].Name)
	}
}
