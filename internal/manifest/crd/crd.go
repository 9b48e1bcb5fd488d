// Package crd decodes a bundle's CRDs. Nearly all of a bundle's bytes are their schemas, and the releases of an
// operator share most of those. So each is decoded once in a run, and kept apart from its schemas.
package crd

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Decoded is a CRD. V1 or V1beta1 is set, and the caller may change it.
type Decoded struct {
	// V1 lacks its schemas where the bundle validators have no use for them.
	V1      *apiextv1.CustomResourceDefinition
	V1beta1 *apiextv1beta1.CustomResourceDefinition
	// Outline is nil unless the Cache makes such.
	Outline *Outline
}

// Outline is what matters of a CRD in an upgrade. It is shared, and must not be changed.
type Outline struct {
	Kind     string
	Scope    apiextv1.ResourceScope
	Converts bool
	Versions []Version
	// Spec is the CRD's spec without the schemas.
	Spec apiextv1.CustomResourceDefinitionSpec
	// Descriptions is a checksum of those in the schemas.
	Descriptions uint64
}

// Version is one version of a CRD.
type Version struct {
	Name           string
	Served, Stored bool
	Schema         *Schema
}

// Version returns the named version, or nil.
func (o *Outline) Version(name string) *Version {
	for i := range o.Versions {
		if o.Versions[i].Name == name {
			return &o.Versions[i]
		}
	}
	return nil
}

// Cache decodes each CRD schema once in a run. It is safe for concurrent use.
type Cache struct {
	// Outlines asks for an Outline of each CRD. Set it before the first use.
	Outlines bool

	// decoded holds a func() (Decoded, error) for each cacheKey.
	decoded sync.Map
	// parts holds a func() (part, error) for each partKey.
	parts   sync.Map
	schemas schemas
	// refusals holds a func() field.ErrorList for each *Outline, and accepted each *Schema that has none.
	refusals, accepted sync.Map
}

type cacheKey struct {
	apiVersion string
	sum        [sha256.Size]byte
}

// Decode reads a CRD's file as OLM does.
func (c *Cache) Decode(m *manifest.Manifest, data []byte) (Decoded, error) {
	// Labels differ from release to release, so what comes before the schemas is decoded each time.
	rest := m.Doc.Unparsed()
	if len(rest) == 0 {
		rest = data
	}
	head := data[:len(data)-len(rest)]

	decode := sync.OnceValues(func() (Decoded, error) { return c.decode(m.APIVersion, rest) })
	cached, _ := c.decoded.LoadOrStore(cacheKey{m.APIVersion, sha256.Sum256(rest)}, decode)
	shared, err := cached.(func() (Decoded, error))()
	if err != nil {
		return c.decode(m.APIVersion, data) // for the lines in its message
	}
	out := Decoded{shared.V1.DeepCopy(), shared.V1beta1.DeepCopy(), shared.Outline}
	switch {
	case len(head) == 0:
		return out, nil
	case out.V1 != nil:
		return out, decodeInto(head, out.V1)
	}
	return out, decodeInto(head, out.V1beta1)
}

// OutlineOf returns that of a CRD which is in no bundle.
func OutlineOf(data []byte) (*Outline, error) {
	decoded, err := (&Cache{Outlines: true}).decodeV1(data)
	return decoded.Outline, err
}

func decodeInto[T any](data []byte, v *T) error {
	return yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)).Decode(v)
}

func (c *Cache) decode(apiVersion string, data []byte) (Decoded, error) {
	switch apiVersion {
	case apiextv1.SchemeGroupVersion.String():
		return c.decodeV1(data)
	case apiextv1beta1.SchemeGroupVersion.String():
		return c.decodeV1beta1(data)
	}
	return Decoded{}, fmt.Errorf("%s is no version of CustomResourceDefinition", apiVersion)
}

func (c *Cache) decodeV1(data []byte) (Decoded, error) {
	if c.Outlines {
		if decoded, err := c.decodeInParts(data); err == nil {
			return decoded, nil
		}
	}
	return c.decodeWhole(data)
}

func (c *Cache) decodeWhole(data []byte) (Decoded, error) {
	crd := &apiextv1.CustomResourceDefinition{}
	if err := decodeInto(data, crd); err != nil {
		return Decoded{}, err
	}
	out := Decoded{V1: crd, Outline: c.newSkeleton().outline(crd)}
	if !needsSchemas(crd) {
		dropSchemas(crd)
	}
	return out, nil
}

// needsSchemas reports whether the validators do. They drop all that they find in a schema, unless a selectable field
// refers to it.
func needsSchemas(crd *apiextv1.CustomResourceDefinition) bool {
	return slices.ContainsFunc(crd.Spec.Versions, func(v apiextv1.CustomResourceDefinitionVersion) bool {
		return len(v.SelectableFields) > 0
	})
}

func dropSchemas(crd *apiextv1.CustomResourceDefinition) {
	for _, v := range crd.Spec.Versions {
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			v.Schema.OpenAPIV3Schema = &apiextv1.JSONSchemaProps{Type: "object"}
		}
	}
}

// decodeV1beta1 keeps the schemas, since here the validators compare them with one another.
func (c *Cache) decodeV1beta1(data []byte) (Decoded, error) {
	crd := &apiextv1beta1.CustomResourceDefinition{}
	if err := decodeInto(data, crd); err != nil || !c.Outlines {
		return Decoded{V1beta1: crd}, err
	}
	defaulted := crd.DeepCopy()
	apiextv1beta1.SetDefaults_CustomResourceDefinition(defaulted)
	var internal apiextensions.CustomResourceDefinition
	var converted apiextv1.CustomResourceDefinition
	err := errors.Join(
		apiextv1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(defaulted,
			&internal, nil),
		apiextv1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(&internal, &converted, nil),
	)
	return Decoded{V1beta1: crd, Outline: c.newSkeleton().outline(&converted)}, err
}

func (s *skeleton) outline(crd *apiextv1.CustomResourceDefinition) *Outline {
	if !s.cache.Outlines {
		return nil
	}
	out := &Outline{Kind: crd.Spec.Names.Kind, Scope: crd.Spec.Scope}
	out.Converts = crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextv1.WebhookConverter
	out.Spec = crd.Spec
	out.Spec.Versions = slices.Clone(crd.Spec.Versions)
	for i, v := range crd.Spec.Versions {
		out.Spec.Versions[i].Schema = nil
		var props apiextv1.JSONSchemaProps
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			props = *v.Schema.OpenAPIV3Schema
		}
		whole := s.fill(props)
		out.Descriptions += whole.descriptions
		out.Versions = append(out.Versions, Version{v.Name, v.Served, v.Storage, whole.schema})
	}
	return out
}
