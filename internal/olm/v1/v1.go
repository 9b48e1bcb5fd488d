// Package v1 describes what OLM v1 creates. It mirrors the generators in operator-controller's
// internal/operator-controller/rukpak/render/registryv1.
package v1

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// The labels that OLM v1 puts on all that it installs.
const (
	OwnerKindLabel = "olm.operatorframework.io/owner-kind"
	OwnerNameLabel = "olm.operatorframework.io/owner-name"
	OwnerKind      = "ClusterExtension"
)

// Manager is the field manager under which it writes.
const Manager = "operator-controller"

// OwnerLabels returns those labels for an extension.
func OwnerLabels(extension string) labels.Set {
	return labels.Set{OwnerKindLabel: OwnerKind, OwnerNameLabel: extension}
}

// Why no bundle can label an object.
const (
	renderedTwice olm.Obstacle = "OLM v1 would render a shipped one beside its own"
	laterDocument olm.Obstacle = "it is not the first document of its file"
)

// Kinds returns all that it may create.
func Kinds() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(manifest.Kinds)), func(kind string) bool {
		return manifest.Kinds[kind].Group == v1alpha1.GroupName || kind == "APIService"
	})
}

// HashedName matches the end of a generated role's or binding's name. The hash has 44 digits, and now and then fewer.
const HashedName = `-[0-9a-z]{39,44}$`

// Target is OLM v1.
type Target struct {
	// CertProvider is olm.CertManager if it is empty.
	CertProvider string
}

var modes = []v1alpha1.InstallModeType{
	v1alpha1.InstallModeTypeAllNamespaces, v1alpha1.InstallModeTypeOwnNamespace, v1alpha1.InstallModeTypeSingleNamespace,
}

func supportedModes(c *csv.CSV) []v1alpha1.InstallModeType {
	return slices.DeleteFunc(slices.Clone(modes), func(m v1alpha1.InstallModeType) bool { return !slices.Contains(c.InstallModes, m) })
}

// Modes implements olm.Target. The objects differ from mode to mode, so a plan is for one.
func (Target) Modes(b *manifest.Snapshot, asked olm.InstallMode) ([]v1alpha1.InstallModeType, error) {
	mode, supported := cmp.Or(asked.Type, v1alpha1.InstallModeTypeAllNamespaces), supportedModes(b.CSV)
	if len(supported) == 0 || slices.Contains(supported, mode) { // Objects reports a CSV that has none
		return []v1alpha1.InstallModeType{mode}, nil
	}
	what := "the CSV does not support the install mode %s"
	if !slices.Contains(modes, mode) {
		what = "OLM v1 has no install mode %s"
	}
	return nil, diag.Errorf(b.Original.CSV.Pos("spec", "installModes"), fmt.Sprintf("give --install-mode one of %v", supported), what, mode)
}

// Objects implements olm.Target.
func (t Target) Objects(in olm.Install) ([]*olm.Object, error) {
	objects, err := olm.Generate(in, olm.Workloads, accounts, grants, t.servers, laterDocuments)
	objects = slices.DeleteFunc(objects, func(o *olm.Object) bool { return o.ID() == in.Original.CSV.ID })
	for _, o := range objects {
		o.Identity, o.Selector = olm.ByExtension, labels.Set{OwnerKindLabel: OwnerKind}
		if o.Files != nil && (o.Obstacle == renderedTwice || o.Obstacle == staysInCSV) {
			o.Obstacle = "" // the author ships it, and so has the duplicate with or without labels
		}
	}
	return objects, errors.Join(err, unrenderable(in.Snapshot, objects), watchesItself(in))
}

// Warnings implements olm.Target.
func (Target) Warnings(in olm.Install, _, _ []*olm.Object) []diag.Problem {
	return dependencies(in.Snapshot)
}

// Obeys implements olm.Target. OLM v1 installs through Helm.
func (Target) Obeys(f *field.Field, key string) string {
	if f == field.Annotations && (strings.HasPrefix(key, "helm.sh/") || strings.HasPrefix(key, "meta.helm.sh/")) {
		return "OLM v1 installs through Helm, which obeys it: it can keep an object after uninstall, or out of the install"
	}
	return ""
}

// CanInstall reports whether OLM v1 takes a bundle in any mode.
func CanInstall(b *manifest.Snapshot) bool {
	_, err := Target{}.Objects(olm.Install{Snapshot: b, Modes: supportedModes(b.CSV)})
	return err == nil && len(dependencies(b)) == 0
}

// objectName mirrors ObjectNameForBaseAndSuffix, which does not count the dash.
func objectName(base, suffix string) string {
	if len(base)+len(suffix) > validation.DNS1123LabelMaxLength {
		base = base[:validation.DNS1123LabelMaxLength-len(suffix)-1]
	}
	return base + "-" + suffix
}

var configurationKinds = map[v1alpha1.WebhookAdmissionType]string{
	v1alpha1.ValidatingAdmissionWebhook: "ValidatingWebhookConfiguration",
	v1alpha1.MutatingAdmissionWebhook:   "MutatingWebhookConfiguration",
}

func servingNames(deployment string) (service, certificate, issuer string) {
	service = objectName(strings.ReplaceAll(deployment, ".", "-"), "service")
	certificate = objectName(service, "cert")
	return service, certificate, objectName(certificate, "selfsigned-issuer")
}

// servers returns what lets the API server call each deployment's webhooks.
func (t Target) servers(in olm.Install) (out []*olm.Object, _ error) {
	for _, d := range olm.Deployments(in.CSV) {
		add := func(purpose olm.Purpose, apiVersion, kind, name string, obstacle olm.Obstacle) {
			o := in.Object(purpose, apiVersion, kind, name)
			o.Deployment, o.Obstacle, out = d, obstacle, append(out, o)
		}
		hooks := slices.DeleteFunc(slices.Clone(in.CSV.Webhooks), func(w csv.Webhook) bool { return w.Deployment != d.Name })
		if len(hooks) == 0 {
			continue
		}
		service, certificate, issuer := servingNames(d.Name)
		add(olm.Serving, "v1", "Service", service, renderedTwice)
		for _, w := range hooks {
			if kind, ok := configurationKinds[w.Type]; ok {
				add(olm.Serving, "admissionregistration.k8s.io/v1", kind, strings.TrimSuffix(w.GenerateName, "-"), olm.KindNotAllowed)
			}
		}
		if t.CertProvider != olm.ServiceCA {
			add(olm.Certificate, "cert-manager.io/v1", "Issuer", issuer, olm.KindNotAllowed)
			add(olm.Certificate, "cert-manager.io/v1", "Certificate", certificate, olm.KindNotAllowed)
		}
	}
	return out, nil
}

// laterDocuments returns the objects that follow the first in a file. OLM v1 installs them, unlike v0.
func laterDocuments(in olm.Install) (out []*olm.Object, _ error) {
	for _, m := range in.Original.All {
		if m.Doc.NextLine == 0 {
			continue
		}
		for root, err := range yamledit.ParseAll(m.Pos().File, in.Tree.Files[m.File].Data) {
			if err != nil {
				return out, err
			}
			text := func(path ...string) string { return yamledit.Text(yamledit.Get(root, path...)) }
			o := in.Object(olm.Shipped, text("apiVersion"), text("kind"), text("metadata", "name"))
			if root.Line >= m.Doc.NextLine && in.Original.Find(o.ID()) == nil {
				o.Obstacle, out = laterDocument, append(out, o)
			}
		}
	}
	return out, nil
}
