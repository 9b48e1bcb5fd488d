package image

import (
	"context"
	"errors"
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
		return pinned, writeLayout(dir, tag, built)
	}
	to, _, err := c.endpointOf(l, false)
	if err != nil {
		return "", err
	}
	return pinned, c.retry(ctx, l, to, func(_ context.Context, opts []remote.Option) error {
		return remote.Push(to.ref, built, opts...)
	})
}

// Has reports whether a registry has this very image under a tag.
func (c *Client) Has(ctx context.Context, l Location, built Built) (has bool, err error) {
	at, _, err := c.endpointOf(l, false)
	digest, digestErr := built.Digest()
	if err := errors.Join(err, digestErr); err != nil {
		return false, err
	}
	err = c.retry(ctx, l, at, func(_ context.Context, opts []remote.Option) error {
		found, err := remote.Head(at.ref, opts...)
		has = err == nil && found.Digest == digest
		if status(err) != 0 && !isTransient(err) { // some hide a new repository behind a refusal
			return nil
		}
		return err
	})
	return has, err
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
