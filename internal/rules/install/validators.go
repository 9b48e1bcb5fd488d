package install

import (
	"bytes"
	stderrors "errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/api/pkg/validation/errors"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// validator holds what operator-framework's default validators say of a bundle.
type validator struct {
	*history.Bundle
	found []finding.Problem
	// accounts holds the shipped ones that a deployment uses.
	accounts []*manifest.Manifest
	// undecoded names the files that do not decode.
	undecoded sets.Set[string]
}

var validated = rule.Fact(func(b *history.Bundle) *validator {
	v := &validator{Bundle: b, undecoded: sets.New[string]()}
	v.validate()
	return v
})

// ShippedAccounts returns those that the validators reject, because a deployment uses them.
func ShippedAccounts(b *history.Bundle) []*manifest.Manifest { return validated(b).accounts }

func (v *validator) addf(pos finding.Pos, fix, format string, args ...any) {
	v.found = append(v.found, finding.Checks[bundleValidation].At(pos, fix, format, args...))
}

// validate runs operator-framework's default validators. Their loader takes only a folder and forgets
// which file an object came from, so the files are decoded here, by the same rules.
func (v *validator) validate() {
	b := &manifests.Bundle{Name: v.CSV.Name, Package: v.Release.Package}
	byFile := map[string]*manifest.Manifest{}
	for _, m := range v.Current.All {
		byFile[m.File] = m
	}
	for _, rel := range slices.Sorted(maps.Keys(v.Tree.Files)) {
		if path.Dir(rel) != tree.Manifests {
			continue
		}
		if m := byFile[rel]; m != nil && !v.validateHead(m) {
			continue
		}
		data := v.Tree.Files[rel].Data
		if err := v.decode(b, data, byFile[rel]); err != nil {
			v.undecoded.Insert(rel)
			v.addf(finding.Pos{File: v.Tree.Path(rel), Line: 1},
				"make it one Kubernetes object whose fields have the right types, or move it out of manifests/",
				"the file does not decode: %.300s", err)
		}
	}
	if b.CSV != nil {
		v.report(v.Current.CSV, validation.DefaultBundleValidators.Validate(b.CSV, b))
	}
}

// validateHead mirrors what operator-sdk asks of any manifest. It reports whether the validators would see the object.
func (v *validator) validateHead(m *manifest.Manifest) bool {
	if line := m.Doc.EmptyFirst(); line > 0 {
		if !isRefused(v.Bundle, m) {
			v.addf(finding.Pos{File: m.Pos().File, Line: line}, manifest.RemoveEmptyFirst,
				`what is above this "---" counts as an empty document, so opm never sees %s`, m.ID)
		}
		return false
	}
	hasOwnValidator := m == v.Current.CSV || m.ID.Kind == "CustomResourceDefinition"
	if hasOwnValidator || manifest.IsStandIn(m.File) || !manifest.Kinds[m.ID.Kind].Shippable {
		return true
	}
	if m.Text("metadata", "namespace") != "" {
		v.addf(m.Pos("metadata", "namespace"), "remove it: OLM sets the namespace",
			`"operator-sdk bundle validate" rejects the namespace of %s`, m.ID)
	}
	var meta metav1.ObjectMeta
	if yamledit.Decode(yamledit.Get(m.Doc.Root, "metadata"), &meta) != nil {
		return true
	}
	errs := slices.Concat(
		apivalidation.ValidateOwnerReferences(meta.OwnerReferences, nil),
		apivalidation.ValidateFinalizers(meta.Finalizers, nil))
	if len(errs) > 0 {
		v.addf(m.Pos("metadata"), "correct them, or remove them",
			"the owners or finalizers of %s are not valid: %s", m.ID, errs[0].Detail)
	}
	return true
}

// decode adds a file to b, and validates it if it is a CRD.
func (v *validator) decode(b *manifests.Bundle, data []byte, m *manifest.Manifest) error {
	switch {
	case m == v.Current.CSV:
		csv, err := v.TypedCSV()
		b.CSV = csv
		return err
	case m != nil && m.ID.Kind == "CustomResourceDefinition":
		decoded, err := v.CRDs.Decode(m, data)
		if err == nil {
			v.addCRD(b, m, decoded)
		}
		return err
	}
	u := &unstructured.Unstructured{}
	switch err := decodeInto(data, u); {
	case err != nil:
		return stderrors.New(secret.Words(err, data))
	case m == nil && u.Object == nil:
		return stderrors.New("it holds no object")
	case m == nil:
		return fmt.Errorf("OLM would install a %s from it, but it is not plain YAML or JSON throughout", u.GetKind())
	case m.ID.Kind == rbacv1.ServiceAccountKind: // the validators look at no others
		b.Objects = append(b.Objects, u)
	}
	typed, ok := typedByOLM[m.ID.Kind]
	if !ok {
		return nil
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, typed())
	if err != nil && !isRefused(v.Bundle, m) {
		return stderrors.New(secret.Words(err, data))
	}
	return nil
}

// typedByOLM holds the kinds that OLM v0 decodes into Kubernetes' types.
var typedByOLM = map[string]func() runtime.Object{
	"ConfigMap":          func() runtime.Object { return &corev1.ConfigMap{} },
	"Secret":             func() runtime.Object { return &corev1.Secret{} },
	"Service":            func() runtime.Object { return &corev1.Service{} },
	"ServiceAccount":     func() runtime.Object { return &corev1.ServiceAccount{} },
	"Role":               func() runtime.Object { return &rbacv1.Role{} },
	"RoleBinding":        func() runtime.Object { return &rbacv1.RoleBinding{} },
	"ClusterRole":        func() runtime.Object { return &rbacv1.ClusterRole{} },
	"ClusterRoleBinding": func() runtime.Object { return &rbacv1.ClusterRoleBinding{} },
}

func decodeInto[T any](data []byte, v *T) error {
	return yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)).Decode(v)
}

func (v *validator) addCRD(b *manifests.Bundle, m *manifest.Manifest, decoded crd.Decoded) {
	if decoded.V1 == nil {
		b.V1beta1CRDs = append(b.V1beta1CRDs, decoded.V1beta1)
		results := validation.DefaultBundleValidators.Validate(decoded.V1beta1)
		for i, result := range results {
			// The validators hold it to rules that came with v1. api-removed names the real cause.
			results[i].Errors = slices.DeleteFunc(result.Errors, func(e errors.Error) bool {
				return e.Field == "spec.preserveUnknownFields" || strings.Contains(e.Field, apiextv1.KubeAPIApprovedAnnotation)
			})
		}
		v.report(m, results)
		return
	}
	b.V1CRDs = append(b.V1CRDs, decoded.V1)
	v.report(m, validation.DefaultBundleValidators.Validate(decoded.V1))
}

// report leaves out the validators' warnings, which are about style.
func (v *validator) report(m *manifest.Manifest, results []errors.ManifestResult) {
	for _, result := range results {
		for _, e := range result.Errors {
			name, _ := e.BadValue.(string)
			account := v.Current.Find(manifest.ID{Kind: "ServiceAccount", Name: name})
			if account != nil && strings.HasPrefix(e.Detail, "invalid service account") {
				v.accounts = append(v.accounts, account)
			} else {
				v.addf(v.fieldPos(m, e), "correct the named field; opm and operator-sdk apply the same rule", "%s", describe(e))
			}
		}
	}
}

var fieldStep = regexp.MustCompile(`[^.\[\]]+`)

func (v *validator) fieldPos(m *manifest.Manifest, e errors.Error) finding.Pos {
	field := e.Field
	if _, named, ok := strings.Cut(e.Detail, "csv."); ok && field == "" {
		field, _, _ = strings.Cut(named, " ")
	}
	if value, _ := e.BadValue.(string); field == "" && strings.HasPrefix(value, "spec.") {
		field = value
	}
	return wholeDoc(v.Bundle, m).PosOf(fieldStep.FindAllString(field, -1)...)
}

// describe adds the bad value only where it is text; others print as addresses.
func describe(e errors.Error) string {
	text := e.Detail
	if e.Field != "" && !strings.Contains(text, e.Field) {
		text = e.Field + ": " + text
	}
	switch e.BadValue.(type) {
	case string, error, fmt.Stringer:
		if value := fmt.Sprint(e.BadValue); !strings.Contains(text, value) && !secret.IsIn(value) {
			first, _, _ := strings.Cut(value, "\n")
			text += ": " + first
		}
	}
	return text
}
