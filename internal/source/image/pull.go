package image

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// Bundle is a bundle image, in memory.
type Bundle struct {
	// Files holds the image's files, with links followed.
	Files tree.Files

	// Warnings tell of what was not checked.
	Warnings []finding.Problem
	// variants has one for each platform.
	variants []variant
	// index is nil for a single image.
	index *v1.IndexManifest
}

type variant struct {
	entries  entries
	config   *v1.ConfigFile
	manifest *v1.Manifest
	platform *v1.Platform
}

// Pull reads a bundle image.
func (c *Client) Pull(ctx context.Context, l Location) (b *Bundle, err error) {
	if dir, tag := l.layout(); dir != "" {
		return readLayout(l, dir, tag)
	}
	sources, err := c.sourcesOf(l)
	if err != nil {
		return nil, err
	}
	warnings, err := c.checkPolicy(l)
	if err != nil {
		return nil, err
	}
	errs := make([]error, len(sources))
	for i, from := range sources {
		at := l
		if from.ref.Name() != sources[len(sources)-1].ref.Name() {
			at = Location(fmt.Sprintf("%s, at its mirror %s", l, from.ref.Context()))
		}
		b, errs[i] = c.pullFrom(ctx, l, at, from)
		if errs[i] == nil {
			b.Warnings = warnings
			return b, nil
		}
	}
	return nil, errors.Join(errs...)
}

func (c *Client) pullFrom(ctx context.Context, l, at Location, from endpoint) (b *Bundle, err error) {
	err = c.retry(ctx, at, from, func(ctx context.Context, opts []remote.Option) error {
		puller, err := remote.NewPuller(opts...)
		if err != nil {
			return err
		}
		found, err := puller.Get(ctx, from.ref)
		if err != nil {
			return err
		}
		layer := func(d v1.Descriptor) (v1.Layer, error) {
			return puller.Layer(ctx, from.ref.Context().Digest(d.Digest.String()))
		}
		b, err = read(l, found.Descriptor, store{found.Image, found.ImageIndex, layer})
		return err
	})
	return b, err
}

// store opens the parts of an image. Its layers are opened by descriptor: an Image parses its manifest again for each.
type store struct {
	image func() (v1.Image, error)
	index func() (v1.ImageIndex, error)
	layer func(v1.Descriptor) (v1.Layer, error)
}

func read(l Location, d v1.Descriptor, from store) (*Bundle, error) {
	b := &Bundle{}
	if !d.MediaType.IsIndex() {
		return b, b.add(l, from, nil)
	}
	all, err := from.index()
	if err == nil {
		b.index, err = all.IndexManifest()
	}
	if err != nil {
		return nil, err
	}
	for _, d := range b.index.Manifests {
		// The others are attestations, which would not describe the new image.
		if d.MediaType.IsImage() && (d.Platform == nil || d.Platform.OS != "unknown") {
			from.image = func() (v1.Image, error) { return all.Image(d.Digest) }
			if err := b.add(l, from, d.Platform); err != nil {
				return nil, err
			}
		}
	}
	if len(b.variants) == 0 {
		return nil, finding.Errorf(l.pos(), "name a bundle image", "not a bundle image: the index lists no image")
	}
	return b, nil
}

// maxVariants is well above the number of platforms that exist.
const maxVariants = 32

func (b *Bundle) add(l Location, from store, platform *v1.Platform) error {
	const oneByDigest = "name one platform's image, by its digest"
	if len(b.variants) == maxVariants {
		return finding.Errorf(l.pos(), oneByDigest, "the index is over the limit of %d images", maxVariants)
	}
	img, err := from.image()
	if err != nil {
		return err
	}
	v := variant{platform: platform}
	v.manifest, err = img.Manifest()
	if err != nil {
		return err
	}
	v.config, err = img.ConfigFile()
	if err != nil {
		return err
	}
	if err := requireBundle(l, v.config.Config.Labels); err != nil {
		return err
	}
	v.entries, err = flatten(l, v.manifest.Layers, from.layer)
	if err != nil {
		return err
	}
	files, err := v.entries.files(l)
	if err != nil {
		return err
	}
	if b.Files == nil {
		b.Files = files
	}
	for _, c := range fsedit.Diff(b.Files, files) {
		if readByOLM(c.Path) {
			return finding.Errorf(l.pos(), oneByDigest, "the platforms of this index hold different bundles: %s differs", c.Path)
		}
	}
	b.variants = append(b.variants, v)
	return nil
}

func readByOLM(name string) bool {
	parts := []string{tree.Manifests, tree.Metadata}
	return slices.Contains(parts, name) || slices.Contains(parts, path.Dir(name))
}

// requireBundle goes by the label, as opm does, so that an operator's own image is not downloaded in vain.
func requireBundle(l Location, labels map[string]string) error {
	if labels[manifest.PackageKey] != "" {
		return nil
	}
	fix := "name the operator's bundle image, which a catalog lists in its olm.bundle entries"
	if labels["operators.operatorframework.io.index.configs.v1"] != "" {
		fix = `this is a catalog: save "opm render" of it in a folder, and give that to "olmlabel catalog"`
	}
	return finding.Errorf(l.pos(), fix, "not a bundle image: it lacks the label %s", manifest.PackageKey)
}

// originLabel holds the name of the image that "olmlabel catalog" made this one of.
const originLabel = "olmlabel.original-image"

// Origin returns the image that this one was made from, or "".
func (b *Bundle) Origin() string { return b.variants[0].config.Config.Labels[originLabel] }

// SetOrigin sets the origin that Build records in the image's labels.
func (b *Bundle) SetOrigin(ref string) {
	for _, v := range b.variants {
		v.config.Config.Labels[originLabel] = ref
	}
}
