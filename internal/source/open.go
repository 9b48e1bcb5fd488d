package source

import (
	"context"
	"io/fs"
	"os"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/image"
)

// Source is a bundle's folder or image, ready to be read.
type Source struct {
	Name string
	FS   fs.FS
	// image is nil for a folder.
	image *image.Bundle
}

// Open pulls the bundle if it is an image.
func (r Ref) Open(ctx context.Context, client *image.Client) (*Source, error) {
	if r.Err != nil {
		return nil, r.Err
	}
	if !r.IsImage {
		return &Source{Name: r.Name, FS: os.DirFS(r.Name)}, nil
	}
	img, err := client.Pull(ctx, image.Location(r.Name))
	if err != nil {
		return nil, err
	}
	return &Source{Name: r.Name, FS: img.Files, image: img}, nil
}

// Load reads the bundle.
func (s *Source) Load() (*bundle.Bundle, error) {
	if s.image != nil {
		return bundle.LoadFS(s.Name, s.FS)
	}
	return bundle.Load(s.Name)
}

// Reference returns the name by which a cluster could pull the bundle, or "".
func (s *Source) Reference() string {
	if s.image == nil {
		return ""
	}
	return image.Location(s.Name).Reference()
}

// Build returns the bundle's image, with the changes of a result.
func (s *Source) Build(r *bundle.Result) (image.Built, error) {
	img := s.image
	if img == nil {
		var err error
		if img, err = image.FromFolder(s.Name, s.FS); err != nil {
			return nil, err
		}
	}
	changes := map[string][]byte{}
	for _, c := range r.Changes() {
		changes[c.Path] = c.After
	}
	return img.Build(changes)
}
