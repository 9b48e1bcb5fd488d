// Package kube finds what Kubernetes would refuse in a bundle, whichever OLM installs it. Kubernetes' validation of
// built-in kinds is in k8s.io/kubernetes, which no program can import, so only its helpers are called.
package kube

import (
	"cmp"
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Refusals collects the problems of one bundle.
type Refusals struct {
	olm.Install
	Found finding.Problems
}

// Check returns the refusals that hold on every OLM. A target adds its own.
func Check(in olm.Install) *Refusals {
	r := &Refusals{Install: in}
	for _, m := range in.Original.All {
		r.checkManifest(m)
	}
	r.checkStrategy()
	return r
}

// Add adds a problem that stops an install.
func (r *Refusals) Add(pos finding.Pos, fix, format string, args ...any) {
	r.Found.Addf(NotInstallable, pos, fix, format, args...)
}

// LaterDocuments warns of each file with more than one document.
func (r *Refusals) LaterDocuments(why string) {
	for _, m := range r.Current.All {
		if line := m.Doc.NextLine; line > 0 {
			pos := finding.Pos{File: m.Pos().File, Line: line}
			r.Found.Addf(SecondDocument, pos, "move it to a file of its own", "not labelled: %s", why)
		}
	}
}

func (r *Refusals) checkManifest(m *manifest.Manifest) {
	if !manifest.Kinds[m.ID.Kind].Shippable {
		r.Add(m.Pos("kind"), manifest.TakeItOut, "a bundle may not hold the kind %s, as %s is", m.ID.Kind, m.ID)
		return
	}
	// The bundle validators have words of their own for these.
	validated := m == r.Original.CSV || m.ID.Kind == "CustomResourceDefinition"
	if !validated && !m.HasGenerateName {
		r.checkName(m.Pos("metadata", "name"), m.ID.Kind, m.ID.Name)
	}
	r.checkMetadata(m, "metadata")
	if !validated {
		r.checkAnnotationsAreText(m)
	}
	if m.ID.Kind == "Role" || m.ID.Kind == "ClusterRole" {
		r.CheckRules(m.Pos("rules"), m.ID.String(), m.RBAC.Rules, m.ID.Kind == "Role")
	}
}

func (r *Refusals) checkStrategy() {
	file := r.Original.CSV
	if r.CSV.Version == "" {
		r.Add(file.Pos("spec"), "set spec.version", "the CSV has no version, so no catalog can hold it")
	}
	accounts := map[string]bool{"": true, "default": true}
	for _, entries := range olm.Accounts(r.CSV) {
		accounts[entries[0].ServiceAccount] = true
		r.checkName(r.EntryPos(entries[0]), rbacv1.ServiceAccountKind, entries[0].ServiceAccount)
	}
	for i, d := range r.CSV.Deployments {
		pos := finding.Pos{File: r.CSV.File, Line: d.Line}
		r.checkName(pos, "Deployment", d.Name)
		r.checkLabels(file, field.Labels.Path(field.Deployment, i))
		r.checkMetadata(file, slices.Concat(field.Deployments, []string{strconv.Itoa(i), "spec", "template", "metadata"})...)

		shipped := r.Original.Find(manifest.ID{Kind: rbacv1.ServiceAccountKind, Name: d.ServiceAccount})
		if !accounts[d.ServiceAccount] && shipped == nil {
			r.Found.Addf(DanglingReference, pos, "give the account an entry in permissions, or correct its name",
				"Deployment %s runs as the account %s, which nothing in the bundle creates. It gets no pods until someone does",
				d.Name, d.ServiceAccount)
		}
	}
}

// EntryPos returns where the CSV has an entry.
func (r *Refusals) EntryPos(e olm.Entry) finding.Pos {
	return r.InstallPos(string(e.List), strconv.Itoa(e.Position))
}

// CheckRules follows pkg/apis/rbac/validation.
func (r *Refusals) CheckRules(pos finding.Pos, whose string, rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		if fix := faultOfRule(rule, namespaced); fix != "" {
			r.Add(pos, fix, "Kubernetes refuses rule %d of %s", i+1, whose)
		}
	}
}

func faultOfRule(rule rbacv1.PolicyRule, namespaced bool) (fix string) {
	forURLs := len(rule.NonResourceURLs) > 0
	switch {
	case len(rule.Verbs) == 0:
		return "give it verbs"
	case forURLs && namespaced:
		return "move it to clusterPermissions or a ClusterRole: a Role cannot have nonResourceURLs"
	case forURLs && len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0:
		return "give nonResourceURLs a rule of their own"
	case !forURLs && (len(rule.APIGroups) == 0 || len(rule.Resources) == 0):
		return `give it both apiGroups and resources; the core group is ""`
	}
	return ""
}

func nameRule(kind string) func(string) []string {
	switch kind {
	case "Service":
		return validation.IsDNS1035Label
	case "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "PodDisruptionBudget":
		return content.IsPathSegmentName
	}
	return validation.IsDNS1123Subdomain
}

func (r *Refusals) checkName(pos finding.Pos, kind, name string) {
	if problems := nameRule(kind)(name); len(problems) > 0 {
		r.Add(pos, "rename it: "+problems[0], "Kubernetes refuses the name %q for a %s", name, kind)
	}
}

// checkMetadata looks at that of an object or a pod template.
func (r *Refusals) checkMetadata(m *manifest.Manifest, at ...string) {
	r.checkLabels(m, append(slices.Clip(at), "labels"))
	annotations := append(slices.Clip(at), "annotations")
	if errs := apivalidation.ValidateAnnotations(m.Strings(annotations), nil); len(errs) > 0 {
		r.Add(m.Pos(annotations...), "correct them: "+firstOf(errs).Detail, "Kubernetes refuses the annotations of %s", m.ID)
	}
}

func (r *Refusals) checkAnnotationsAreText(m *manifest.Manifest) {
	for _, e := range yamledit.Entries(yamledit.Get(m.Doc.Root, "metadata", "annotations")) {
		if !yamledit.IsText(e.Value) && !yamledit.IsNull(e.Value) {
			r.Add(m.Doc.Pos(e.Key), "put it in quotes", "annotation %s is not a string, which OLM cannot install", e.Key.Value)
		}
	}
}

// firstOf picks one error, whatever order a map gave them.
func firstOf(errs k8sfield.ErrorList) *k8sfield.Error {
	return slices.MinFunc(errs, func(a, b *k8sfield.Error) int { return cmp.Compare(a.Error(), b.Error()) })
}

func (r *Refusals) checkLabels(m *manifest.Manifest, at []string) {
	for _, e := range yamledit.Entries(yamledit.Get(m.Doc.Root, at...)) {
		value := ""
		if !yamledit.IsNull(e.Value) {
			value = yamledit.Text(e.Value)
		}
		if problem := label.CheckSyntax(m.Doc.Pos(e.Key), e.Key.Value, value); problem != nil {
			r.Add(problem.Pos, problem.Fix, "Kubernetes refuses the %s", problem.What)
		}
	}
}
