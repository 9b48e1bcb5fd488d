package main

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// fakeCluster answers get, list and merge patch as an API server does.
type fakeCluster struct {
	t          *testing.T
	kubeconfig string

	mu sync.Mutex
	// objects holds them by their URL.
	objects map[string]*unstructured.Unstructured
	// conflicts is how many patches are still to be refused.
	conflicts int
	patched   []string
}

func kubeconfigFor(t *testing.T, server string) string {
	config := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server + "'}}]}"
	return filepath.Join(testutil.Tree{"config": config}.Write(t, t.TempDir()), "config")
}

func newFakeCluster(t *testing.T) *fakeCluster {
	c := &fakeCluster{t: t, objects: map[string]*unstructured.Unstructured{}}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.kubeconfig = kubeconfigFor(t, server.URL)
	return c
}

func (c *fakeCluster) add(u *unstructured.Unstructured) {
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	url := "/apis/" + u.GetAPIVersion()
	if resource.Group == "" {
		url = "/api/v1"
	}
	if u.GetNamespace() != "" {
		url += "/namespaces/" + u.GetNamespace()
	}
	c.objects[path.Join(url, resource.Resource, u.GetName())] = u
}

// install adds the objects that "olmlabel plan" lists for AllNamespaces mode. With labelled, they have the
// labels that the expanded bundle delivers.
func (c *fakeCluster) install(namespace string, labelled bool, args ...string) {
	var out struct{ Bundles []bundle.Plan }
	text := mustRun(c.t, append([]string{"plan", "-o", "json", "--install-mode=AllNamespaces", "--namespace", namespace}, args...)...)
	testutil.Check(c.t, json.Unmarshal([]byte(text), &out))
	c.add(object(c.t, `{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: all, namespace: `+namespace+`}, status: {namespaces: [""]}}`))
	for _, o := range out.Bundles[0].Objects {
		u := &unstructured.Unstructured{}
		u.SetGroupVersionKind(schema.FromAPIVersionAndKind(o.APIVersion, o.Kind))
		u.SetNamespace(o.Namespace)
		u.SetName(cmp.Or(o.Name, o.GenerateName+"x7k2p"))
		u.SetGenerateName(o.GenerateName)
		have := owner.Labels(out.Bundles[0].CSV, namespace)
		for k, v := range o.Labels {
			if labelled || o.Sources[k] == bundle.FromManifest {
				have[k] = v
			}
		}
		u.SetLabels(have)
		if o.Pods != nil && labelled {
			testutil.Check(c.t, unstructured.SetNestedStringMap(u.Object, o.Pods.Labels, "spec", "template", "metadata", "labels"))
		}
		c.add(u)
	}
}

func (c *fakeCluster) find(kind, name string) *unstructured.Unstructured {
	c.t.Helper()
	for _, u := range c.objects {
		if u.GetKind() == kind && u.GetName() == name {
			return u
		}
	}
	c.t.Fatalf("the cluster has no %s %s", kind, name)
	return nil
}

func (c *fakeCluster) remove(kind, name string) {
	gone := c.find(kind, name)
	maps.DeleteFunc(c.objects, func(_ string, u *unstructured.Unstructured) bool { return u == gone })
}

func (c *fakeCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	answer, err := c.answer(r)
	if err != nil {
		status := err.Status()
		status.Kind, status.APIVersion = "Status", "v1"
		w.WriteHeader(int(status.Code))
		_ = json.NewEncoder(w).Encode(status)
		return
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (c *fakeCluster) answer(r *http.Request) (json.Marshaler, *apierrors.StatusError) {
	u := c.objects[r.URL.Path]
	switch {
	case u == nil && isCollection(r.URL.Path):
		return c.list(r)
	case u == nil:
		return nil, apierrors.NewNotFound(schema.GroupResource{}, r.URL.Path)
	case r.Method == http.MethodGet:
		return u, nil
	case c.conflicts > 0:
		c.conflicts--
		return nil, apierrors.NewConflict(schema.GroupResource{}, r.URL.Path, io.EOF)
	}
	patch, _ := io.ReadAll(r.Body)
	before, _ := u.MarshalJSON()
	after, err := jsonpatch.MergePatch(before, patch)
	if err == nil {
		err = u.UnmarshalJSON(after)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	c.patched = append(c.patched, u.GetKind()+" "+u.GetName())
	return u, nil
}

// isCollection counts the steps of a URL: /api/v1/KINDS and /apis/GROUP/v1/KINDS, each with or without a namespace.
func isCollection(url string) bool {
	return strings.HasPrefix(url, "/api/") == (strings.Count(url, "/")%2 == 1)
}

func (c *fakeCluster) list(r *http.Request) (json.Marshaler, *apierrors.StatusError) {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	for _, url := range slices.Sorted(maps.Keys(c.objects)) {
		u := c.objects[url]
		everywhere := strings.Replace(path.Dir(url), "/namespaces/"+u.GetNamespace(), "", 1)
		if (r.URL.Path == path.Dir(url) || r.URL.Path == everywhere) && selector.Matches(labels.Set(u.GetLabels())) {
			list.Items = append(list.Items, *u)
		}
	}
	return list, nil
}
