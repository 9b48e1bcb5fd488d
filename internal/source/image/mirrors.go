package image

import (
	"github.com/google/go-containerregistry/pkg/name"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/pkg/sysregistriesv2"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// endpoint is one place to reach an image at.
type endpoint struct {
	ref name.Reference
	// insecure accepts plain HTTP, and any certificate.
	insecure bool
	// blocked is the error for a registry that must not be reached.
	blocked error
}

// endpointOf applies registries.conf to a name, but for its mirrors.
func (c *Client) endpointOf(l Location, insecure bool) (e endpoint, registry *sysregistriesv2.Registry, err error) {
	c.setUp()
	e.ref, err = c.parse(l)
	if err != nil {
		return e, nil, err
	}
	named, err := reference.ParseNormalizedNamed(l.Reference())
	if err != nil { // no rule can be spelled for it
		return e, nil, nil //nolint:nilerr // the other library can reach it
	}
	registry, err = sysregistriesv2.FindRegistry(nil, reference.TagNameOnly(named).String())
	if err != nil {
		return e, nil, finding.Errorf(finding.Pos{File: "registries.conf"},
			"correct the file, or point CONTAINERS_REGISTRIES_CONF at another", "%v", err)
	}
	if registry != nil && registry.Blocked {
		e.blocked = finding.Errorf(l.pos(), "use a mirror or another registry", "registries.conf blocks %s", registry.Prefix)
	}
	e.insecure = insecure || (registry != nil && registry.Insecure)
	if e.insecure {
		e.ref, err = name.ParseReference(l.Reference(), name.Insecure)
	}
	return e, registry, err
}

// sourcesOf returns where to pull an image from, in turn: its mirrors, and then its own registry.
func (c *Client) sourcesOf(l Location) ([]endpoint, error) {
	own, registry, err := c.endpointOf(l, false)
	if err != nil || registry == nil {
		return []endpoint{own}, err
	}
	named, _ := reference.ParseNormalizedNamed(l.Reference()) // a rule was found for it
	sources, err := registry.PullSourcesFromReference(reference.TagNameOnly(named))
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: "registries.conf"}, "correct the mirror's location", "%v", err)
	}
	var out []endpoint
	for _, source := range sources {
		e, _, err := c.endpointOf(Location(Docker+source.Reference.String()), source.Endpoint.Insecure)
		if err != nil {
			return nil, err
		}
		out = append(out, e)
	}
	return out, nil
}
