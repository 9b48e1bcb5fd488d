package catalogs_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"golang.org/x/text/encoding/unicode"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestWhatIsWrongWithAChannel(t *testing.T) {
	const first = "[{name: v1.0.0}, "
	for _, tt := range []struct{ rule, entries, onV0, onV1 string }{
		{"a chain is sound", first + "{name: v1.1.0, replaces: v1.0.0}]", "", ""},
		{"so is a pruned one", "[{name: v1.1.0, replaces: v1.0.0}]", "", ""},
		{
			"v0 passes over a skipped entry",
			first + "{name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0, skips: [v1.1.0]}]",
			`^\S+ error catalog-invalid: .*\nindex.yaml:10 warning upgrade-stranded: .*1 release .* a.v1.0.0 \| ` +
				`.*only a.v1.1.0 follows it, and a.v1.2.0 skips that\n$`,
			`^\S+ error catalog-invalid: opm rejects the channel stable: no entry skips a.v1.0.0.*\n$`,
		},
		{
			"v1 takes no lower version",
			first + "{name: v1.2.0, replaces: v1.0.0}, {name: v1.1.0, replaces: v1.2.0}]",
			`^\S+ warning upgrade-goes-back: .*from a.v1.2.0 to a.v1.1.0.*\n$`,
			`^\S+ warning upgrade-stranded: .*2 releases.*only lower versions.*\n$`,
		},
		{
			"a range over the head never settles on v0",
			`[{name: v1.0.0, skipRange: "<2.0.0"}, {name: v1.1.0, replaces: v1.0.0}]`,
			`upgrade-loops: .*a.v1.1.0 -> a.v1.0.0 -> a.v1.1.0`, "",
		},
		{"two heads", first + "{name: v1.1.0}]", `error channel-heads: .*a.v1.0.0, a.v1.1.0`, "channel-heads"},
		{"a cycle", "[{name: v1.0.0, replaces: v1.1.0}, {name: v1.1.0, replaces: v1.0.0}]", "channel-cycle", "channel-cycle"},
		{
			"a range that cannot be read",
			first + `{name: v1.1.0, replaces: v1.0.0, skipRange: "<1.0.0 || || >2.0.0"}]`,
			`^index.yaml:8 error skip-range-invalid.*\n$`, "skip-range-invalid",
		},
		{"a mistyped name", first + "{name: v1.1.0, replaces: v1.0.O}]", "replaces-unknown: .*a.v1.0.0", "replaces-unknown"},
	} {
		dir := testutil.WriteCatalog(t, checked.Channel(t, "a", tt.entries))
		testutil.Matches(t, tt.rule+" on v0", tt.onV0, checked.Spell(t, check.Request{}, "", dir))
		testutil.Matches(t, tt.rule+" on v1", tt.onV1, checked.Spell(t, check.Request{}, "olm: v1", dir))
		if tt.onV1 == "" {
			testutil.Matches(t, tt.rule+" on both", tt.onV0,
				checked.Spell(t, check.Request{Portable: new(true)}, "olm: v1", dir))
		}
	}
}

// deprecate adds a document that deprecates one thing of the package a.
func deprecate(c *declcfg.DeclarativeConfig, schema, name string) *declcfg.DeclarativeConfig {
	reference := declcfg.PackageScopedReference{Schema: schema, Name: name}
	entry := declcfg.DeprecationEntry{Reference: reference, Message: "old"}
	c.Deprecations = append(c.Deprecations,
		declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: "a", Entries: []declcfg.DeprecationEntry{entry}})
	return c
}

func TestADeprecatedReleaseMayBeStranded(t *testing.T) {
	config := checked.Channel(t, "a",
		"[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, skips: [v1.1.0]}]")
	deprecate(&config, "olm.bundle", "a.v1.0.0")
	testutil.Matches(t, "as a note", `note upgrade-stranded`,
		checked.Spell(t, check.Request{}, "", testutil.WriteCatalog(t, config)))
}

func TestWhatOPMRejectsIsAFinding(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	damages := []func(*declcfg.DeclarativeConfig){
		func(*declcfg.DeclarativeConfig) {},
		func(c *declcfg.DeclarativeConfig) { c.Packages = nil },
		func(c *declcfg.DeclarativeConfig) { c.Packages[0].DefaultChannel = "none" },
		func(c *declcfg.DeclarativeConfig) { c.Bundles = c.Bundles[1:] },
		func(c *declcfg.DeclarativeConfig) { c.Bundles = append(c.Bundles, c.Bundles[0]) },
		func(c *declcfg.DeclarativeConfig) { c.Bundles[0].Properties = c.Bundles[1].Properties },
		func(c *declcfg.DeclarativeConfig) { c.Bundles[0].Properties = nil },
		func(c *declcfg.DeclarativeConfig) { c.Channels = append(c.Channels, c.Channels[0]) },
		func(c *declcfg.DeclarativeConfig) { c.Channels[0].Entries = c.Channels[0].Entries[1:] },
		func(c *declcfg.DeclarativeConfig) { c.Channels[0].Entries[0].Replaces = c.Channels[0].Entries[2].Name },
		func(c *declcfg.DeclarativeConfig) { c.Bundles[0].Image = "" },
		func(c *declcfg.DeclarativeConfig) { c.Channels[0].Entries[1].Skips = []string{""} },
		func(c *declcfg.DeclarativeConfig) { c.Channels[0].Entries[1].SkipRange = "<v1" },
		func(c *declcfg.DeclarativeConfig) {
			c.Channels = append(c.Channels, declcfg.Channel{Schema: "olm.channel", Package: "a", Entries: c.Channels[0].Entries})
		},
		func(c *declcfg.DeclarativeConfig) {
			metadata := property.Property{Type: property.TypeCSVMetadata, Value: []byte(`{"annotations": {"a": false}}`)}
			c.Bundles[0].Properties = append(c.Bundles[0].Properties, metadata)
		},
		func(c *declcfg.DeclarativeConfig) { c.Bundles[0].Image = "no image" },
		func(c *declcfg.DeclarativeConfig) {
			c.Bundles[0].RelatedImages = []declcfg.RelatedImage{{Image: "A/B"}}
		},
		func(c *declcfg.DeclarativeConfig) {
			c.Bundles[0].Properties[0] = property.MustBuildPackage("b", "9.0.0")
		},
		func(c *declcfg.DeclarativeConfig) { deprecate(c, "olm.bundle", c.Bundles[0].Name) },
		func(c *declcfg.DeclarativeConfig) { deprecate(c, "olm.bundle", "absent") },
		func(c *declcfg.DeclarativeConfig) { deprecate(c, "olm.channel", "stable") },
		func(c *declcfg.DeclarativeConfig) { deprecate(c, "olm.channel", "absent") },
		func(c *declcfg.DeclarativeConfig) {
			deprecate(deprecate(c, "olm.package", ""), "olm.channel", "stable")
		},
	}
	for i := range 600 {
		config := testutil.CatalogOf("a", testutil.RandomEntries(random, "a"))
		damages[max(i%(len(damages)+10)-10, 0)](&config)
		found := checked.Spell(t, check.Request{}, "", testutil.WriteCatalog(t, config))
		_, err := declcfg.ConvertToModel(config)
		isError := strings.Contains(found, " error ")
		// opm stops following replaces at a skipped entry, so it misses a cycle there. OLM v0 does not.
		if err == nil && strings.Contains(found, " error channel-cycle") {
			continue
		}
		if (err != nil) != isError {
			t.Errorf("of %v opm says %v, and check:\n%s", config.Channels, err, found)
		}
	}
}

func TestACatalogThatOPMReadsOnlyInPart(t *testing.T) {
	var buffer bytes.Buffer
	testutil.Check(t, declcfg.WriteJSON(checked.Channel(t, "a", "[{name: v1.0.0}]"), &buffer))
	text := buffer.String()
	inUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	testutil.Check(t, err)
	withComma := func(after string) string { return strings.Replace(text, after, after+",", 1) }
	for _, tt := range []struct{ rule, text, want string }{
		{"sound JSON", text, "^$"},
		{"a comma in the first document", withComma(`"defaultChannel": "stable"`), `^index.json:5 .*not valid JSON`},
		{"in the second", withComma(`"name": "a.v1.0.0"`), `^index.json:13 .*not valid JSON`},
		{"in the third", withComma(`"version": "1.0.0"`), `^index.json:16 .*the document that starts here`},
		{"a byte order mark", "\ufeff" + text, `^index.json:1 .*not valid JSON`},
		{"a bare CR", "schema: olm.package\rname: a\r---\rschema: olm.channel\r", `^index.json:1 .*not valid JSON`},
		{"UTF-16", inUTF16, `^index.json:1 .*not valid JSON`},
	} {
		dir := testutil.Tree{"index.json": tt.text, "note.yaml": "{schema: note}"}.Write(t, t.TempDir())
		testutil.Matches(t, tt.rule, tt.want, checked.Spell(t, check.Request{}, "", dir))
	}
}

func TestWhatOPMIgnoresIsReported(t *testing.T) {
	sound := testutil.ReadTree(t,
		checked.LampCatalog(t, "[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0, skips: [v1.0.1]}]"))
	testutil.Matches(t, "a mistyped edge", `^index.yaml:8 warning edges-unread: .*lamp.v1.1.0 .*"skip".*\n$`,
		checked.Spell(t, check.Request{}, "", sound.Replacing(t, "skips:", "skip:").Write(t, t.TempDir())))
	testutil.Same(t, "another case", "",
		checked.Spell(t, check.Request{}, "", sound.Replacing(t, "skips:", "Skips:").Write(t, t.TempDir())))
	mistyped := testutil.Tree{"t.yaml": "{schema: olm.template.basic, entrys: [{schema: olm.package, name: a}]}"}
	testutil.Matches(t, "a template without entries", `^t.yaml:1 error cannot-run: .*no package`,
		checked.Spell(t, check.Request{}, "", mistyped.Write(t, t.TempDir())))
}

func TestWhoIsLeftBehindByTheNextCatalog(t *testing.T) {
	before := checked.Channel(t, "a",
		"[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0}]")
	fast := before.Channels[0]
	fast.Name = "fast"
	other := testutil.CatalogOf("b", []declcfg.ChannelEntry{{Name: "b.v1.0.0"}})
	before.Channels = slices.Concat(before.Channels, []declcfg.Channel{fast})
	before.Merge(&other)
	previous := []string{testutil.WriteCatalog(t, before)}
	after := func(entries string) string {
		return checked.Spell(t, check.Request{Previous: previous},
			"", testutil.WriteCatalog(t, checked.Channel(t, "a", entries)))
	}
	testutil.Matches(t, "pruning strands", `(?s)^\S+ warning channel-gone: the channel fast.*`+
		`warning upgrade-stranded: [^|]*: a.v1.0.0 \|.*warning package-gone: the package b `,
		after("[{name: v1.2.0, replaces: v1.1.0}]"))
	testutil.Matches(t, "unless a range holds the pruned", `^\S+ warning channel-gone`,
		after(`[{name: v1.2.0, skipRange: "<1.2.0"}]`))
}
