package image

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/storage/pkg/configfile"
	strictjson "sigs.k8s.io/json"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// The package of containers/image that checks signatures needs cgo or a build tag. So olmlabel reads policy.json
// itself, and pulls only what the file accepts without a signature.

type signaturePolicy struct {
	// file is empty if there is none.
	file       string
	Default    requirements                       `json:"default"`
	Transports map[string]map[string]requirements `json:"transports"`
}

// requirements holds the type of each.
type requirements []string

const (
	acceptAnything = "insecureAcceptAnything"
	reject         = "reject"
)

// UnmarshalJSON implements json.Unmarshaler. It passes over the keys and identities, which olmlabel cannot use.
func (r *requirements) UnmarshalJSON(data []byte) error {
	var list []struct{ Type string }
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	if len(list) == 0 {
		return errors.New("a list of requirements is empty")
	}
	for _, item := range list {
		*r = append(*r, item.Type)
	}
	return nil
}

func readPolicy() (p signaturePolicy, _ error) {
	for item, err := range configfile.Read(&configfile.File{
		Name:                 "policy",
		Extension:            "json",
		DoNotLoadDropInFiles: true,
		EnvironmentName:      "CONTAINERS_POLICY_JSON",
	}) {
		if err == nil {
			p.file = item.Name
			err = p.decode(item.Reader)
		}
		if err != nil {
			return p, finding.FileError(cmp.Or(p.file, "policy.json"), "correct it: opm cannot read it either", err)
		}
	}
	return p, nil
}

// decode is as strict as containers/image, since a misspelt or repeated key could hide a demand.
func (p *signaturePolicy) decode(r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	slips, err := strictjson.UnmarshalStrict(data, p)
	if err == nil && p.Default == nil {
		err = errors.New("the default policy is missing")
	}
	return errors.Join(append(slips, err)...)
}

// scopesOf returns the scopes that can hold an image, from the most specific, as containers-policy.json(5) has them.
func scopesOf(named reference.Named) (scopes []string) {
	if digested, ok := named.(reference.Digested); ok {
		scopes = append(scopes, named.Name()+"@"+digested.Digest().String())
	} else {
		scopes = append(scopes, reference.TagNameOnly(named).String())
	}
	for scope := named.Name(); scope != "."; scope = path.Dir(scope) {
		scopes = append(scopes, scope)
	}
	host, _, _ := strings.Cut(reference.Domain(named), ":")
	for _, domain, more := strings.Cut(host, "."); more; _, domain, more = strings.Cut(domain, ".") {
		scopes = append(scopes, "*."+domain)
	}
	return append(scopes, "")
}

// objection says what the policy has against pulling an image without a signature, or returns "".
func (p signaturePolicy) objection(l Location) string {
	if p.file == "" {
		return ""
	}
	named, err := reference.ParseNormalizedNamed(l.Reference())
	if err != nil {
		return "has no scope for this name, which opm and skopeo refuse"
	}
	demands := p.Default
	for _, scope := range scopesOf(named) {
		if found, ok := p.Transports["docker"][scope]; ok {
			demands = found
			break
		}
	}
	switch {
	case slices.Contains(demands, reject):
		return "rejects this image"
	case slices.ContainsFunc(demands, func(demand string) bool { return demand != acceptAnything }):
		return "demands a signature for this image, and olmlabel cannot check signatures"
	}
	return ""
}

// checkPolicy returns an error unless policy.json accepts an image without a signature. With InsecurePolicy, it
// returns a note instead.
func (c *Client) checkPolicy(l Location) (notes []finding.Problem, err error) {
	c.setUp()
	p, err := c.policy()
	if err != nil && c.InsecurePolicy {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	objection := p.objection(l)
	safeWay := `let skopeo check the image, with "skopeo copy --all --remove-signatures ` + Docker + l.Reference() +
		` oci:DIR", and give olmlabel oci:DIR`
	switch {
	case objection == "":
		return nil, nil
	case c.InsecurePolicy:
		return []finding.Problem{SignatureUnchecked.At(l.pos(), safeWay,
			"pulled with --insecure-policy, though %s %s", p.file, objection)}, nil
	}
	return nil, finding.Errorf(l.pos(), safeWay+"; or pass --insecure-policy to pull it unchecked",
		"%s %s", p.file, objection)
}
