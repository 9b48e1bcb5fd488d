package config

import (
	"bytes"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../olmlabel.schema.json")
	testutil.Check(t, err)
	return schema
}

func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	var compare func(path string, s *jsonschema.Schema, typ reflect.Type)
	compare = func(path string, s *jsonschema.Schema, typ reflect.Type) {
		properties := map[string]*jsonschema.Schema{}
		for ; s.Ref != nil; s = s.Ref {
			maps.Copy(properties, s.Properties)
		}
		maps.Copy(properties, s.Properties)
		switch typ.Kind() {
		case reflect.Slice:
			compare(path+"[]", s.Items.(*jsonschema.Schema), typ.Elem())
		case reflect.Map:
			compare(path+".*", s.AdditionalProperties.(*jsonschema.Schema), typ.Elem())
		case reflect.Struct:
			fields := strict.Fields(typ)
			if diff := cmp.Diff(slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(properties))); diff != "" {
				t.Fatalf("%s (-parser +schema):\n%s", path, diff)
			}
			for name, f := range fields {
				compare(path+"."+name, properties[name], f.Type)
			}
		}
	}
	compare("", compileSchema(t), reflect.TypeFor[File]())
}

func TestTheSchemaKnowsEveryCheck(t *testing.T) {
	var listed []string
	for _, name := range compileSchema(
		t).Properties["check"].Ref.Properties["disable"].Items.(*jsonschema.Schema).Ref.Enum.Values {
		listed = append(listed, name.(string))
	}
	testutil.Same(t, "checkName", strings.Fields(checkNames), listed)
}

func TestTheSchemaAndTheParserAgree(t *testing.T) {
	valid := map[string]bool{
		"formatVersion: 1\nlabels: {a: 1.10, b: true}": true,
		"formatVersion: 2":                                              false,
		"labels: {a: b}":                                                false,
		"formatVersion: 1\nlabel: {a: b}":                               false,
		"formatVersion: 1\nnamespace: Not_One":                          false,
		"formatVersion: 1\npods: 'true'":                                false,
		"formatVersion: 1\npackages: {a: {check: {}}}":                  false,
		"formatVersion: 1\ndeployments: [{name: a, podlabels: {a: b}}]": false,
		"formatVersion: 1\nlabels: {a: null}":                           false,
		"formatVersion: 1\ncheck: {disable: [drfit]}":                   false,
		"formatVersion: 1\ncheck: {require: [a b]}":                     false,
		"formatVersion: 1\nnamespace: a\nanyNamespace: true":            false,
		"formatVersion: 1\neditOnly: true\nserviceAccounts: true":       false,
		"formatVersion: 1\nobjects: [{kind: svc}]":                      false,
		"formatVersion: 1\napis: [{labels: {a: b}}]":                    false,
		"formatVersion: 1\nspreadKeys: []":                              false,
		"formatVersion: 1\noverwrite: [a/*]":                            false,
		"formatVersion: 1\nprofiles: {a: {check: {portable: true}}}":    true,
		"formatVersion: 1\nprofiles: {a: {packages: {}}}":               false,
	}
	docs, err := os.ReadFile("../../docs/reference/config.md")
	testutil.Check(t, err)
	valid[string(regexp.MustCompile("(?s)\nformatVersion: 1\n[^`]*").Find(docs))] = true

	schema := compileSchema(t)
	for text, want := range valid {
		asJSON, err := yaml.YAMLToJSON([]byte(text))
		testutil.Check(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		testutil.Check(t, err)
		_, parseErr := Parse("f", []byte(text))
		if schemaErr := schema.Validate(value); (schemaErr == nil) != want || (parseErr == nil) != want {
			t.Errorf("%q: want valid=%v; schema: %v; parser: %v", text, want, schemaErr, parseErr)
		}
	}
}
