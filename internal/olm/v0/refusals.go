package v0

import (
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Refusals implements olm.Target.
func (Target) Refusals(in olm.Install) []finding.Problem {
	r := kube.Check(in)
	r.LaterDocuments("OLM installs only the first document of a file")
	checkManifests(r)
	checkFileNames(r)

	file := in.Original.CSV
	if name := file.Text("spec", "install", "strategy"); name != v1alpha1.InstallStrategyNameDeployment {
		r.Add(file.Pos("spec", "install", "strategy"), "set it to deployment", "OLM knows no install strategy %q", name)
	}
	for _, e := range olm.Entries(in.CSV, olm.Lists...) {
		r.CheckRules(r.EntryPos(e), e.Field, e.Rules, e.List == olm.Permissions)
	}
	checkInstallModes(r)
	checkWebhooks(r)
	return r.Found
}

func checkManifests(r *kube.Refusals) {
	for _, m := range r.Current.All {
		if m.ID.Kind == "PodMonitor" {
			r.Add(m.Pos("kind"), "ship a ServiceMonitor in its place", "%s: %s", m.ID, kindRefused)
		}
		if line := m.Doc.EmptyFirst(); line > 0 {
			r.Add(finding.Pos{File: m.Pos().File, Line: line}, manifest.RemoveEmptyFirst,
				`what is above this "---" counts as an empty document, so OLM v0 and opm never see %s`, m.ID)
		}
	}
}

var unsafeInKey = regexp.MustCompile(`[^-\w.]`)

// checkFileNames looks for a clash in the one ConfigMap that OLM unpacks both folders into.
func checkFileNames(r *kube.Refusals) {
	keys := map[string]string{}
	for _, rel := range slices.Sorted(maps.Keys(r.Tree.Files)) {
		key := unsafeInKey.ReplaceAllString(path.Base(rel), "_")
		if other, taken := keys[key]; taken {
			r.Add(finding.Pos{File: r.Tree.Path(rel)}, "rename one of them",
				"OLM v0 unpacks this file and %s under one name, and loses one", other)
		}
		keys[key] = rel
	}
}

// checkWebhooks mirrors operators/olm/operator.go and install/webhook.go.
func checkWebhooks(r *kube.Refusals) {
	seen := map[string]bool{}
	for _, w := range kube.Webhooks(r.Snapshot) {
		if w.Err != nil { // the bundle validators report that the CSV does not decode
			continue
		}
		if seen[w.GenerateName] {
			r.Add(w.Pos("generateName"), "rename one of them", "two webhooks have the generateName %q", w.GenerateName)
		}
		seen[w.GenerateName] = true
		checkWebhook(r, w)
		if w.Type == v1alpha1.ConversionWebhook {
			checkConversion(r, w)
		}
	}
}

func checkInstallModes(r *kube.Refusals) {
	file := r.Original.CSV
	seen := map[string]bool{}
	for _, n := range yamledit.Items(yamledit.Get(file.Doc.Root, "spec", "installModes")) {
		mode := yamledit.Text(yamledit.Get(n, "type"))
		if seen[mode] {
			r.Add(file.Doc.Pos(n), "remove one", "spec.installModes lists %s twice, so OLM v0 fails the CSV", mode)
		}
		seen[mode] = true
	}
}

func checkConversion(r *kube.Refusals, w kube.Webhook) {
	if len(w.ConversionCRDs) == 0 {
		r.Add(w.Pos(), "list its CRDs in conversionCRDs",
			"the conversion webhook %s names no CRD, so OLM v0 fails the CSV", w.GenerateName)
	}
	for _, name := range w.ConversionCRDs {
		m := r.Original.Find(manifest.Identify("apiextensions.k8s.io/v1", manifest.CRDKind, name))
		if !slices.ContainsFunc(r.CSV.CRDs, func(owned csv.API) bool { return owned.Name == name }) {
			r.Add(w.Pos("conversionCRDs"), "correct the name, or list the CRD under customresourcedefinitions.owned",
				"the conversion webhook %s names the CRD %s, which the CSV does not own, so OLM v0 fails the CSV",
				w.GenerateName, name)
		} else if m != nil && kube.PreservesUnknownFields(r.Tree.Files[m.File].Data) {
			r.Add(m.Pos("metadata", "name"), "set it to false",
				"the CRD %s has a conversion webhook and spec.preserveUnknownFields, so OLM v0 fails the CSV", name)
		}
	}
}

func checkWebhook(r *kube.Refusals, w kube.Webhook) {
	isAdmission := w.Type != v1alpha1.ConversionWebhook
	switch {
	case isAdmission && len(validation.IsValidLabelValue(w.GenerateName)) > 0:
		r.Add(w.Pos("generateName"), "use at most 63 letters, digits, '-' or '.', with a letter or digit at each end",
			"OLM uses %q as a label value, and it is not a valid one", w.GenerateName)
	case w.SideEffects == nil || w.AdmissionReviewVersions == nil:
		r.Add(w.Pos("type"), "add both",
			"OLM needs sideEffects and admissionReviewVersions in the webhook %s", w.GenerateName)
	case slices.ContainsFunc(w.Rules, interceptsOLM):
		r.Add(w.Pos("rules"), "name only the groups that the operator needs",
			"OLM refuses a webhook that matches all API groups, OLM's own group, or webhook configurations")
	default:
		r.CheckWebhook(w, w.GenerateName)
	}
}

func interceptsOLM(rule admissionv1.RuleWithOperations) bool {
	hasAny := func(list []string, names ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(names, item) })
	}
	if hasAny(rule.APIGroups, "*", v1alpha1.GroupName) {
		return true
	}
	return hasAny(rule.APIGroups, admissionv1.GroupName) &&
		hasAny(rule.Resources, "*", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
}
