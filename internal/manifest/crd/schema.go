package crd

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"sync"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Schema is a node of an OpenAPI schema, without its description. Equal nodes of one Cache are the same pointer,
// so a long history takes only the memory of what changes in it.
type Schema struct {
	Properties map[string]*Schema
	// Items is nil unless the node is an array with one schema for all items.
	Items *Schema

	// own is the JSON of the rest.
	own []byte
	sum [sha256.Size]byte
	// hasRules is set if the node or one below it has a CEL rule.
	hasRules bool
}

// Own returns the node without its properties and items.
func (s *Schema) Own() (props apiextv1.JSONSchemaProps) {
	_ = json.Unmarshal(s.own, &props) // it was encoded from one
	return props
}

// Whole returns the node with all below it, without descriptions.
func (s *Schema) Whole() *apiextv1.JSONSchemaProps {
	props := s.Own()
	if len(s.Properties) > 0 {
		props.Properties = map[string]apiextv1.JSONSchemaProps{}
	}
	for name, field := range s.Properties {
		props.Properties[name] = *field.Whole()
	}
	if s.Items != nil {
		props.Items = &apiextv1.JSONSchemaPropsOrArray{Schema: s.Items.Whole()}
	}
	return &props
}

// JSON returns the node as JSON, without its properties and items.
func (s *Schema) JSON() json.RawMessage { return s.own }

// Intern returns schemas that share their equal nodes with each other.
func Intern(all ...apiextv1.JSONSchemaProps) (out []*Schema) {
	var table schemas
	for _, props := range all {
		out = append(out, table.intern(props, func(string) *Schema { return nil }))
	}
	return out
}

// sumDescriptions adds a number for each description in a schema to sum. The order does not count.
func sumDescriptions(props *apiextv1.JSONSchemaProps, sum *uint64) {
	if props == nil {
		return
	}
	*sum += uint64(crc32.ChecksumIEEE([]byte(props.Description)))
	for _, child := range props.Properties {
		sumDescriptions(&child, sum)
	}
	if props.Items != nil {
		sumDescriptions(props.Items.Schema, sum)
	}
	if props.AdditionalProperties != nil {
		sumDescriptions(props.AdditionalProperties.Schema, sum)
	}
}

// schemas holds each *Schema by its sum.
type schemas struct{ sync.Map }

// intern returns the one Schema of a node. stubbed returns the schema that a node's id stands for, or nil.
func (all *schemas) intern(props apiextv1.JSONSchemaProps, stubbed func(id string) *Schema) *Schema {
	if s := stubbed(props.ID); s != nil {
		return s
	}
	s := &Schema{}
	hash := sha256.New()
	if props.Items != nil && props.Items.Schema != nil {
		s.Items = all.intern(*props.Items.Schema, stubbed)
		hash.Write(s.Items.sum[:])
		s.hasRules = s.Items.hasRules
		props.Items = nil
	}
	if len(props.Properties) > 0 {
		s.Properties = make(map[string]*Schema, len(props.Properties))
	}
	for _, name := range slices.Sorted(maps.Keys(props.Properties)) {
		child := all.intern(props.Properties[name], stubbed)
		s.Properties[name] = child
		hash.Write(strconv.AppendQuote(nil, name))
		hash.Write(child.sum[:])
		s.hasRules = s.hasRules || child.hasRules
	}
	props.Properties = nil
	props.Description = ""
	s.own, _ = json.Marshal(&props) // it was decoded from JSON
	s.hasRules = s.hasRules || bytes.Contains(s.own, []byte("x-kubernetes-validations"))
	hash.Write(s.own)
	hash.Sum(s.sum[:0])

	first, _ := all.LoadOrStore(s.sum, s)
	return first.(*Schema)
}
