package check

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
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/api/pkg/validation/errors"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const (
	// fieldFix is for the validators' own messages, which name a field and its rule.
	fieldFix = "correct the named field; opm and operator-sdk apply the same rule"
)

// validate runs operator-framework's default validators. Their loader takes only a folder and forgets
// which file an object came from, so the files are decoded here, by the same rules.
func (c *checker) validate() {
	if c.Settings.Target().Traits().LimitsSize && tree.Oversize(c.Tree.Files) {
		c.found.Addf(finding.BundleSize, c.NamePos(), "shrink the bundle, such as by dropping the descriptions from its CRDs",
			"the bundle is over OLM's limit of 1 MiB after compression, so it cannot be unpacked")
	}
	for _, rel := range c.Tree.Skipped {
		if path.Dir(rel) == tree.Manifests {
			c.found.Addf(finding.BundleValidation, finding.Pos{File: c.Tree.Path(rel)}, "move it out of manifests/",
				"manifests/ may hold no folder and no hidden file")
		}
	}
	b := &manifests.Bundle{Name: c.CSV.Name, Package: c.Release.Package}
	byFile := map[string]*manifest.Manifest{}
	for _, m := range c.Current.All {
		byFile[m.File] = m
	}
	for _, rel := range slices.Sorted(maps.Keys(c.Tree.Files)) {
		if path.Dir(rel) != tree.Manifests {
			continue
		}
		if m := byFile[rel]; m != nil && !c.validateHead(m) {
			continue
		}
		data := c.Tree.Files[rel].Data
		if err := c.decode(b, data, byFile[rel]); err != nil {
			c.found.Addf(finding.BundleValidation, finding.Pos{File: c.Tree.Path(rel), Line: 1},
				"make it one Kubernetes object whose fields have the right types, or move it out of manifests/",
				"the file does not decode: %.300s", err)
		}
	}
	if b.CSV != nil {
		c.report(c.Current.CSV, validation.DefaultBundleValidators.Validate(b.CSV, b))
	}
}

// validateHead mirrors what operator-sdk asks of any manifest. It reports whether the validators would see the object.
func (c *checker) validateHead(m *manifest.Manifest) bool {
	if line := m.Doc.EmptyFirst(); line > 0 {
		if !c.hasFinding(m, kube.NotInstallable) {
			c.found.Addf(finding.BundleValidation, finding.Pos{File: m.Pos().File, Line: line}, manifest.RemoveEmptyFirst,
				`what is above this "---" counts as an empty document, so opm never sees %s`, m.ID)
		}
		return false
	}
	hasOwnValidator := m == c.Current.CSV || m.ID.Kind == "CustomResourceDefinition"
	if hasOwnValidator || manifest.IsStandIn(m.File) || !manifest.Kinds[m.ID.Kind].Shippable {
		return true
	}
	if m.Text("metadata", "namespace") != "" {
		c.found.Addf(finding.BundleValidation, m.Pos("metadata", "namespace"), "remove it: OLM sets the namespace",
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
		c.found.Addf(finding.BundleValidation, m.Pos("metadata"), "correct them, or remove them",
			"the owners or finalizers of %s are not valid: %s", m.ID, errs[0].Detail)
	}
	return true
}

// decode adds a file to b, and validates it if it is a CRD.
func (c *checker) decode(b *manifests.Bundle, data []byte, m *manifest.Manifest) error {
	switch {
	case m == c.Current.CSV:
		csv := &v1alpha1.ClusterServiceVersion{}
		err := decodeInto(data, csv)
		if err == nil {
			b.CSV = csv
		}
		return err
	case m != nil && m.ID.Kind == "CustomResourceDefinition":
		decoded, err := c.crds.Decode(m, data)
		if err == nil {
			c.addCRD(b, m, decoded)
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
	if err != nil && !c.hasFinding(m, manifest.LabelNotText, kube.NotInstallable) {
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

func (c *checker) hasFinding(m *manifest.Manifest, checks ...*finding.Check) bool {
	return slices.ContainsFunc(c.found, func(p finding.Problem) bool {
		return p.Pos.File == m.Pos().File && slices.Contains(checks, p.Check)
	})
}

func decodeInto[T any](data []byte, v *T) error {
	return yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)).Decode(v)
}

func (c *checker) addCRD(b *manifests.Bundle, m *manifest.Manifest, decoded crd.Decoded) {
	if decoded.V1 == nil {
		b.V1beta1CRDs = append(b.V1beta1CRDs, decoded.V1beta1)
		results := validation.DefaultBundleValidators.Validate(decoded.V1beta1)
		for i, result := range results {
			// The validators hold it to rules that came with v1. checkRemovedAPIs names the real cause.
			results[i].Errors = slices.DeleteFunc(result.Errors, func(e errors.Error) bool {
				return e.Field == "spec.preserveUnknownFields" || strings.Contains(e.Field, apiextv1.KubeAPIApprovedAnnotation)
			})
		}
		c.report(m, results)
		return
	}
	c.checkConversion(m, decoded.V1)
	c.checkOwned(decoded.V1)
	b.V1CRDs = append(b.V1CRDs, decoded.V1)
	c.report(m, validation.DefaultBundleValidators.Validate(decoded.V1))
}

// report leaves out the validators' warnings, which are about style.
func (c *checker) report(m *manifest.Manifest, results []errors.ManifestResult) {
	for _, result := range results {
		for _, e := range result.Errors {
			name, _ := e.BadValue.(string)
			account := c.Current.Find(manifest.ID{Kind: "ServiceAccount", Name: name})
			switch {
			case account == nil || !strings.HasPrefix(e.Detail, "invalid service account"):
				c.found.Addf(finding.BundleValidation, c.fieldPos(m, e), fieldFix, "%s", describe(e))
			case len(c.Moved) > 0:
				note := finding.ShippedAccount.At(account.Pos("metadata", "name"), "run that validation before expand",
					`"operator-sdk bundle validate" rejects the account %s, which a deployment uses; OLM v1 needs it shipped`, name)
				c.found.Add(note.AsNote())
			case c.Lock.Settings().ServiceAccounts:
				c.found.Addf(finding.ShippedAccount, account.Pos("metadata", "name"),
					"expand without --service-accounts if the bundle must pass that validation",
					`"operator-sdk bundle validate" rejects the account %s, which a deployment uses; OLM installs it all the same`,
					name)
			default:
				c.found.Addf(finding.BundleValidation, account.Pos("metadata", "name"),
					"delete this file, since OLM creates the account; or disable the check if you need its settings",
					"the bundle ships the account %s, which a deployment uses", name)
			}
		}
	}
}

var fieldStep = regexp.MustCompile(`[^.\[\]]+`)

// fieldPos parses a CRD whole, since m shows only its metadata.
func (c *checker) fieldPos(m *manifest.Manifest, e errors.Error) finding.Pos {
	doc := m.Doc
	if m != c.Current.CSV {
		if whole, err := yamledit.Parse(c.Tree.Path(m.File), c.Tree.Files[m.File].Data); err == nil {
			doc = whole
		}
	}
	field := e.Field
	if _, named, ok := strings.Cut(e.Detail, "csv."); ok && field == "" {
		field, _, _ = strings.Cut(named, " ")
	}
	if value, _ := e.BadValue.(string); field == "" && strings.HasPrefix(value, "spec.") {
		field = value
	}
	return doc.PosOf(fieldStep.FindAllString(field, -1)...)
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
