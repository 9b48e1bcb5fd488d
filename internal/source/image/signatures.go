package image

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/storage/pkg/configfile"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// The package of containers/image that checks signatures needs cgo or a build tag. So olmlabel reads policy.json
// itself, to refuse what it rejects and to say where it demands what olmlabel does not check.

type signaturePolicy struct {
	file       string
	Default    []requirement
	Transports map[string]map[string][]requirement
}

type requirement struct{ Type string }

func readPolicy() (p signaturePolicy, _ error) {
	for item, err := range configfile.Read(&configfile.File{
		Name:                 "policy",
		Extension:            "json",
		DoNotLoadDropInFiles: true,
		EnvironmentName:      "CONTAINERS_POLICY_JSON",
	}) {
		if err == nil {
			p.file = item.Name
			err = json.NewDecoder(item.Reader).Decode(&p)
		}
		if err != nil {
			return p, diag.FileError(cmp.Or(p.file, "policy.json"), "correct it: opm cannot read it either", err)
		}
	}
	return p, nil
}

// demands returns the requirements of the most specific scope, as containers-policy.json(5) has them.
func (p signaturePolicy) demands(l Location) []requirement {
	var scopes []string
	if named, err := reference.ParseNormalizedNamed(l.Reference()); err == nil {
		scopes = []string{reference.TagNameOnly(named).String()}
		for scope := named.Name(); scope != "."; scope = path.Dir(scope) {
			scopes = append(scopes, scope)
		}
		host, _, _ := strings.Cut(reference.Domain(named), ":")
		for _, domain, more := strings.Cut(host, "."); more; _, domain, more = strings.Cut(domain, ".") {
			scopes = append(scopes, "*."+domain)
		}
	}
	for _, scope := range append(scopes, "") {
		if found, ok := p.Transports["docker"][scope]; ok {
			return found
		}
	}
	return p.Default
}

// checkPolicy returns an error for an image that policy.json rejects, and a warning if it demands a signature.
func (c *Client) checkPolicy(l Location) (warnings []diag.Problem, err error) {
	c.setUp()
	p, err := c.policy()
	for _, r := range p.demands(l) {
		switch r.Type {
		case "insecureAcceptAnything":
		case "reject":
			return nil, diag.Errorf(l.pos(), "allow its registry there, or point CONTAINERS_POLICY_JSON at another file",
				"%s rejects this image", p.file)
		default:
			warnings = []diag.Problem{
				diag.SignatureUnchecked.At(l.pos(),
					`check it with "opm render" or skopeo first, and name the image by digest`,
					"%s demands a signature for this image, and olmlabel does not check signatures", p.file),
			}
		}
	}
	return warnings, err
}
