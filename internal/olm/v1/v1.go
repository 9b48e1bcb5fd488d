// Package v1 describes what OLM v1 creates. It mirrors the generators in operator-controller's
// internal/operator-controller/rukpak/render/registryv1.
package v1

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Why no bundle can label an object.
const (
	renderedTwice olm.Obstacle = "OLM v1 would render a shipped one beside its own"
	laterDocument olm.Obstacle = "it is not the first document of its file"
)

// Target is OLM v1.
type Target struct{}

var modes = []v1alpha1.InstallModeType{
	v1alpha1.InstallModeTypeAllNamespaces, v1alpha1.InstallModeTypeOwnNamespace, v1alpha1.InstallModeTypeSingleNamespace,
}

func supportedModes(c *csv.CSV) []v1alpha1.InstallModeType {
	return slices.DeleteFunc(slices.Clone(modes), func(m v1alpha1.InstallModeType) bool {
		return !slices.Contains(c.InstallModes, m)
	})
}

// Modes implements olm.Target. The objects differ from mode to mode, so a plan is for one.
func (Target) Modes(b *manifest.Snapshot, asked olm.InstallMode) ([]v1alpha1.InstallModeType, error) {
	mode := cmp.Or(asked.Type, v1alpha1.InstallModeTypeAllNamespaces)
	supported := supportedModes(b.CSV)
	if len(supported) == 0 || slices.Contains(supported, mode) { // Objects reports a CSV that has none
		return []v1alpha1.InstallModeType{mode}, nil
	}
	what := "the CSV does not support the install mode %s"
	if !slices.Contains(modes, mode) {
		what = "OLM v1 has no install mode %s"
	}
	return nil, finding.Problemf(b.Original.CSV.Pos("spec", "installModes"),
		fmt.Sprintf("give --install-mode one of %v", supported), what, mode).
		ForLibrary(finding.Words{Fix: fmt.Sprintf("give InstallMode one of %v", supported)})
}

// Objects implements olm.Target.
func (Target) Objects(in olm.Install) ([]*olm.Object, error) {
	objects, err := olm.Generate(in, olm.Workloads, accounts, grants, servers, laterDocuments)
	objects = slices.DeleteFunc(objects, func(o *olm.Object) bool { return o.ID() == in.Original.CSV.ID })
	converted := convertedCRDs(in.Snapshot)
	for _, o := range objects {
		o.Identity = olm.ByExtension
		o.GetsConversion = o.ID() == crdID(o.Name) && slices.Contains(converted, o.Name)
		o.Selector = labels.Set{OwnerKindLabel: OwnerKind}
		if o.Files != nil && (o.Obstacle == renderedTwice || o.Obstacle == staysInCSV) {
			o.Obstacle = "" // the author ships it, and so has the duplicate with or without labels
		}
	}
	return objects, errors.Join(err, unrenderable(in.Snapshot, objects), watchesItself(in))
}

func convertedCRDs(b *manifest.Snapshot) (names []string) {
	for _, w := range kube.Webhooks(b) {
		if w.Type == v1alpha1.ConversionWebhook {
			names = append(names, w.ConversionCRDs...)
		}
	}
	return names
}

// Warnings implements olm.Target. Its stand-ins change nothing but labels.
func (Target) Warnings(olm.Install, []*olm.Object) []finding.Problem { return nil }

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
func servers(in olm.Install) (out []*olm.Object, _ error) {
	for _, d := range olm.Deployments(in.CSV) {
		add := func(purpose olm.Purpose, apiVersion, kind, name string, obstacle olm.Obstacle) {
			o := in.Object(purpose, apiVersion, kind, name)
			o.Deployment = d
			o.Obstacle = obstacle
			out = append(out, o)
		}
		hooks := slices.DeleteFunc(slices.Clone(in.CSV.Webhooks), func(w csv.Webhook) bool { return w.Deployment != d.Name })
		if len(hooks) == 0 {
			continue
		}
		service, certificate, issuer := servingNames(d.Name)
		add(olm.Serving, "v1", "Service", service, renderedTwice)
		for _, w := range hooks {
			if kind, ok := configurationKinds[w.Type]; ok {
				add(olm.Serving, "admissionregistration.k8s.io/v1", kind,
					strings.TrimSuffix(w.GenerateName, "-"), olm.KindNotAllowed)
			}
		}
		if in.CertProvider != olm.ServiceCA {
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
				o.Obstacle = laterDocument
				out = append(out, o)
			}
		}
	}
	return out, nil
}
