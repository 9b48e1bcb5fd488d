// Package image reads bundle images from registries and OCI layouts, and builds and writes new ones.
package image

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// The prefixes of locations, as skopeo spells them.
const (
	Docker       = "docker://"
	layoutPrefix = "oci:"
)

// Location is a place for an image: docker://REF, oci:DIR[:TAG], or the folder of an OCI layout.
// Anything else counts as a reference without its prefix.
type Location string

// Is reports whether a command's argument names an image, not a bundle's folder.
func Is(arg string) bool {
	return strings.HasPrefix(arg, Docker) || strings.HasPrefix(arg, layoutPrefix) || isLayout(arg)
}

func isLayout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "oci-layout"))
	return dir != "" && err == nil
}

// layout returns the folder and the tag or digest, or no folder for a registry.
func (l Location) layout() (dir, tag string) {
	rest, ok := strings.CutPrefix(string(l), layoutPrefix)
	if !ok {
		if isLayout(rest) {
			return rest, ""
		}
		return "", ""
	}
	if dir, digest, ok := strings.Cut(rest, "@sha256:"); ok {
		return filepath.Clean(dir), "sha256:" + digest
	}
	volume := filepath.VolumeName(rest) // has a colon on Windows
	dir, tag, _ = strings.Cut(rest[len(volume):], ":")
	return filepath.Clean(volume + dir), tag
}

// Reference returns the name that a cluster could pull, or "" for a layout.
func (l Location) Reference() string {
	if dir, _ := l.layout(); dir != "" {
		return ""
	}
	return strings.TrimPrefix(string(l), Docker)
}

func (l Location) pos() finding.Pos { return finding.Pos{File: string(l)} }

func (c *Client) parse(l Location) (name.Reference, error) {
	var opts []name.Option
	if c.UseHTTP {
		opts = append(opts, name.Insecure)
	}
	ref, err := name.ParseReference(l.Reference(), opts...)
	if err != nil {
		return nil, finding.Errorf(l.pos(),
			"write HOST/REPOSITORY:TAG or HOST/REPOSITORY@sha256:DIGEST, with a repository of two or more characters in "+
				"lower case",
			"not an image reference")
	}
	return ref, nil
}

// CheckTarget returns why nothing can be pushed to a location, as far as its spelling tells.
func (c *Client) CheckTarget(l Location) error {
	if strings.Contains(string(l), "@sha256:") {
		return finding.Errorf(l.pos(), "give a tag", "the digest of the new image cannot be chosen")
	}
	if l.Reference() == "" {
		return nil
	}
	_, err := c.parse(l)
	// Without this, a folder's name given by mistake would send the bundle to Docker Hub.
	host, _, hasPath := strings.Cut(l.Reference(), "/")
	if err == nil && (!hasPath || (host != "localhost" && !strings.ContainsAny(strings.Trim(host, "."), ".:"))) {
		return finding.Errorf(l.pos(), "start with the registry's host, or with oci: for a folder",
			"the reference names no registry")
	}
	return err
}
