package check_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// catalogOf returns the package a with one channel, whose entries are given in YAML with versions for names.
func catalogOf(t *testing.T, entries string) declcfg.DeclarativeConfig {
	var list []declcfg.ChannelEntry
	testutil.Check(t, yaml.Unmarshal([]byte(strings.ReplaceAll(entries, "v1.", "a.v1.")), &list))
	return testutil.CatalogOf("a", list)
}

// spell runs a request, and returns a line for each finding.
func spell(t *testing.T, request *check.Request, configText string, args ...string) string {
	t.Helper()
	request.Inputs.File = fixture.Config(t, configText)
	report, err := request.Run(t.Context(), args)
	testutil.Check(t, err)
	var out strings.Builder
	for _, f := range report.All() {
		fmt.Fprintf(&out, "%s:%d %s %s: %s | %s\n",
			filepath.Base(f.Pos.File), f.Pos.Line, f.Level(), f.Name(), f.What, strings.ReplaceAll(f.Detail, "\n", "; "))
	}
	return out.String()
}

func TestWhatIsWrongWithAChannel(t *testing.T) {
	const first = "[{name: v1.0.0}, "
	for _, tt := range []struct{ rule, entries, onV0, onV1 string }{
		{"a chain is sound", first + "{name: v1.1.0, replaces: v1.0.0}]", "", ""},
		{"so is a pruned one", "[{name: v1.1.0, replaces: v1.0.0}]", "", ""},
		{
			"v0 passes over a skipped entry",
			first + "{name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0, skips: [v1.1.0]}]",
			`^index.yaml:10 warning upgrade-stranded: .*1 release .* a.v1.0.0 \| .*only a.v1.1.0 follows it, and a.v1.2.0 ` +
				`skips that\n$`, "",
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
			`^index.yaml:8 warning skip-range-invalid.*\n$`, "skip-range-invalid",
		},
		{"a mistyped name", first + "{name: v1.1.0, replaces: v1.0.O}]", "replaces-unknown: .*a.v1.0.0", "replaces-unknown"},
	} {
		dir := testutil.WriteCatalog(t, catalogOf(t, tt.entries))
		testutil.Matches(t, tt.rule+" on v0", tt.onV0, spell(t, &check.Request{}, "", dir))
		testutil.Matches(t, tt.rule+" on v1", tt.onV1, spell(t, &check.Request{}, "olm: v1", dir))
		if tt.onV1 == "" {
			testutil.Matches(t, tt.rule+" on both", tt.onV0, spell(t, &check.Request{Portable: new(true)}, "olm: v1", dir))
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
	config := catalogOf(t, "[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, skips: [v1.1.0]}]")
	deprecate(&config, "olm.bundle", "a.v1.0.0")
	testutil.Matches(t, "as a note", `^\S+ note upgrade-stranded`,
		spell(t, &check.Request{}, "", testutil.WriteCatalog(t, config)))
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
		found := spell(t, &check.Request{}, "", testutil.WriteCatalog(t, config))
		_, err := declcfg.ConvertToModel(config)
		isError := strings.Contains(found, " error ")
		// opm stops following replaces at a skipped entry, so it misses a cycle there. OLM v0 does not.
		if err == nil && strings.Contains(found, " error channel-cycle") {
			continue
		}
		// opm also calls an entry stranded that is off the chain, though a skipRange takes it to the head.
		isOffTheChain := err != nil && strings.Contains(err.Error(), "stranded")
		if (err == nil && isError) ||
			(err != nil && !isError && !isOffTheChain && !strings.Contains(found, "version-repeated")) {
			t.Errorf("of %v opm says %v, and check:\n%s", config.Channels, err, found)
		}
	}
}

func TestACatalogThatOPMReadsOnlyInPart(t *testing.T) {
	var buffer bytes.Buffer
	testutil.Check(t, declcfg.WriteJSON(catalogOf(t, "[{name: v1.0.0}]"), &buffer))
	text := buffer.String()
	inUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	testutil.Check(t, err)
	withComma := func(after string) string { return strings.Replace(text, after, after+",", 1) }
	for _, tt := range []struct{ rule, text, want string }{
		{"sound JSON", text, "^$"},
		{"a comma in the first document", withComma(`"defaultChannel": "stable"`), `^index.json:5 .*not valid JSON`},
		{"in the second", withComma(`"name": "a.v1.0.0"`), `^index.json:13 .*not valid JSON`},
		{"in the third", withComma(`"version": "1.0.0"`), `^index.json:16 .*the document that starts here`},
		{"a byte order mark", "\ufeff" + text, `^index.json:1 .*byte order mark`},
		{"a bare CR", "schema: olm.package\rname: a\r---\rschema: olm.channel\r", `^index.json:1 .*bare CR`},
		{"UTF-16", inUTF16, `^index.json:1 .*UTF-16`},
	} {
		dir := testutil.Tree{"index.json": tt.text, "note.yaml": "{schema: note}"}.Write(t, t.TempDir())
		testutil.Matches(t, tt.rule, tt.want, spell(t, &check.Request{}, "", dir))
	}
}

func TestWhatOPMIgnoresIsReported(t *testing.T) {
	sound := testutil.ReadTree(t, lampCatalog(t, "[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0, skips: [v1.0.1]}]"))
	testutil.Matches(t, "a mistyped edge", `^index.yaml:8 warning edges-unread: .*lamp.v1.1.0 .*"skip".*\n$`,
		spell(t, &check.Request{}, "", sound.Replacing(t, "skips:", "skip:").Write(t, t.TempDir())))
	testutil.Same(t, "another case", "",
		spell(t, &check.Request{}, "", sound.Replacing(t, "skips:", "Skips:").Write(t, t.TempDir())))
	mistyped := testutil.Tree{"t.yaml": "{schema: olm.template.basic, entrys: [{schema: olm.package, name: a}]}"}
	testutil.Matches(t, "a template without entries", `^t.yaml:1 error cannot-run: .*no package`,
		spell(t, &check.Request{}, "", mistyped.Write(t, t.TempDir())))
}

// lampsIn writes each release to a folder of its version's name.
func lampsIn(t *testing.T, releases map[string]testutil.Tree) (root string) {
	root = t.TempDir()
	for version, files := range releases {
		files.Replacing(t, "1.0.0", version).Write(t, filepath.Join(root, version))
	}
	return root
}

func lampCatalog(t *testing.T, entries string) string {
	var list []declcfg.ChannelEntry
	testutil.Check(t, yaml.Unmarshal([]byte(strings.ReplaceAll(entries, "v1.", "lamp.v1.")), &list))
	return testutil.WriteCatalog(t, testutil.CatalogOf("lamp", list))
}

func TestTheStepsThatAnOLMTakesAreJudged(t *testing.T) {
	const chain = "{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0"
	lamp := testutil.Lamp()
	bundles := lampsIn(t, map[string]testutil.Tree{
		"1.0.0": lamp, "1.1.0": lamp, "1.2.0": lamp.Replacing(t, "{app: lamp}", "{app: b}"),
	})
	testutil.Matches(t, "a failing step names those that it cuts off",
		`^\S+ error selector-changed: .*\| cut off from lamp.v1.2.0: lamp.v1.0.0, lamp.v1.1.0\n$`,
		spell(t, &check.Request{Bundles: bundles}, "", lampCatalog(t, "["+chain+"}]")))

	report, err := new(check.Request).Run(t.Context(), []string{lampCatalog(t, "["+chain+"}]")})
	testutil.Check(t, err)
	testutil.Same(t, "without the bundles, the steps are counted as unseen", 2, report.Entries[0].Unseen)
}

func TestStoredVersionsFollowTheWayTaken(t *testing.T) {
	bundles := lampsIn(t, map[string]testutil.Tree{
		"1.0.0": testutil.Lamp().Replacing(t, "- name: v1", "- name: v0", "version: v1}", "version: v0}"),
		"1.1.0": testutil.AlsoServing(t, "v0"),
		"1.2.0": testutil.Lamp(),
	})
	const rest = "{name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0}]"
	testutil.Matches(t, "on the way", `^\S+ warning crd-version-dropped: .*lamp.v1.0.0 stored v0`,
		spell(t, &check.Request{Bundles: bundles}, "", lampCatalog(t, "[{name: v1.0.0}, "+rest)))
	testutil.Matches(t, "in no channel", `^\S+ note crd-version-dropped`,
		spell(t, &check.Request{Bundles: bundles}, "", lampCatalog(t, "["+rest)))
	testutil.Matches(t, "in a tree, any lower release counts", `crd-version-dropped: .*lamp.v1.0.0 stored v0`,
		spell(t, &check.Request{}, "", bundles))
}

func TestAPreviousCatalogWithoutThePackageIsNoted(t *testing.T) {
	request := &check.Request{Previous: []string{testutil.WriteCatalog(t, catalogOf(t, "[{name: v1.0.0}]"))}}
	testutil.Matches(t, "the findings", `^\S+ note upgrade-unlikely: --previous has no release of the package lamp.*\n$`,
		spell(t, request, "", testutil.Lamp().Write(t, t.TempDir())))
}

func TestWhoIsLeftBehindByTheNextCatalog(t *testing.T) {
	before := catalogOf(t, "[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0}]")
	fast := before.Channels[0]
	fast.Name = "fast"
	other := testutil.CatalogOf("b", []declcfg.ChannelEntry{{Name: "b.v1.0.0"}})
	before.Channels = slices.Concat(before.Channels, []declcfg.Channel{fast})
	before.Merge(&other)
	previous := []string{testutil.WriteCatalog(t, before)}
	after := func(entries string) string {
		return spell(t, &check.Request{Previous: previous}, "", testutil.WriteCatalog(t, catalogOf(t, entries)))
	}
	testutil.Matches(t, "pruning strands", `(?s)^\S+ warning upgrade-stranded: [^|]*: a.v1.0.0 \|.*`+
		`warning channel-gone: the channel fast.*warning package-gone: the package b `,
		after("[{name: v1.2.0, replaces: v1.1.0}]"))
	testutil.Matches(t, "unless a range holds the pruned", `^\S+ warning channel-gone`,
		after(`[{name: v1.2.0, skipRange: "<1.2.0"}]`))
}
