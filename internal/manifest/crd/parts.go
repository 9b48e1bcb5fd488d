package crd

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Parsing the YAML of CRDs is most of the time that a long history takes, and most of each changed CRD is as it was.
// So the large schemas within a CRD are cut out by their indentation, and each different one is decoded once. The
// parser confirms every cut: a stub takes the part's place, and must come out where a schema belongs.

// minPart is the number of lines below which a part costs more to decode by itself than within its parent.
const minPart = 12

// maxLines bounds the memory that cutting a CRD takes.
const maxLines = 1 << 20

// errNotCut means that the CRD must be decoded whole.
var errNotCut = errors.New("the CRD cannot be cut into parts")

// part is a decoded schema, with the checksum of its descriptions.
type part struct {
	schema       *Schema
	descriptions uint64
}

// place is the key under which a part is decoded. Kubernetes decodes all below "items" by stricter rules.
type place string

const (
	belowItems place = "items"
	elsewhere  place = "not"
)

type partKey struct {
	place place
	sum   [sha256.Size]byte
}

// skeleton is a text in which stubs stand for the large parts.
type skeleton struct {
	cache *Cache
	text  bytes.Buffer
	// parts holds those whose stubs have not come out of the parser yet, by the stubs' ids.
	parts map[string]part
	err   error
}

func (c *Cache) newSkeleton() *skeleton { return &skeleton{cache: c, parts: map[string]part{}} }

func (s *skeleton) keep(b block) {
	s.text.Write(b.head.text)
	for _, l := range b.body {
		s.text.Write(l.text)
	}
}

// addSchema adds a block whose body is a schema.
func (s *skeleton) addSchema(b block, at place) {
	if len(b.body) < minPart || b.key() == "" || s.err != nil {
		s.keep(b)
		return
	}
	key := partKey{at, b.sum()}
	decode := sync.OnceValues(func() (part, error) { return s.cache.decodePart(b.body, at) })
	cached, _ := s.cache.parts.LoadOrStore(key, decode)
	id := fmt.Sprintf("part-%d-%x", len(s.parts), key.sum[:8])
	s.parts[id], s.err = cached.(func() (part, error))()
	fmt.Fprintf(&s.text, "%s {id: %s}\n", bytes.TrimRight(b.head.text, " \r\n"), id)
}

// addCRD adds any part of a CRD above its schemas.
func (s *skeleton) addCRD(lines []line) {
	for _, b := range blocksOf(lines) {
		if b.key() == "openAPIV3Schema" {
			s.addSchema(b, elsewhere)
		} else {
			s.text.Write(b.head.text)
			s.addCRD(b.body)
		}
	}
}

func (c *Cache) decodePart(body []line, at place) (part, error) {
	s := c.newSkeleton()
	s.text.WriteString(string(at) + ":\n")
	for _, b := range blocksOf(body) {
		switch b.key() {
		case "items":
			s.addSchema(b, belowItems)
		case "properties":
			s.text.Write(b.head.text)
			for _, property := range blocksOf(b.body) {
				s.addSchema(property, at)
			}
		default:
			s.keep(b)
		}
	}
	var outer apiextv1.JSONSchemaProps
	if s.err != nil || decodeInto(s.text.Bytes(), &outer) != nil {
		return part{}, errNotCut
	}
	props := outer.Not
	if outer.Items != nil {
		props = outer.Items.Schema
	}
	if props == nil {
		return part{}, errNotCut
	}
	whole := s.fill(*props)
	if len(s.parts) > 0 {
		return part{}, errNotCut
	}
	return whole, nil
}

// fill returns a decoded schema with the parts in place of their stubs.
func (s *skeleton) fill(props apiextv1.JSONSchemaProps) (whole part) {
	sumDescriptions(&props, &whole.descriptions)
	whole.schema = s.cache.schemas.intern(props, func(id string) *Schema {
		stubbed := s.parts[id]
		delete(s.parts, id)
		whole.descriptions += stubbed.descriptions
		return stubbed.schema
	})
	return whole
}

// An alias means something else once its anchor is in another part.
var anchor = []byte(": &")

// decodeInParts gives what decoding the whole CRD does, or errNotCut.
func (c *Cache) decodeInParts(data []byte) (Decoded, error) {
	if bytes.Contains(data, anchor) || bytes.Count(data, []byte("\n")) > maxLines {
		return Decoded{}, errNotCut
	}
	s := c.newSkeleton()
	s.addCRD(linesOf(data))
	crd := &apiextv1.CustomResourceDefinition{}
	if s.err != nil || decodeInto(s.text.Bytes(), crd) != nil || needsSchemas(crd) {
		return Decoded{}, errNotCut
	}
	outline := s.outline(crd)
	if len(s.parts) > 0 {
		return Decoded{}, errNotCut
	}
	dropSchemas(crd)
	return Decoded{V1: crd, Outline: outline}, nil
}
