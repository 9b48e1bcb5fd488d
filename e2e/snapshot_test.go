package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// key names an object. One with a generated name goes by its generateName.
type key struct{ Kind, Namespace, Name string }

func (k key) String() string { return k.Kind + " " + strings.TrimPrefix(k.Namespace+"/"+k.Name, "/") }

func keyOf(u *unstructured.Unstructured) key {
	return key{u.GetKind(), u.GetNamespace(), cmp.Or(u.GetGenerateName(), u.GetName())}
}

// object is all of an object but what two clusters never have in common.
type object struct {
	Labels, PodLabels map[string]string
	// Annotations and PodAnnotations hold those under example.com. PullSecrets has names as keys.
	Annotations, PodAnnotations, PullSecrets map[string]string
	Owners                                   []string
	// Body holds other annotations, rules, subjects, ports, selectors and the rest, as indented JSON.
	Body string
}

type snapshot map[key]object

// scaffoldingLabel marks what a test makes itself.
const scaffoldingLabel = "e2e-scaffolding"

// isScaffolding reports whether an object is there for the namespace, the OperatorGroup or the unpack
// Job, or is OLM's read-only copy of a CSV.
func isScaffolding(u *unstructured.Unstructured) bool {
	labels := u.GetLabels()
	for _, ref := range u.GetOwnerReferences() {
		if ref.Kind == "CatalogSource" || ref.Kind == "ConfigMap" {
			return true
		}
	}
	return u.GetNamespace() == "olmv1-system" || labels["olm.owner.kind"] == "OperatorGroup" ||
		labels[scaffoldingLabel] != "" ||
		labels["kube-aggregator.kubernetes.io/automanaged"] != "" ||
		(u.GetKind() == v1alpha1.ClusterServiceVersionKind && labels[v1alpha1.CopiedLabelKey] != "") ||
		(u.GetKind() == "ServiceAccount" && u.GetName() == "default")
}

// random matches uids, Service addresses, certificates and their hashes.
var random = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|"127\.[12]\.\d+\.\d+"|` +
	`"(caBundle|olmcahash|olmCAKey|tls\.crt|tls\.key|nodePort)": [^,\n]+`)

// normalized remembers each version of an object, because CRDs are large and tests poll.
var normalized sync.Map

func normalize(u *unstructured.Unstructured) object {
	version := string(u.GetUID()) + u.GetResourceVersion()
	cached, ok := normalized.Load(version)
	if !ok {
		cached = normalizeAnew(u.DeepCopy())
		normalized.Store(version, cached)
	}
	o := cached.(object)
	o.Labels = maps.Clone(o.Labels)
	o.PodLabels = maps.Clone(o.PodLabels)
	return o
}

func normalizeAnew(u *unstructured.Unstructured) object {
	o := object{
		Labels:         map[string]string{},
		PodLabels:      map[string]string{},
		PodAnnotations: map[string]string{},
		PullSecrets:    map[string]string{},
	}
	o.Annotations = takeAnnotations(u.Object)
	maps.Copy(o.Labels, u.GetLabels())
	// This hashes the pod template, which holds the certificate's hash. The template is compared itself.
	delete(o.Labels, "olm.deployment-spec-hash")
	for _, ref := range u.GetOwnerReferences() {
		o.Owners = append(o.Owners, fmt.Sprintf("%s/%s in %s controller=%v blocking=%v",
			ref.Kind, ref.Name, ref.APIVersion, ref.Controller != nil && *ref.Controller,
			ref.BlockOwnerDeletion != nil && *ref.BlockOwnerDeletion))
	}
	slices.Sort(o.Owners)

	podLabels := []string{"spec", "template", "metadata", "labels"}
	switch u.GetKind() {
	case "Deployment":
		labels, _, _ := unstructured.NestedStringMap(u.Object, podLabels...)
		maps.Copy(o.PodLabels, labels)
		unstructured.RemoveNestedField(u.Object, podLabels...)
		o.PodAnnotations = takeAnnotations(u.Object, "spec", "template")
	case "ServiceAccount":
		secrets, _, _ := unstructured.NestedSlice(u.Object, "imagePullSecrets")
		for _, secret := range secrets {
			o.PullSecrets[secret.(map[string]any)["name"].(string)] = ""
		}
		delete(u.Object, "imagePullSecrets")
	case v1alpha1.ClusterServiceVersionKind:
		// These labels are compared on the Deployments.
		field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "install", "spec", "deployments")
		deployments, _ := field.([]any)
		for _, d := range deployments {
			unstructured.RemoveNestedField(d.(map[string]any), "label")
			unstructured.RemoveNestedField(d.(map[string]any), podLabels...)
			takeAnnotations(d.(map[string]any), "spec", "template")
		}
	}
	annotations := u.GetAnnotations()
	// OLM puts a hash of each InstallPlan's name in this key.
	maps.DeleteFunc(annotations, func(k, _ string) bool {
		return strings.HasPrefix(k, "operatorframework.io/installed-alongside-")
	})
	u.Object["metadata"] = annotations
	delete(u.Object, "status")
	body, err := json.MarshalIndent(u.Object, "", " ")
	if err != nil {
		panic(err) // it was decoded from JSON
	}
	o.Body = random.ReplaceAllString(string(body), "<random>")
	return o
}

// takeAnnotations moves those under example.com out of an object, or of the template at a path.
func takeAnnotations(object map[string]any, path ...string) map[string]string {
	path = append(path, "metadata", "annotations")
	rest, _, _ := unstructured.NestedStringMap(object, path...)
	taken := map[string]string{}
	for k, v := range rest {
		if strings.HasPrefix(k, "example.com/") {
			taken[k] = v
			unstructured.RemoveNestedField(object, append(path, k)...)
		}
	}
	if len(taken) == len(rest) {
		unstructured.RemoveNestedField(object, path...)
	}
	return taken
}
