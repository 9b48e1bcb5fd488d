package catalog

import (
	"fmt"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"
)

// askOPM adds the faults within single documents. opm stops at a catalog's first fault, and knows no line. So it is
// asked about one document at a time, each in the smallest catalog that can hold that document.
func (p *Package) askOPM(documents []*declared) {
	const fix = `correct the document until "opm validate" accepts it`
	if why := rejectionOfName(p.Name); why != "" {
		p.invalid(p.Place, p.Subject(nil, nil), "name", fix, "opm rejects the package: %s", why)
		return // it would say the same of each document
	}
	var deprecations []declcfg.Deprecation
	for _, d := range documents {
		if b := d.bundle; b != nil && b.rejection != "" {
			p.invalid(d.place, p.Subject(nil, p.Releases[b.Name]), "properties", fix,
				"opm rejects the bundle %s: %s", b.Name, b.rejection)
		}
		if d.deprecation == nil {
			continue
		}
		deprecations = append(deprecations, *d.deprecation)
		if why := p.rejectionOfDeprecations(deprecations); why != "" {
			p.invalid(d.place, p.Subject(nil, nil), "deprecations", fix, "opm rejects the deprecations: %s", why)
		}
	}
}

// smallestCatalog returns a sound package with some channels. Each channel has all the bundles.
func smallestCatalog(pkg string, channels []string, bundles ...declcfg.Bundle) declcfg.DeclarativeConfig {
	entries := []declcfg.ChannelEntry{{Name: bundles[0].Name}}
	for _, b := range bundles[1:] {
		entries[0].Skips = append(entries[0].Skips, b.Name)
		entries = append(entries, declcfg.ChannelEntry{Name: b.Name})
	}
	config := declcfg.DeclarativeConfig{Bundles: bundles}
	config.Packages = []declcfg.Package{{Name: pkg, DefaultChannel: channels[0]}}
	for _, name := range channels {
		config.Channels = append(config.Channels, declcfg.Channel{Package: pkg, Name: name, Entries: entries})
	}
	return config
}

// filler names the channel and the bundle that only make a catalog complete.
const filler = "(filler)"

// soundBundles returns a bundle without a fault for each name.
func soundBundles(pkg string, names ...string) (bundles []declcfg.Bundle) {
	for i, name := range names {
		bundles = append(bundles, declcfg.Bundle{
			Package:    pkg,
			Name:       name,
			Image:      "image",
			Properties: []property.Property{property.MustBuildPackage(pkg, fmt.Sprint("0.0.", i))},
		})
	}
	return bundles
}

// rejection returns why opm rejects a catalog, or "".
func rejection(config declcfg.DeclarativeConfig) string {
	_, err := declcfg.ConvertToModel(config)
	if err == nil {
		return ""
	}
	// Some errors are drawn as a tree, whose last leaf is a cause.
	branches := strings.Split(err.Error(), "── ")
	return branches[len(branches)-1]
}

func rejectionOfName(pkg string) string {
	return rejection(smallestCatalog(pkg, []string{filler}, soundBundles(pkg, filler)...))
}

// rejectionOfBundle leaves out the large properties, which are decoded only when a step needs them.
func rejectionOfBundle(b declcfg.Bundle) string {
	var small []property.Property
	for _, p := range b.Properties {
		if p.Type == property.TypeBundleObject {
			b.Objects = []string{filler}
		} else if p.Type != property.TypeCSVMetadata {
			small = append(small, p)
		}
	}
	b.Properties = small
	return rejection(smallestCatalog(b.Package, []string{filler}, b))
}

func (p *Package) rejectionOfDeprecations(all []declcfg.Deprecation) string {
	channels := sets.New(filler)
	for _, c := range p.Channels {
		channels.Insert(c.Name)
	}
	bundles := sets.New(filler)
	for _, d := range all {
		for _, e := range d.Entries {
			if p.Bundles[e.Reference.Name] != nil {
				bundles.Insert(e.Reference.Name)
			}
		}
	}
	config := smallestCatalog(p.Name, sets.List(channels), soundBundles(p.Name, sets.List(bundles)...)...)
	config.Deprecations = all
	return rejection(config)
}
