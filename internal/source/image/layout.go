package image

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/olmlabel/olmlabel/internal/finding"
)

const tagAnnotation = "org.opencontainers.image.ref.name"

func readLayout(l Location, dir, tag string) (*Bundle, error) {
	b, err := func() (*Bundle, error) {
		root, err := layout.ImageIndexFromPath(dir)
		if err != nil {
			return nil, err
		}
		index, err := root.IndexManifest()
		if err != nil {
			return nil, err
		}
		d, err := pick(l, index.Manifests, tag)
		if err != nil {
			return nil, err
		}
		return read(l, d, store{
			image: func() (v1.Image, error) { return root.Image(d.Digest) },
			index: func() (v1.ImageIndex, error) { return root.ImageIndex(d.Digest) },
			layer: func(d v1.Descriptor) (v1.Layer, error) { return readLayer(dir, d) },
		})
	}()
	if finding.Unexplained(err) {
		err = finding.Errorf(l.pos(), "name the folder of a complete OCI layout", "%v", err)
	}
	return b, err
}

func blobPath(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

func readLayer(dir string, d v1.Descriptor) (v1.Layer, error) {
	layer, err := tarball.LayerFromFile(filepath.Join(dir, blobPath(d.Digest)))
	if err != nil {
		return nil, err
	}
	// A blob that is not compressed has its digest as its DiffID.
	if digest, _ := layer.Digest(); digest != d.Digest {
		if diffID, _ := layer.DiffID(); diffID != d.Digest {
			return nil, fmt.Errorf("the blob %s is damaged", d.Digest)
		}
	}
	return layer, nil
}

func pick(l Location, images []v1.Descriptor, tag string) (v1.Descriptor, error) {
	var tags []string
	for _, d := range images {
		if d.Digest.String() == tag {
			return d, nil
		}
		tags = append(tags, d.Annotations[tagAnnotation])
	}
	switch i := slices.Index(tags, tag); {
	case tag == "" && len(images) == 1:
		return images[0], nil
	case tag == "":
		return v1.Descriptor{}, finding.Errorf(l.pos(), "name one, as oci:DIR:TAG",
			"the layout holds %s: %q", finding.Count(len(images), "image"), tags)
	case i < 0:
		return v1.Descriptor{},
			finding.Errorf(l.pos(), finding.Suggest(tag, tags), "the layout has no image with the tag %q", tag)
	default:
		return images[i], nil
	}
}
