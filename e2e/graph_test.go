package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// randomCatalog returns the first of a seed's catalogs that opm accepts.
func randomCatalog(seed uint64, pkg string) declcfg.DeclarativeConfig {
	random := rand.New(rand.NewPCG(seed, 7))
	for {
		config := testutil.CatalogOf(pkg, testutil.RandomEntries(random, pkg))
		if _, err := declcfg.ConvertToModel(config); err == nil {
			return config
		}
	}
}

// bareLamp is the least that an OLM installs.
func bareLamp(t *testing.T, pkg, version string) testutil.Tree {
	files := testutil.WithoutWebhook(testutil.Lamp()).
		Replacing(t, "    - {name: bulbs.lamp.example.com, kind: Bulb, version: v1}\n", "      []\n")
	delete(files, "manifests/bulbs.yaml")
	return files.Replacing(t, "lamp", pkg, "1.0.0", version)
}

// predictedNext returns the CSV that "olmlabel graph" expects after the nth lowest release, or "".
func predictedNext(t *testing.T, config declcfg.DeclarativeConfig, olm string, n int) string {
	out, _, _ := tryProgram(t, *olmlabel, "graph", "-ojson", "--olm="+olm, testutil.WriteCatalog(t, config))
	var graph struct {
		Packages []struct {
			Channels []struct{ Entries []struct{ Next string } }
		}
	}
	testutil.Check(t, json.Unmarshal(out, &graph))
	return graph.Packages[0].Channels[0].Entries[n].Next
}

func TestTheNextReleaseInRandomChannels(t *testing.T) {
	if !*v0Upgrades {
		t.Skip(`it installs a hundred operators; run "make e2e-upgrades"`)
	}
	t.Parallel()
	for seed := range uint64(8) {
		for start := range testutil.ChannelLength {
			for side, olm := range []string{"v0", "v1"} {
				pkg := fmt.Sprintf("way%d-%d%s", seed, start, olm)
				t.Run(pkg, func(t *testing.T) {
					t.Parallel()
					config := randomCatalog(seed, pkg)
					want := predictedNext(t, config, olm, start)
					observe := nextOnV0
					if olm == "v1" {
						observe = nextOnV1
					}
					from := config.Bundles[start].Name
					rule := fmt.Sprintf("after %s in %+v", from, config.Channels[0].Entries)
					testutil.Same(t, rule, want, observe(t, side, config, from, want != ""))
					t.Logf("%s -> %q", from, want)
				})
			}
		}
	}
}

func versionOf(csv string) string { return csv[strings.Index(csv, ".v")+len(".v"):] }

// nextOnV0 installs from a channel that has only that release, since OLM v0 installs no skipped one.
func nextOnV0(t *testing.T, side int, config declcfg.DeclarativeConfig, from string, isExpected bool) string {
	pkg := config.Packages[0].Name
	newTrialOn(t, pkg, pkg, "OwnNamespace", side)
	for i, b := range config.Bundles {
		csv, err := yaml.YAMLToJSON([]byte(bareLamp(t, pkg, versionOf(b.Name))["manifests/lamp.clusterserviceversion.yaml"]))
		testutil.Check(t, err)
		config.Bundles[i].Image = ""
		config.Bundles[i].Properties = append(config.Bundles[i].Properties, property.MustBuildBundleObject(csv))
	}
	config.Packages[0].DefaultChannel = "only"
	config.Channels = append(config.Channels,
		declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: "only",
			Entries: []declcfg.ChannelEntry{{Name: from}}})

	c := started[side]
	catalog := &cluster.Catalog{Package: pkg, CSVs: []string{from}}
	testutil.Check(t, c.ServeFolder(t.Context(), testutil.WriteCatalog(t, config), catalog))
	testutil.Check(t, c.Subscribe(t.Context(), pkg, operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{pkg}},
		catalog))
	testutil.Check(t, c.Install(t.Context(), pkg, from))
	wait := 25 * time.Second
	if isExpected {
		wait = cluster.Patience
	}
	offered, err := c.OfferedAfterSwitch(t.Context(), pkg, pkg, "stable", from, wait)
	testutil.Check(t, err)
	return offered
}

func nextOnV1(t *testing.T, side int, config declcfg.DeclarativeConfig, from string, _ bool) string {
	pkg := config.Packages[0].Name
	tr := newExtensionTrial(t, pkg, "AllNamespaces", side)
	registry := testutil.NewRegistry(t, httptest.NewServer)
	for i, b := range config.Bundles {
		config.Bundles[i].Image = registry.Host + "/lamp:" + versionOf(b.Name)
		pushFolder(t, bareLamp(t, pkg, versionOf(b.Name)).Write(t, t.TempDir()), config.Bundles[i].Image)
	}
	c := started[side]
	testutil.Check(t, c.ServeClusterConfig(t.Context(), config))
	testutil.Check(t, c.InstallExtension(t.Context(), tr.extension, versionOf(from)))
	version, err := c.NextAfterUnpinning(t.Context(), pkg)
	testutil.Check(t, err)
	if version == versionOf(from) {
		return ""
	}
	return pkg + ".v" + version
}
