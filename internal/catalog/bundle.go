package catalog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Bundle is what a catalog holds of one release.
type Bundle struct {
	*graph.Release
	Name, Image string
	// Digest is that of its document, if that is from a view.
	Digest tree.Digest

	identity property.Package
	document declcfg.Bundle
	// objects and metadata are the values of those properties. They are decoded only when a step needs them.
	objects  []json.RawMessage
	metadata json.RawMessage
}

func bundleOf(declared declcfg.Bundle) *Bundle {
	b := &Bundle{Name: declared.Name, Image: declared.Image, document: declared}
	for _, p := range declared.Properties {
		switch p.Type {
		case property.TypePackage:
			_ = json.Unmarshal(p.Value, &b.identity) // opm then rejects the bundle
		case property.TypeBundleObject:
			b.objects = append(b.objects, p.Value)
		case property.TypeCSVMetadata:
			b.metadata = p.Value
		}
	}
	b.identity.PackageName = declared.Package
	return b
}

// VersionString is what opm requires to be unique in a package.
func (b *Bundle) VersionString() string {
	return strings.TrimSuffix(b.identity.Version+"-"+b.identity.Release, "-")
}

// HasRelease reports whether the entry's olm.package property tells it from other builds of its version.
func (b *Bundle) HasRelease() bool { return b.identity.Release != "" }

// RelatedImages returns those that a mirror copies.
func (b *Bundle) RelatedImages() []declcfg.RelatedImage { return b.document.RelatedImages }

// Relations returns the APIs that the entry provides, and the packages and APIs that it requires.
func (b *Bundle) Relations() property.Properties {
	types := []string{property.TypeGVK, property.TypeGVKRequired, property.TypePackageRequired}
	parsed, err := property.Parse(slices.DeleteFunc(slices.Clone(b.document.Properties), func(p property.Property) bool {
		return !slices.Contains(types, p.Type)
	}))
	if err != nil { // opm rejects the entry
		return property.Properties{}
	}
	return *parsed
}

// HasObjects reports whether the catalog holds the bundle's manifests.
func (b *Bundle) HasObjects() bool { return len(b.objects) > 0 }

// FromImage returns the reference to the bundle's image.
func (b *Bundle) FromImage() source.Ref {
	return source.Ref{Name: image.Docker + b.Image, IsImage: true}
}

// Inlined returns the bundle that the entry holds in its properties. Its name is the catalog's and the entry's.
func (b *Bundle) Inlined(catalog string) source.Ref {
	ref := source.Ref{Name: tree.Join(catalog, b.Name)}
	var objects [][]byte
	for _, value := range b.objects {
		var o property.BundleObject
		if json.Unmarshal(value, &o) != nil {
			objects = nil
			break
		}
		objects = append(objects, o.Data)
	}
	if len(objects) == 0 {
		ref.Err = finding.Errorf(b.Place(), "name its bundle image", "%s has neither an image nor objects that can be read",
			b.Name)
		return ref
	}
	ref.Files = manifest.BundleOf(b.identity.PackageName, objects)
	return ref
}

// Metadata is what matters here of olm.csv.metadata.
type Metadata struct {
	InstallModes    []v1alpha1.InstallMode
	CRDDescriptions struct {
		Owned []struct{ Name, Version string }
	}
}

// Metadata returns nil if the entry has none.
func (b *Bundle) Metadata() (m *Metadata) {
	if json.Unmarshal(b.metadata, &m) != nil {
		return nil
	}
	return m
}
