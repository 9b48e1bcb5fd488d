package cluster

import (
	"encoding/json"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Patch is a change to an object's metadata, and to that of its pod template. A nil value takes a key off.
type Patch struct {
	Labels, Annotations       map[string]*string
	PodLabels, PodAnnotations map[string]*string
	// ManagedFields replaces the object's, unless it is empty.
	ManagedFields []metav1.ManagedFieldsEntry
	// DryRun has the API server go through admission, and store nothing.
	DryRun bool
}

type metadataPatch struct {
	Labels          map[string]*string          `json:"labels,omitempty"`
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
	ResourceVersion string                      `json:"resourceVersion,omitempty"`
}

type mergePatch struct {
	Metadata metadataPatch `json:"metadata"`
	Spec     struct {
		Template struct {
			Metadata metadataPatch `json:"metadata"`
		} `json:"template"`
	} `json:"spec,omitzero"`
}

func (p Patch) marshal(resourceVersion string) []byte {
	whole := mergePatch{Metadata: metadataPatch{p.Labels, p.Annotations, p.ManagedFields, resourceVersion}}
	if len(p.PodLabels)+len(p.PodAnnotations) > 0 {
		whole.Spec.Template.Metadata = metadataPatch{Labels: p.PodLabels, Annotations: p.PodAnnotations}
	}
	data, _ := json.Marshal(whole) // strings always encode
	return data
}

// Patch returns what the cluster made of the change.
// It fails with a conflict if the object has changed since it was read.
func (c *Client) Patch(u *olm.Live, patch Patch) (after *olm.Live, err error) {
	kind := u.GroupVersionKind().GroupKind()
	r := c.served[kind] // the object came from there
	data := patch.marshal(u.GetResourceVersion())
	opts := metav1.PatchOptions{FieldManager: field.Manager}
	if patch.DryRun {
		opts.DryRun = []string{metav1.DryRunAll}
	}
	if onlyMetadata(r) {
		var m *metav1.PartialObjectMetadata
		client := c.metadata.Resource(r.GroupVersionResource).Namespace(u.GetNamespace())
		m, err = client.Patch(c.ctx, u.GetName(), types.MergePatchType, data, opts)
		if err == nil {
			after, err = r.live(m)
		}
	} else {
		client := c.whole.Resource(r.GroupVersionResource).Namespace(u.GetNamespace())
		after, err = client.Patch(c.ctx, u.GetName(), types.MergePatchType, data, opts)
	}
	if isDenial(err) {
		return nil, c.denied(u, err)
	}
	return after, c.explain("patch", kind, err)
}
