package schema

import (
	"cmp"
	"reflect"
	"slices"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// intOrString is the anyOf that generators write beside x-kubernetes-int-or-string.
const intOrString = `[{"type":"integer"},{"type":"string"}]`

// widens reports whether a keyword's change is known to keep every valid object valid, for the OpenAPI validator that
// OLM v0 runs over stored objects. A keyword that is not listed here counts as narrowing.
func widens(c Change, was, now apiextv1.JSONSchemaProps) bool {
	isGone := c.New == nil
	wasIntOrString := was.XIntOrString || was.Type == "integer" || was.Type == "string"
	switch c.Keyword {
	case "title", "example", "externalDocs", "default", "x-kubernetes-validations", "x-kubernetes-list-type",
		"x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields",
		"x-kubernetes-embedded-resource":
		return true // that validator does not read them
	case "pattern", "multipleOf", "uniqueItems", "not", "allOf", "oneOf", "exclusiveMinimum", "exclusiveMaximum":
		return isGone
	case "anyOf":
		hasMoreChoices := c.Old != nil && itemsOf(c.New).IsSuperset(itemsOf(c.Old))
		return isGone || hasMoreChoices || (string(c.New) == intOrString && wasIntOrString && !was.Nullable)
	case "type":
		// The validator applies a format differently to each type.
		return now.Format == "" && (isGone || (was.Type == "integer" && now.Type == "number"))
	case "x-kubernetes-int-or-string":
		return (isGone && now.Type == "") || (!isGone && wasIntOrString)
	case "format":
		return isGone || (was.Type == "integer" && now.Format == "int64")
	case "nullable":
		return now.Nullable
	case "enum":
		return isGone || (c.Old != nil && itemsOf(c.New).IsSuperset(itemsOf(c.Old)))
	case "required":
		return itemsOf(c.Old).IsSuperset(itemsOf(c.New))
	case "additionalProperties":
		return isGone || string(c.New) == "true"
	case "minimum":
		return isGone || (was.Minimum != nil && *now.Minimum < *was.Minimum)
	case "maximum":
		return isGone || (was.Maximum != nil && *now.Maximum > *was.Maximum)
	}
	return relaxesCount(c.Keyword, was, now)
}

// relaxesCount covers the limits on lengths and sizes.
func relaxesCount(keyword string, was, now apiextv1.JSONSchemaProps) bool {
	limits := func(s apiextv1.JSONSchemaProps) map[string]*int64 {
		return map[string]*int64{
			"minLength": s.MinLength, "minItems": s.MinItems, "minProperties": s.MinProperties,
			"maxLength": s.MaxLength, "maxItems": s.MaxItems, "maxProperties": s.MaxProperties,
		}
	}
	before, isCount := limits(was)[keyword]
	after := limits(now)[keyword]
	switch {
	case !isCount:
		return false
	case after == nil:
		return true
	case slices.Contains([]string{"minLength", "minItems", "minProperties"}, keyword):
		return *after <= *cmp.Or(before, new(int64(0)))
	}
	return before != nil && *after > *before
}

// keepsStoredObjects reports whether a keyword's change spares every object that the API server returns under the old
// schema. Such an object has all defaults, and no field that the old schema prunes.
func keepsStoredObjects(c Change, was, now *crd.Schema) bool {
	before := was.Own()
	switch c.Keyword {
	case "required":
		return !slices.ContainsFunc(now.Own().Required, func(name string) bool {
			hasDefault := was.Properties[name] != nil && was.Properties[name].Own().Default != nil
			return !hasDefault && !slices.Contains(before.Required, name)
		})
	case "oneOf":
		isPruned := func(name string) bool { return was.Properties[name] == nil && !keepsUnknown(before) }
		kept := slices.DeleteFunc(now.Own().OneOf, func(choice apiextv1.JSONSchemaProps) bool {
			return slices.ContainsFunc(choice.Required, isPruned) // no stored object meets that choice
		})
		return len(before.OneOf) > 0 && reflect.DeepEqual(before.OneOf, kept)
	}
	return false
}

func keepsUnknown(s apiextv1.JSONSchemaProps) bool {
	return s.AdditionalProperties != nil || (s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields)
}
