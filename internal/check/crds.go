package check

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Nearly all of a bundle's bytes are the schemas of its CRDs. The validators need them to decode, but drop all that
// they find in them. So a schema is decoded, and then left out of the validation. And since the versions of an
// operator share most CRDs, each is decoded once in a run.

// crdBody is a decoded CRD without its schemas. One of the two is set, unless err is.
type crdBody struct {
	v1      *apiextv1.CustomResourceDefinition
	v1beta1 *apiextv1beta1.CustomResourceDefinition
	err     error
}

type crdKey struct {
	apiVersion string
	sum        [sha256.Size]byte
}

// crdCache holds a func() crdBody for each crdKey.
type crdCache struct{ sync.Map }

// decode returns a CRD that the caller may change.
func (c *crdCache) decode(m *manifest.Manifest, data []byte) crdBody {
	// Labels differ from release to release, so what comes before the schemas is decoded each time.
	rest := m.Doc.Unparsed()
	head := data[:len(data)-len(rest)]
	if len(rest) == 0 {
		head, rest = nil, data
	}
	cached, _ := c.LoadOrStore(crdKey{m.APIVersion, sha256.Sum256(rest)}, sync.OnceValue(func() crdBody { return decodeCRD(m.APIVersion, rest) }))
	body := cached.(func() crdBody)()
	if body.err != nil && head != nil { // for the lines in its message
		return decodeCRD(m.APIVersion, data)
	}
	out := crdBody{body.v1.DeepCopy(), body.v1beta1.DeepCopy(), body.err}
	switch {
	case head == nil:
	case out.v1 != nil:
		out.err = decodeInto(head, out.v1)
	default:
		out.err = decodeInto(head, out.v1beta1)
	}
	return out
}

func decodeCRD(apiVersion string, data []byte) (out crdBody) {
	switch apiVersion {
	case apiextv1.SchemeGroupVersion.String():
		out.v1 = &apiextv1.CustomResourceDefinition{}
		out.err = decodeInto(data, out.v1)
		for _, v := range out.v1.Spec.Versions {
			if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil && !hasSelectableFields(out.v1) {
				v.Schema.OpenAPIV3Schema = &apiextv1.JSONSchemaProps{Type: "object"}
			}
		}
	case apiextv1beta1.SchemeGroupVersion.String(): // here the validators compare the schemas with one another
		out.v1beta1 = &apiextv1beta1.CustomResourceDefinition{}
		out.err = decodeInto(data, out.v1beta1)
	default:
		out.err = fmt.Errorf("%s is no version of CustomResourceDefinition", apiVersion)
	}
	return out
}

// hasSelectableFields reports whether anything outside the schemas refers to them.
func hasSelectableFields(crd *apiextv1.CustomResourceDefinition) bool {
	return slices.ContainsFunc(crd.Spec.Versions, func(v apiextv1.CustomResourceDefinitionVersion) bool { return len(v.SelectableFields) > 0 })
}
