package relabel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/image"
	"github.com/operator-framework/operator-registry/pkg/registry"
	"github.com/sirupsen/logrus"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// The parser logs every optional file that it does not find.
var silence = sync.OnceFunc(func() { logrus.SetOutput(io.Discard) })

// render returns the entry that "opm render" makes of a bundle. opm's own function for that needs cgo.
// The image may be empty.
func render(r *rewrite.Result, imageRef string) (entry declcfg.Bundle, err error) {
	silence()
	t := r.Plan.Tree
	if r.Plan.Annotations == nil { // opm would print nothing, without a word
		return entry, finding.Errorf(finding.Pos{File: t.Path(manifest.AnnotationsFile)}, manifest.SetPackage,
			"no annotation names the bundle's package")
	}
	files, crds := setCRDsAside(r.Files)
	err = tree.OnDisk(files, func(dir string) error {
		input, err := registry.NewImageInput(image.SimpleReference(imageRef), dir)
		if err == nil {
			entry, err = entryOf(input.Bundle, crds)
		}
		if err != nil {
			return finding.Errorf(finding.Pos{File: t.Name}, `run "olmlabel check" on the bundle to find the line`,
				"opm cannot render this bundle: %s", secret.Words(err, secretsOf(r)))
		}
		return nil
	})
	return entry, err
}

// secretsOf returns the files of the bundle's Secrets.
func secretsOf(r *rewrite.Result) (data []byte) {
	for _, f := range r.Files {
		if len(secret.Lines(f.Data, nil)) > 0 {
			data = append(data, f.Data...)
		}
	}
	return data
}

func entryOf(b *registry.Bundle, crds []property.Property) (declcfg.Bundle, error) {
	b.Objects = slices.DeleteFunc(b.Objects, isOutline)
	entry := declcfg.Bundle{Schema: declcfg.SchemaBundle, Name: b.Name, Package: b.Package, Image: b.BundleImage}
	objects, properties, err := registry.ObjectsAndPropertiesFromBundle(b)
	if err != nil {
		return entry, err
	}
	for i, o := range b.Objects {
		if o.GetKind() == "ClusterServiceVersion" {
			entry.CsvJSON = objects[i]
		}
	}
	properties = append(properties, crds...)
	slices.SortFunc(properties, func(a, b property.Property) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), bytes.Compare(a.Value, b.Value))
	})
	// opm puts the long ones last.
	for _, long := range []bool{false, true} {
		for _, p := range properties {
			if long == (p.Type == property.TypeBundleObject || p.Type == property.TypeCSVMetadata) {
				entry.Properties = append(entry.Properties, p)
			}
		}
	}
	entry.RelatedImages, err = relatedImages(b)
	return entry, err
}

// relatedImages lists those that the CSV does, the bundle's own, and those of its containers.
func relatedImages(b *registry.Bundle) ([]declcfg.RelatedImage, error) {
	csv, err := b.ClusterServiceVersion()
	if err != nil {
		return nil, err
	}
	var spec struct {
		Images []declcfg.RelatedImage `json:"relatedImages"`
	}
	if err := json.Unmarshal(csv.Spec, &spec); err != nil {
		return nil, err
	}
	containers, err := csv.GetOperatorImages()
	others := slices.Sorted(maps.Keys(containers))
	if b.BundleImage != "" {
		others = slices.Insert(others, 0, b.BundleImage)
	}
	out := slices.Clone(spec.Images)
	for _, name := range others {
		if !slices.ContainsFunc(spec.Images, func(r declcfg.RelatedImage) bool { return r.Image == name }) {
			out = append(out, declcfg.RelatedImage{Image: name})
		}
	}
	// opm's sort, which is not stable: another would order two names for one image differently.
	sort.Slice(out, func(i, j int) bool { return out[i].Image < out[j].Image })
	return out, err
}
