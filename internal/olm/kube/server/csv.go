package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/operator-framework/api/crds"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// csvSchema is that of OLM's own CRD.
type csvSchema struct {
	structural *structuralschema.Structural
	validator  schemavalidation.SchemaValidator
}

var loadCSVSchema = sync.OnceValue(func() csvSchema {
	data := crds.MustAsset("operators.coreos.com_clusterserviceversions.yaml")
	outline, err := crd.OutlineOf(data)
	if err != nil {
		panic(err) // the file is part of the program, and every test uses it
	}
	var props apiextensions.JSONSchemaProps
	err = apiextv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(outline.Versions[0].Schema.Whole(), &props,
		nil)
	structural, structuralErr := structuralschema.NewStructural(&props)
	validator, _, validatorErr := schemavalidation.NewSchemaValidator(&props)
	if err := errors.Join(err, structuralErr, validatorErr); err != nil {
		panic(err)
	}
	return csvSchema{structural, validator}
})

// Prepare does in the background what the first call of CSV would wait for.
func Prepare() { go loadCSVSchema() }

// CSV returns why the API server refuses a CSV that OLM v0 has decoded into its type, and encoded again.
func CSV(csv *v1alpha1.ClusterServiceVersion) (errs k8sfield.ErrorList) {
	var object map[string]any
	data, _ := json.Marshal(csv) // it was decoded from JSON
	_ = utiljson.Unmarshal(data, &object)
	delete(object, "status")

	s := loadCSVSchema()
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structural)
	defaulting.Default(object, s.structural)
	errs = schemavalidation.ValidateCustomResource(nil, object, s.validator)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structural, object)...)
	if release, _, _ := unstructured.NestedString(object, "spec",
		"release"); release != "" { // the only field with CEL rules
		field := s.structural.Properties["spec"].Properties["release"]
		broken, _ := cel.NewValidator(&field, false, celconfig.PerCallLimit).Validate(context.Background(),
			k8sfield.NewPath("spec", "release"), &field, release, nil, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
	}
	if csv.ResourceVersion != "" {
		errs = append(errs, k8sfield.Forbidden(k8sfield.NewPath("metadata", "resourceVersion"), "a new object has none"))
	}
	slices.SortFunc(errs, func(a, b *k8sfield.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}
