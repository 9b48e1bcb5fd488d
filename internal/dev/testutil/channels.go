package testutil

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// ChannelLength is how many releases a random channel has. Their versions are 1.0.0, 1.1.0 and so on.
const ChannelLength = 6

// RandomEntries returns edges of all three sorts, which mostly lead to higher versions. opm may reject them.
func RandomEntries(random *rand.Rand, pkg string) (entries []declcfg.ChannelEntry) {
	order := make([]int, ChannelLength)
	for i := range order {
		order[i] = i
	}
	if i := random.IntN(2*ChannelLength) + 1; i < ChannelLength {
		order[i] = i - 1
		order[i-1] = i
	}
	name := func(i int) string { return fmt.Sprintf("%s.v1.%d.0", pkg, order[i]) }
	for i := range order {
		e := declcfg.ChannelEntry{Name: name(i)}
		replaced := i - 1 - random.IntN(5)/3
		if replaced >= 0 {
			e.Replaces = name(replaced)
		}
		if i > 0 && (replaced != i-1 || random.IntN(5) == 0) && random.IntN(10) > 0 {
			e.Skips = []string{name(i - 1)}
		}
		if from := random.IntN(3 * ChannelLength); from < ChannelLength {
			e.SkipRange = fmt.Sprintf(">=1.%d.0 <1.%d.0", from/2, from/2+1+random.IntN(4))
		}
		entries = append(entries, e)
	}
	return entries
}

// CatalogOf returns a package with one channel, stable. Each bundle's version is the end of its name.
func CatalogOf(pkg string, entries []declcfg.ChannelEntry) declcfg.DeclarativeConfig {
	config := declcfg.DeclarativeConfig{
		Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: "stable"}},
		Channels: []declcfg.Channel{{Schema: declcfg.SchemaChannel, Package: pkg, Name: "stable", Entries: entries}},
	}
	for _, e := range entries {
		version := e.Name[len(pkg+".v"):]
		config.Bundles = append(config.Bundles, declcfg.Bundle{
			Schema:     declcfg.SchemaBundle,
			Package:    pkg,
			Name:       e.Name,
			Image:      "example.com/" + pkg + ":" + version,
			Properties: []property.Property{property.MustBuildPackage(pkg, version)},
		})
	}
	slices.SortFunc(config.Bundles, func(a, b declcfg.Bundle) int { return cmp.Compare(a.Name, b.Name) })
	return config
}

// WriteCatalog returns a new folder that holds a catalog as YAML.
func WriteCatalog(t testing.TB, config declcfg.DeclarativeConfig) string {
	var text bytes.Buffer
	Check(t, declcfg.WriteYAML(config, &text))
	return Tree{"index.yaml": text.String()}.Write(t, t.TempDir())
}
