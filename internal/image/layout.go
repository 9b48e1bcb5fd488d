package image

import (
	"cmp"
	"os"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/match"

	"github.com/olmlabel/olmlabel/internal/diag"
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
		return read(l, d, func() (v1.Image, error) { return root.Image(d.Digest) }, func() (v1.ImageIndex, error) { return root.ImageIndex(d.Digest) })
	}()
	if diag.Unexplained(err) {
		err = diag.Errorf(l.pos(), "name the folder of a complete OCI layout", "%v", err)
	}
	return b, err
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
		return v1.Descriptor{}, diag.Errorf(l.pos(), "name one, as oci:DIR:TAG", "the layout holds %s: %q", diag.Count(len(images), "image"), tags)
	case i < 0:
		return v1.Descriptor{}, diag.Errorf(l.pos(), diag.Suggest(tag, tags), "the layout has no image with the tag %q", tag)
	default:
		return images[i], nil
	}
}

// writeLayout adds an image to a layout, in place of one with the same tag.
func writeLayout(dir, tag string, built Built) (err error) {
	p := layout.Path(dir)
	if !isLayout(dir) {
		if others, _ := os.ReadDir(dir); len(others) > 0 {
			return diag.Errorf(diag.Pos{File: dir}, "choose a new or empty folder", "the folder is neither empty nor an OCI layout")
		}
		p, err = layout.Write(dir, empty.Index)
	}
	tag = cmp.Or(tag, "latest")
	same, tagged := match.Annotation(tagAnnotation, tag), layout.WithAnnotations(map[string]string{tagAnnotation: tag})
	if index, ok := built.(v1.ImageIndex); ok && err == nil {
		err = p.ReplaceIndex(index, same, tagged)
	} else if err == nil {
		err = p.ReplaceImage(built.(v1.Image), same, tagged)
	}
	if err != nil {
		return diag.FileError(dir, "check the folder's permissions and free space", err)
	}
	return nil
}
