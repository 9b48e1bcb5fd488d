package verify

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

// Without a bundle, one is made from what the cluster has. Its manifests have no labels or annotations: nothing
// on a cluster says which of those the author wrote.

// bodyMatters reports whether a plan looks at more of an object than its name: at its selectors, or its rights.
func bodyMatters(kind string) bool {
	return !slices.Contains([]string{"Secret", "ConfigMap", "CustomResourceDefinition", "ServiceAccount"}, kind)
}

// withBody returns an object as the cluster has it, or as it is given if the cluster lacks it.
func (c *cluster) withBody(ctx context.Context, u *unstructured.Unstructured, namespace string) (*unstructured.Unstructured, error) {
	if manifest.Kinds[u.GetKind()].ClusterScoped {
		namespace = ""
	}
	live, err := c.whole.Resource(resource(u.GetAPIVersion(), u.GetKind())).Namespace(namespace).Get(ctx, u.GetName(), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return u, nil
	case err != nil:
		return nil, c.explain("get", u.GetKind(), err)
	}
	return live, nil
}

func snapshotOf(name, pkg string, csv *v1alpha1.ClusterServiceVersion, shipped []*unstructured.Unstructured) (*manifest.Snapshot, error) {
	data, err := json.Marshal(csv)
	manifests := [][]byte{data}
	for _, u := range shipped {
		bare := &unstructured.Unstructured{Object: maps.Clone(u.Object)}
		delete(bare.Object, "metadata")
		bare.SetName(u.GetName())
		data, marshalErr := bare.MarshalJSON()
		manifests, err = append(manifests, data), errors.Join(err, marshalErr)
	}
	if err != nil {
		return nil, err
	}
	b, err := rewrite.Load(name, manifest.BundleOf(pkg, manifests))
	if err != nil {
		return nil, err
	}
	return b.Snapshot, nil
}
