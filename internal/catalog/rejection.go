package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Rejections returns the faults within single documents. opm stops at a catalog's first fault, and knows no line. So it
// is asked about one document at a time, each in the smallest catalog that can hold that document.
func (p *Package) Rejections() (found []finding.Problem) {
	const fix = `correct the document until "opm validate" accepts it`
	if why := rejectionOfPackage(declcfg.Package{Name: p.Name}); why != "" { // it would say the same of each document
		return []finding.Problem{Invalid.At(p.Place(), fix, "opm rejects the package: %s", why).In("name")}
	}
	var deprecations []declcfg.Deprecation
	for _, d := range p.documents {
		var why, what string
		subject := p.Subject(nil, nil)
		switch {
		case d.declaration != nil:
			what = "package"
			why = rejectionOfPackage(*d.declaration)
		case d.bundle != nil:
			what = "bundle " + d.bundle.Name
			why = rejectionOfBundle(d.bundle.document)
			subject = p.Subject(nil, p.Releases[d.bundle.Name])
		case d.channel != nil:
			what = fmt.Sprintf("channel %q", d.channel.Name)
			why = p.rejectionOfChannel(*d.channel)
		default:
			deprecations = append(deprecations, *d.deprecation)
			what = "deprecations"
			why = p.rejectionOfDeprecations(deprecations)
		}
		if why != "" {
			found = append(found, Invalid.At(d.place(), fix, "opm rejects the %s: %s", what, why).About(subject).In(what))
		}
	}
	return found
}

// rejectionOfChannel gives opm each entry alone below a sound head. Its test of a whole chain takes quadratic time, and
// rules of our own report those faults release by release.
func (p *Package) rejectionOfChannel(c declcfg.Channel) string {
	head := declcfg.ChannelEntry{Name: filler}
	names := []string{filler}
	entries := []declcfg.ChannelEntry{{}}
	for i, e := range c.Entries {
		name := fmt.Sprint(e.Name, filler, i) // so that no edge leads to it
		head.Skips = append(head.Skips, name)
		names = append(names, name)
		entries = append(entries, declcfg.ChannelEntry{Name: name, Skips: e.Skips})
	}
	entries[0] = head
	c.Entries = entries
	config := smallestCatalog(p.Name, []string{filler + c.Name}, soundBundles(p.Name, names...)...)
	config.Channels = append(config.Channels, c)
	return filled.ReplaceAllString(rejection(config), "")
}

var filled = regexp.MustCompile(regexp.QuoteMeta(filler) + `\d+`)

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
	// Some errors are drawn as a tree in the order of a map. Its leaves are the causes.
	var causes []string
	for line := range strings.Lines(err.Error()) {
		if cause := strings.Trim(line, "│├└─ \n"); !strings.HasSuffix(cause, ":") {
			causes = append(causes, cause)
		}
	}
	return cmp.Or(append(slices.Sorted(slices.Values(causes)), err.Error())...)
}

func rejectionOfPackage(p declcfg.Package) string {
	config := smallestCatalog(p.Name, []string{filler}, soundBundles(p.Name, filler)...)
	p.DefaultChannel = filler
	config.Packages = []declcfg.Package{p}
	return rejection(config)
}

func rejectionOfBundle(b declcfg.Bundle) string {
	if slices.ContainsFunc(b.Properties, func(p property.Property) bool { return p.Type == property.TypeBundleObject }) {
		b.Objects = []string{filler} // opm's loader would fill them in
	}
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
