package check

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest"
	olmv0 "github.com/olmlabel/olmlabel/internal/olm/v0"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const notInstallable = "not-installable"

// checkObjects finds what OLM, the API server or the validators would refuse in each manifest's kind and metadata.
func (c *checker) checkObjects() {
	keys := map[string]string{}
	for _, m := range c.Current.All {
		switch {
		case !manifest.Kinds[m.ID.Kind].Shippable:
			c.found.Addf(notInstallable, m.Pos("kind"), "take it out of the bundle, and let the operator create it", "a bundle may not hold the kind %s, as %s is", m.ID.Kind, m.ID)
			continue
		case m.ID.Kind == "PodMonitor" && !c.settings.IsV1():
			c.found.Addf(notInstallable, m.Pos("kind"), "ship a ServiceMonitor in its place", "%s: %s", m.ID, olmv0.KindRefused)
		}
		if line := m.Doc.EmptyFirst(); line > 0 {
			c.found.Addf(notInstallable, diag.Pos{File: m.Pos().File, Line: line}, `remove this "---", or all that is above it`,
				`what is above this "---" counts as an empty document, so OLM v0 and opm never see %s`, m.ID)
		}
		if !manifest.IsStandIn(m.File) { // what is wrong in one is wrong in its cause too
			c.checkName(m.Pos("metadata", "name"), m.ID.Kind, m.ID.Name, m.HasGenerateName)
			c.checkMetadata(m, "metadata")
		}
	}
	// OLM v0 unpacks both folders into one ConfigMap, by file name.
	for _, rel := range slices.Sorted(maps.Keys(c.Tree.Files)) {
		key := unsafeInKey.ReplaceAllString(path.Base(rel), "_")
		if other, taken := keys[key]; taken {
			c.found.Addf(notInstallable, diag.Pos{File: c.Tree.Path(rel)}, "rename one of them", "OLM v0 unpacks this file and %s under one name, and loses one", other)
		}
		keys[key] = rel
	}
}

var unsafeInKey = regexp.MustCompile(`[^-\w.]`)

// nameRules holds the kinds whose names are not DNS subdomains.
var nameRules = map[string]func(string) []string{
	"Service": validation.IsDNS1035Label, "Role": content.IsPathSegmentName, "RoleBinding": content.IsPathSegmentName,
	"ClusterRole": content.IsPathSegmentName, "ClusterRoleBinding": content.IsPathSegmentName, "PodDisruptionBudget": content.IsPathSegmentName,
}

func (c *checker) checkName(pos diag.Pos, kind, name string, isPrefix bool) {
	rule, special := nameRules[kind]
	if !special {
		rule = validation.IsDNS1123Subdomain
	}
	// The validators have a word of their own for these two kinds.
	if problems := rule(name); len(problems) > 0 && !isPrefix && kind != v1alpha1.ClusterServiceVersionKind && kind != "CustomResourceDefinition" {
		c.found.Addf(notInstallable, pos, "rename it: "+problems[0], "Kubernetes refuses the name %q for a %s", name, kind)
	}
}

// checkMetadata looks at the metadata of an object or a pod template.
func (c *checker) checkMetadata(m *manifest.Manifest, at ...string) {
	c.checkLabels(m, append(slices.Clip(at), "labels"))
	annotations := append(slices.Clip(at), "annotations")
	if errs := apivalidation.ValidateAnnotations(m.Strings(annotations), nil); len(errs) > 0 {
		c.found.Addf(notInstallable, m.Pos(annotations...), "correct them: "+firstOf(errs).Detail, "Kubernetes refuses the annotations of %s", m.ID)
	}
	if len(at) > 1 || m == c.Current.CSV || m.ID.Kind == "CustomResourceDefinition" {
		return
	}
	for _, e := range yamledit.Entries(yamledit.Get(m.Doc.Root, annotations...)) {
		if !yamledit.IsText(e.Value) && !yamledit.IsNull(e.Value) {
			c.found.Addf(notInstallable, m.Doc.Pos(e.Key), "put it in quotes", "annotation %s is not a string, which OLM cannot install", e.Key.Value)
		}
	}
	if m.Text("metadata", "namespace") != "" {
		c.found.Addf(validationCheck, m.Pos("metadata", "namespace"), "remove it: OLM sets the namespace", `"operator-sdk bundle validate" rejects the namespace of %s`, m.ID)
	}
	var meta metav1.ObjectMeta
	if yamledit.Decode(yamledit.Get(m.Doc.Root, "metadata"), &meta) == nil {
		if errs := append(apivalidation.ValidateOwnerReferences(meta.OwnerReferences, nil), apivalidation.ValidateFinalizers(meta.Finalizers, nil)...); len(errs) > 0 {
			c.found.Addf(validationCheck, m.Pos("metadata"), validationFix, "the owners or finalizers of %s are not valid: %s", m.ID, errs[0].Detail)
		}
	}
}

// firstOf picks one error, whatever order a map gave them.
func firstOf(errs k8sfield.ErrorList) *k8sfield.Error {
	return slices.MinFunc(errs, func(a, b *k8sfield.Error) int { return cmp.Compare(a.Error(), b.Error()) })
}

func (c *checker) checkLabels(m *manifest.Manifest, at []string) {
	for _, e := range yamledit.Entries(yamledit.Get(m.Doc.Root, at...)) {
		key, value := e.Key.Value, ""
		if !yamledit.IsNull(e.Value) {
			value = yamledit.Text(e.Value)
		}
		if problem := label.CheckSyntax(m.Doc.Pos(e.Key), key, value); problem != nil {
			c.found.Addf(notInstallable, problem.Pos, problem.Fix, "Kubernetes refuses the %s", problem.What)
		}
	}
}
