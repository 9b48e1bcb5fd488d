package crd

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
)

// The API server's validation takes long for each node of a schema, and a CRD shares most of its nodes with itself and
// with earlier releases. So the validation first gets only what can change its verdict. Where it finds a fault there,
// it gets the whole CRD, so every fault that is reported is the server's own.

// Refusals returns the API server's reasons to refuse a CRD. The cache must make outlines.
func (c *Cache) Refusals(decoded Decoded) k8sfield.ErrorList {
	judge := sync.OnceValue(func() k8sfield.ErrorList {
		t := trimmer{accepted: &c.accepted, seen: sets.New[*Schema]()}
		if len(validate(decoded, t.trimVersion)) > 0 {
			return validate(decoded, func(v Version, _ apiextv1.CustomResourceDefinitionVersion) *apiextv1.JSONSchemaProps {
				return v.Schema.Whole()
			})
		}
		for s := range t.seen {
			c.accepted.Store(s, true)
		}
		return nil
	})
	cached, _ := c.refusals.LoadOrStore(decoded.Outline, judge)
	return cached.(func() k8sfield.ErrorList)()
}

// validate leaves out the metadata, which the releases that share an outline do not share.
func validate(
	decoded Decoded, schemaOf func(Version, apiextv1.CustomResourceDefinitionVersion) *apiextv1.JSONSchemaProps,
) k8sfield.ErrorList {
	crd := &apiextv1.CustomResourceDefinition{Spec: *decoded.V1.Spec.DeepCopy()}
	for i, v := range crd.Spec.Versions {
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			v.Schema.OpenAPIV3Schema = schemaOf(decoded.Outline.Versions[i], v)
		}
	}
	apiextv1.SetObjectDefaults_CustomResourceDefinition(crd)
	var internal apiextensions.CustomResourceDefinition
	err := apiextv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil)
	if err != nil {
		return k8sfield.ErrorList{k8sfield.Invalid(k8sfield.NewPath("spec"), k8sfield.OmitValueType{}, err.Error())}
	}
	errs := crdvalidation.ValidateCustomResourceDefinition(context.Background(), &internal)
	errs = slices.DeleteFunc(errs, func(e *k8sfield.Error) bool { return !strings.HasPrefix(e.Field, "spec") })
	slices.SortFunc(errs, func(a, b *k8sfield.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}

// trimmer leaves out of a schema the fields that have been judged already.
type trimmer struct {
	accepted *sync.Map
	seen     sets.Set[*Schema]
}

func (t trimmer) trimVersion(v Version, declared apiextv1.CustomResourceDefinitionVersion) *apiextv1.JSONSchemaProps {
	selectable, _ := json.Marshal(declared.SelectableFields) // it was decoded from JSON
	root := t.trim(v.Schema, "apiVersion kind metadata "+string(selectable))
	if metadata := v.Schema.Properties["metadata"]; metadata != nil { // it has rules of its own here
		root.Properties["metadata"] = *metadata.Whole()
	}
	return root
}

var firstWord = regexp.MustCompile(`^[a-zA-Z0-9]*`)

// trim keeps a field whose verdict can depend on its place: one that has a CEL rule, and one that a node above it
// mentions, as in a rule, a default or a list of keys. CEL escapes what follows the first word of a name.
func (t trimmer) trim(s *Schema, above string) *apiextv1.JSONSchemaProps {
	t.seen.Insert(s)
	above += string(s.own)
	props := s.Own()
	for name, field := range s.Properties {
		_, isAccepted := t.accepted.Load(field)
		if (isAccepted || t.seen.Has(field)) && !field.hasRules && !strings.Contains(above, firstWord.FindString(name)) {
			continue
		}
		if props.Properties == nil {
			props.Properties = map[string]apiextv1.JSONSchemaProps{}
		}
		props.Properties[name] = *t.trim(field, above)
	}
	if s.Items != nil {
		props.Items = &apiextv1.JSONSchemaPropsOrArray{Schema: t.trim(s.Items, above)}
	}
	return &props
}
