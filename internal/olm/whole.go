package olm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Whole is an object with all that the OLM sends to the API server. It lacks what only a cluster can know: owner
// references, hashes and certificates.
type Whole struct {
	*Object
	Content *unstructured.Unstructured
	// File is the author's manifest for it, or nil.
	File *manifest.Manifest
	// LacksCertificate is set if a field for a generated certificate is left empty.
	LacksCertificate bool
}

// Begin returns an object as its file or its stand-in has it, or else with only its kind and its name. A Target
// completes it.
func (in Install) Begin(o *Object) (*Whole, error) {
	w := &Whole{Object: o, Content: &unstructured.Unstructured{Object: map[string]any{}}, File: in.fileOf(o)}
	source := cmp.Or(o.CopyOf, o)
	var err error
	switch {
	case w.File != nil:
		err = in.Decode(w.File, &w.Content.Object)
	case source.StandIn != nil:
		w.Set(source.StandIn.Manifest)
	}
	if o.CopyOf != nil && o.IsRole() {
		w.Set(o.Rules, "rules")
	} else if o.CopyOf != nil {
		w.Set(strings.TrimSuffix(o.Kind, "Binding"), "roleRef", "kind")
	}
	delete(w.Content.Object, "status")
	unstructured.RemoveNestedField(w.Content.Object, "metadata", "creationTimestamp")
	w.Content.SetAPIVersion(o.APIVersion)
	w.Content.SetKind(o.Kind)
	w.Content.SetNamespace(o.Namespace)
	w.Content.SetName(o.Name)
	w.Content.SetGenerateName(o.GenerateName)
	return w, err
}

func (in Install) fileOf(o *Object) *manifest.Manifest {
	if o.Purpose == Workload || o.CopyOf != nil {
		return nil
	}
	if len(o.Files) > 0 {
		return o.Files[0]
	}
	if o.Purpose == Shipped {
		later := in.Later()
		if i := slices.IndexFunc(later, func(m *manifest.Manifest) bool { return m.ID == o.ID() }); i >= 0 {
			return later[i]
		}
	}
	return nil
}

// Set puts a value of one of Kubernetes' types at a path, or in the place of all.
func (w *Whole) Set(value any, path ...string) {
	var plain any
	data, _ := json.Marshal(value) // those types always encode
	_ = utiljson.Unmarshal(data, &plain)
	if len(path) == 0 {
		w.Content.Object = plain.(map[string]any)
	} else if plain != nil {
		_ = unstructured.SetNestedField(w.Content.Object, plain, path...) // it fails only in a file that OLM refuses
	}
}

// Add adds entries to the map at a path.
func (w *Whole) Add(entries map[string]string, path ...string) {
	if len(entries) == 0 {
		return
	}
	if own, _, _ := unstructured.NestedFieldNoCopy(w.Content.Object, path...); own == nil {
		unstructured.RemoveNestedField(w.Content.Object, path...) // a null takes no entries
	}
	for key, value := range entries {
		w.Set(value, append(slices.Clip(path), key)...)
	}
}

// AddLabels adds to the object's own.
func (w *Whole) AddLabels(labels map[string]string) { w.Add(labels, "metadata", "labels") }

// Watched returns the namespaces that an install in one mode watches, or nil for all.
func (in Install) Watched() []string {
	switch {
	case slices.Contains(in.Modes, v1alpha1.InstallModeTypeAllNamespaces):
		return nil
	case len(in.Targets) > 0:
		return in.Targets
	}
	return []string{in.ShownNamespace()}
}

// DeploymentSpec returns a copy of one of the CSV's, with what every OLM does to it.
func DeploymentSpec(csv *v1alpha1.ClusterServiceVersion, d *Deployment) *appsv1.DeploymentSpec {
	spec := &appsv1.DeploymentSpec{}
	if all := csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs; d.Position < len(all) {
		spec = all[d.Position].Spec.DeepCopy()
	}
	spec.RevisionHistoryLimit = new(int32(1))
	return spec
}

// CertVolume is how an OLM hands a serving certificate to a pod.
type CertVolume struct {
	corev1.Volume
	Mount corev1.VolumeMount
}

// CertVolumes returns those for an API server and for a webhook, which both OLMs add to a deployment that serves
// either.
func CertVolumes(secret string) []CertVolume {
	volume := func(name, path, file string) CertVolume {
		items := []corev1.KeyToPath{
			{Key: corev1.TLSCertKey, Path: file + ".crt"},
			{Key: corev1.TLSPrivateKeyKey, Path: file + ".key"},
		}
		source := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret, Items: items}}
		return CertVolume{corev1.Volume{Name: name, VolumeSource: source}, corev1.VolumeMount{Name: name, MountPath: path}}
	}
	return []CertVolume{
		volume("apiservice-cert", "/apiserver.local.config/certificates", "apiserver"),
		volume("webhook-cert", "/tmp/k8s-webhook-server/serving-certs", "tls"),
	}
}

// Converter returns the webhook that converts a CRD, or nil.
func Converter(csv *v1alpha1.ClusterServiceVersion, w *Whole) *v1alpha1.WebhookDescription {
	for _, hook := range csv.Spec.WebhookDefinitions {
		converts := hook.Type == v1alpha1.ConversionWebhook && slices.Contains(hook.ConversionCRDs, w.Name)
		if converts && w.Kind == manifest.CRDKind {
			return &hook
		}
	}
	return nil
}

// SetConversion points a CRD at the Service of its webhook.
func (w *Whole) SetConversion(hook *v1alpha1.WebhookDescription, namespace, service string) {
	w.LacksCertificate = true
	w.Set(apiextv1.CustomResourceConversion{
		Strategy: apiextv1.WebhookConverter,
		Webhook: &apiextv1.WebhookConversion{
			ConversionReviewVersions: hook.AdmissionReviewVersions,
			ClientConfig: &apiextv1.WebhookClientConfig{Service: &apiextv1.ServiceReference{
				Namespace: namespace,
				Name:      service,
				Path:      cmp.Or(hook.WebhookPath, new("/")),
				Port:      new(cmp.Or(hook.ContainerPort, DefaultPort)),
			}},
		},
	}, "spec", "conversion")
}

// DefaultPort is that of a webhook or an APIService that names none.
const DefaultPort = 443

// SetWebhook gives a webhook configuration its one webhook.
func (w *Whole) SetWebhook(hook v1alpha1.WebhookDescription, in Install, service string) {
	var selector *metav1.LabelSelector
	if watched := in.Watched(); watched != nil {
		selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: watched},
		}}
	}
	w.LacksCertificate = true
	hook.ContainerPort = cmp.Or(hook.ContainerPort, DefaultPort)
	webhook := hook.GetMutatingWebhook(in.ShownNamespace(), selector, nil)
	webhook.ClientConfig.Service.Name = service
	if hook.Type != v1alpha1.MutatingAdmissionWebhook { // in all else the two types are alike
		webhook.ReinvocationPolicy = nil
	}
	w.Set([]admissionv1.MutatingWebhook{webhook}, "webhooks")
}
