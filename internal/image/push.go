package image

import (
	"context"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Push writes an image, and returns its name by digest.
func (c *Client) Push(ctx context.Context, l Location, built Built) (string, error) {
	pinned, err := c.Pin(l, built)
	if err != nil {
		return "", err
	}
	if dir, tag := l.layout(); dir != "" {
		c.layouts.Lock()
		defer c.layouts.Unlock()
		return pinned, writeLayout(dir, tag, built)
	}
	ref, err := c.parse(l)
	if err != nil {
		return "", err
	}
	return pinned, c.retry(ctx, l, func(opts []remote.Option) error { return remote.Push(ref, built, opts...) })
}

// Pin returns the name by digest that Push would, and writes nothing.
func (c *Client) Pin(l Location, built Built) (string, error) {
	if err := c.CheckTarget(l); err != nil {
		return "", err
	}
	digest, err := built.Digest()
	if err != nil {
		return "", err
	}
	if dir, _ := l.layout(); dir != "" {
		return layoutPrefix + dir + "@" + digest.String(), nil
	}
	// Not the parsed name, which respells docker.io and so would miss a cluster's mirror rules.
	repository := l.Reference()
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return repository + "@" + digest.String(), nil
}
