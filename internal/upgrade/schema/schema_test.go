package schema_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

func parse(t *testing.T, text string) (s apiextv1.JSONSchemaProps) {
	testutil.Check(t, yaml.Unmarshal([]byte(text), &s))
	return s
}

func changes(was, now apiextv1.JSONSchemaProps) []schema.Change {
	both := crd.Intern(was, now)
	return schema.Compare(both[0], both[1])
}

func TestEachChangeHasWordsAndADirection(t *testing.T) {
	for _, tt := range []struct{ was, now, want string }{
		{"{type: string}", "{type: string, minLength: 1}", "a: minLength 1 is new (narrows)"},
		{"{maximum: 3}", "{maximum: 4}", "a: maximum 3 -> 4"},
		{"{enum: [a, b]}", "{enum: [b, c]}", `a: now allows "c"; no longer allows "a" (narrows)`},
		{"{required: [b]}", "{}", `a: no longer requires "b"`},
		{"{}", "{not: {enum: [4]}}", `a: not {"enum":[4]} is new (narrows)`},
		{"{}", "{$ref: b}", `a: $ref "b" is new (narrows)`},
		{"{}", "{properties: {b: {type: string}}}", "a.b: new string field"},
		{"{properties: {b: {type: string}}}", "{}", "a.b: the field is removed"},
		{"{items: {type: integer}}", "{items: {type: number}}", `a[]: type "integer" -> "number"`},
		{"{additionalProperties: {}}", "{additionalProperties: {maxItems: 2}}", "a{}: maxItems 2 is new (narrows)"},
		{"{additionalProperties: {description: a}}", "{additionalProperties: {description: b}}", ""},
		{
			"{x-kubernetes-preserve-unknown-fields: true}",
			"{x-kubernetes-preserve-unknown-fields: true, properties: {b: {type: string}}}",
			"a.b: new string field, where other values were allowed (narrows)",
		},
	} {
		var got []string
		for _, c := range changes(parse(t, "properties: {a: "+tt.was+"}"), parse(t, "properties: {a: "+tt.now+"}")) {
			got = append(got, c.String())
			if c.Narrows {
				got = append(got, "(narrows)")
			}
		}
		testutil.Same(t, tt.was+" to "+tt.now, tt.want, strings.Join(got, " "))
	}
}

// keywordValues holds some values for each keyword that the validator reads, and for one that it does not.
var keywordValues = map[string][]string{
	"type":                       {"string", "integer", "number", "array", "object", "boolean"},
	"format":                     {"int32", "int64", "date", "byte"},
	"nullable":                   {"true"},
	"enum":                       {"[1]", "[1, 2, a]", "[a, ab]"},
	"minimum":                    {"0", "2"},
	"maximum":                    {"2", "4"},
	"exclusiveMinimum":           {"true"},
	"exclusiveMaximum":           {"true"},
	"multipleOf":                 {"2", "4"},
	"minLength":                  {"0", "1", "2"},
	"maxLength":                  {"1", "2"},
	"pattern":                    {"a", "b"},
	"minItems":                   {"0", "1"},
	"maxItems":                   {"1", "2"},
	"uniqueItems":                {"true"},
	"items":                      {"{type: integer}", "{type: number}", "{type: integer, maximum: 1}"},
	"minProperties":              {"1", "2"},
	"maxProperties":              {"1", "2"},
	"required":                   {"[a]", "[a, b]"},
	"additionalProperties":       {"true", "false", "{type: integer}", "{type: integer, minimum: 2}"},
	"not":                        {"{enum: [2]}", "{enum: [4]}"},
	"allOf":                      {"[{minimum: 2}]", "[{minimum: 1}]"},
	"anyOf":                      {"[{type: integer}, {type: string}]", "[{maximum: 1}]"},
	"oneOf":                      {"[{minimum: 1}, {minimum: 3}]"},
	"x-kubernetes-int-or-string": {"true"},
	"default":                    {"1", "a"},
}

var values = []any{
	nil, true, int64(0), int64(1), int64(2), int64(4), int64(1) << 40, 1.5, "", "a", "ab", "2020-01-01",
	[]any{}, []any{int64(1)}, []any{int64(2), int64(2)}, []any{1.5},
	map[string]any{}, map[string]any{"a": int64(1)}, map[string]any{"a": int64(2), "b": "x"},
}

func fits(t *testing.T, s apiextv1.JSONSchemaProps) (out []bool) {
	var internal apiextensions.JSONSchemaProps
	testutil.Check(t, apiextv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&s, &internal, nil))
	validator, _, err := validation.NewSchemaValidator(&internal)
	testutil.Check(t, err)
	for _, value := range values {
		out = append(out, len(validation.ValidateCustomResource(nil, map[string]any{"a": value}, validator)) == 0)
	}
	return out
}

func TestAHarmlessChangeKeepsEveryObjectValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keywords := slices.Sorted(maps.Keys(keywordValues))
	mutate := func(node map[string]string, times int) map[string]string {
		node = maps.Clone(node)
		for range times {
			keyword := keywords[random.IntN(len(keywords))]
			if held := slices.Sorted(maps.Keys(node)); len(held) > 0 && random.IntN(2) == 0 {
				keyword = held[random.IntN(len(held))]
			}
			node[keyword] = keywordValues[keyword][random.IntN(len(keywordValues[keyword]))]
			if random.IntN(4) == 0 {
				delete(node, keyword)
			}
		}
		return node
	}
	schemaOf := func(node map[string]string) apiextv1.JSONSchemaProps {
		var pairs []string
		for keyword, value := range node {
			pairs = append(pairs, keyword+": "+value)
		}
		return parse(t, fmt.Sprintf("{type: object, properties: {a: {%s}}}", strings.Join(pairs, ", ")))
	}
	harmless := 0
	for range 6000 {
		node := mutate(map[string]string{"type": keywordValues["type"][random.IntN(5)]}, random.IntN(5))
		was := schemaOf(node)
		now := schemaOf(mutate(node, 1+random.IntN(2)))
		if found := changes(was, now); len(found) == 0 || schema.Narrows(found) {
			continue
		}
		harmless++
		after := fits(t, now)
		for i, fitted := range fits(t, was) {
			// With a format, the validator lets a list pass for a string. No client could read such an object.
			_, isList := values[i].([]any)
			isQuirk := isList && node["format"] != "" && node["type"] != "array"
			if fitted && !after[i] && !isQuirk {
				both, _ := json.Marshal([]apiextv1.JSONSchemaProps{was.Properties["a"], now.Properties["a"]})
				t.Errorf("%#v no longer fits after a change that counts as harmless: %s", values[i], both)
			}
		}
	}
	if harmless < 500 {
		t.Errorf("only %d changes count as harmless", harmless)
	}
}
