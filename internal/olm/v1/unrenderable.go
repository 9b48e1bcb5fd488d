package v1

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
)

// renderer collects why OLM cannot render a bundle. It mirrors the validators beside the generators.
type renderer struct {
	*manifest.Snapshot
	errs []error
}

func (r *renderer) add(pos finding.Pos, fix, format string, args ...any) {
	r.errs = append(r.errs, finding.Errorf(pos, fix, "OLM v1 cannot install this bundle: "+format, args...))
}

func (r *renderer) line(n int) finding.Pos { return finding.Pos{File: r.CSV.File, Line: n} }

const useV0 = "use OLM v0 for this operator"

func unrenderable(b *manifest.Snapshot, objects []*olm.Object) error {
	r := &renderer{Snapshot: b}
	if len(supportedModes(b.CSV)) == 0 {
		r.add(b.Original.CSV.Pos("spec", "installModes"), useV0, "it supports none of the install modes %v", modes)
	}
	for _, api := range b.CSV.APIServices {
		r.add(r.line(api.Line), useV0, "it owns the APIService %s.%s", api.Version, api.Group)
	}
	if b.Release.Package == "" {
		r.add(finding.Pos{File: b.Tree.Path(manifest.AnnotationsFile)}, manifest.SetPackage,
			"no annotation names its package")
	}
	for _, d := range b.CSV.Deployments {
		if len(validation.IsDNS1123Subdomain(d.Name)) > 0 {
			r.add(r.line(d.Line), "use lower-case letters, digits, '-' and '.'", "%q is not a name for a Deployment", d.Name)
		}
	}
	r.manifests(objects)
	r.webhooks()
	return errors.Join(r.errs...)
}

func crdID(name string) manifest.ID {
	return manifest.ID{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: name}
}

func (r *renderer) manifests(objects []*olm.Object) {
	listed := map[manifest.ID]bool{}
	for _, o := range objects {
		listed[o.ID()] = true
		if (o.Files != nil || o.Purpose == olm.Shipped) && !manifest.Kinds[o.Kind].Shippable {
			r.add(o.Pos(r.Snapshot), "take it out of the bundle", "a bundle may not hold the kind %s", o.Kind)
		}
		if o.ID() == crdID(o.Name) && len(o.Files) > 1 {
			r.add(o.Files[1].Pos("metadata", "name"), "delete one of the two files", "%s is also in %s", o.ID(), o.Files[0].File)
		}
	}
	for _, crd := range r.CSV.CRDs {
		if !listed[crdID(crd.Name)] {
			r.add(r.line(crd.Line), "add its manifest", "it owns the CRD %s, and does not ship it", crd.Name)
		}
	}
	for _, rel := range r.Tree.Skipped {
		if path.Dir(rel) == tree.Manifests && !strings.HasPrefix(path.Base(rel), ".") {
			r.add(finding.Pos{File: r.Tree.Path(rel)}, "move it out of manifests/", "manifests/ holds a folder")
		}
	}
}

func (r *renderer) webhooks() {
	names := map[[2]string]bool{}
	converted := map[string]bool{}
	for _, w := range kube.Webhooks(r.Snapshot) {
		pos := w.Pos()
		if w.Err != nil {
			r.add(pos, "correct it to match the ClusterServiceVersion schema", "%v", w.Err)
		}
		if len(validation.IsDNS1123Subdomain(w.GenerateName)) > 0 {
			r.add(pos, "use lower-case letters, digits, '-' and '.', with a letter or digit at each end",
				"%q is not a name for a webhook", w.GenerateName)
		}
		name := [2]string{string(w.Type), w.GenerateName}
		if names[name] {
			r.add(pos, "rename one of them", "two webhooks of one type are named %s", w.GenerateName)
		}
		names[name] = true
		if w.Type != v1alpha1.ConversionWebhook {
			if slices.ContainsFunc(w.Rules, reachesOLM) {
				r.add(pos, "name the groups and resources that it needs",
					"the webhook %s could intercept OLM's own objects, or webhook configurations", w.GenerateName)
			}
			continue
		}
		if !slices.Equal(r.CSV.InstallModes, []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeAllNamespaces}) {
			r.add(pos, "support AllNamespaces alone",
				"it has a conversion webhook, and supports other install modes than AllNamespaces")
		}
		for _, crd := range w.ConversionCRDs {
			r.conversion(pos, crd, converted[crd])
			converted[crd] = true
		}
	}
}

func (r *renderer) conversion(pos finding.Pos, crd string, again bool) {
	switch m := r.Original.Find(crdID(crd)); {
	case again:
		r.add(pos, "keep one of them", "two webhooks convert the CRD %s", crd)
	case !slices.ContainsFunc(r.CSV.CRDs, func(owned csv.API) bool { return owned.Name == crd }):
		r.add(pos, "list it under customresourcedefinitions.owned",
			"a webhook converts the CRD %s, which the CSV does not own", crd)
	case m != nil && kube.PreservesUnknownFields(r.Tree.Files[m.File].Data):
		r.add(m.Pos("metadata", "name"), "set it to false",
			"the CRD %s has a conversion webhook and spec.preserveUnknownFields", crd)
	}
}

func reachesOLM(rule admissionv1.RuleWithOperations) bool {
	isConfiguration := func(resource string) bool {
		return slices.Contains([]string{"*", "mutatingwebhookconfiguration", "validatingwebhookconfiguration"},
			strings.TrimSuffix(resource, "s"))
	}
	return slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, "olm.operatorframework.io") ||
		(slices.Contains(rule.APIGroups, admissionv1.GroupName) && slices.ContainsFunc(rule.Resources, isConfiguration))
}

func watchesItself(in olm.Install) error {
	if watched(in) != in.ShownNamespace() || slices.Contains(in.CSV.InstallModes, v1alpha1.InstallModeTypeOwnNamespace) {
		return nil
	}
	return finding.Errorf(in.Original.CSV.Pos("spec", "installModes"), "watch another namespace",
		"the operator would watch its own namespace, and the CSV does not support OwnNamespace")
}
