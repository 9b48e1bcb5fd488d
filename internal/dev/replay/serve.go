package replay

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
)

var paths = request.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api", "apis"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	info, _ := paths.NewRequestInfo(r) // client-go wrote the path
	if !info.IsResourceRequest {
		_ = json.NewEncoder(w).Encode(c.discovery(r.URL.Path))
		return
	}
	c.Requests++
	answer, err := c.answer(info, r)
	if err != nil {
		status := err.Status()
		status.TypeMeta = metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}
		w.WriteHeader(int(status.Code))
		_ = json.NewEncoder(w).Encode(status)
		return
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func resourceOf(u *unstructured.Unstructured) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	return resource
}

// discovery tells of the kinds of which there is an object.
func (c *Cluster) discovery(path string) any {
	groups := map[string][]metav1.GroupVersionForDiscovery{}
	kinds := &metav1.APIResourceList{GroupVersion: strings.TrimPrefix(strings.TrimPrefix(path, "/apis/"), "/api/")}
	for _, u := range c.Objects {
		resource := resourceOf(u)
		version := metav1.GroupVersionForDiscovery{GroupVersion: u.GetAPIVersion(), Version: resource.Version}
		if resource.Group != "" && !slices.Contains(groups[resource.Group], version) {
			groups[resource.Group] = append(groups[resource.Group], version)
		}
		if u.GetAPIVersion() == kinds.GroupVersion {
			kind := metav1.APIResource{Name: resource.Resource, Kind: u.GetKind(), Namespaced: u.GetNamespace() != ""}
			kinds.APIResources = append(kinds.APIResources, kind)
		}
	}
	switch path {
	case "/api":
		return &metav1.APIVersions{Versions: []string{"v1"}}
	case "/apis":
		list := &metav1.APIGroupList{}
		for name, versions := range groups {
			list.Groups = append(list.Groups, metav1.APIGroup{Name: name, Versions: versions, PreferredVersion: versions[0]})
		}
		return list
	}
	return kinds
}

func (c *Cluster) refusal(info *request.RequestInfo) *apierrors.StatusError {
	if c.Refuse == nil {
		return nil
	}
	switch code := c.Refuse(info.Verb, info.Resource); code {
	case 0:
		return nil
	case Hangup:
		panic(http.ErrAbortHandler)
	default:
		resource := schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}
		return apierrors.NewGenericServerResponse(code, info.Verb, resource, "", "cannot "+info.Verb+" resource", 0, false)
	}
}

func (c *Cluster) answer(info *request.RequestInfo, r *http.Request) (json.Marshaler, *apierrors.StatusError) {
	if err := c.refusal(info); err != nil {
		return nil, err
	}
	selector, _ := labels.Parse(r.URL.Query().Get("labelSelector")) // an error would leave no object
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	if r.URL.Query().Has("continue") {
		return nil, apierrors.NewResourceExpired("the continue token is too old")
	}
	if c.Expiries > 0 && info.Verb == "list" {
		c.Expiries--
		list.SetContinue("next")
		return list, nil
	}
	for _, u := range c.Objects {
		isThere := info.Namespace == "" || info.Namespace == u.GetNamespace()
		if !isThere || resourceOf(u).Resource != info.Resource || !selector.Matches(labels.Set(u.GetLabels())) {
			continue
		}
		list.Items = append(list.Items, *u)
		if u.GetName() == info.Name && info.Verb == "patch" {
			return c.patch(u, r)
		} else if u.GetName() == info.Name {
			return u, nil
		}
	}
	if info.Name != "" {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, info.Name)
	}
	return list, nil
}

func (c *Cluster) patch(u *unstructured.Unstructured, r *http.Request) (json.Marshaler, *apierrors.StatusError) {
	if c.Conflicts > 0 {
		c.Conflicts--
		return nil, apierrors.NewConflict(schema.GroupResource{}, u.GetName(), io.EOF)
	}
	patch, _ := io.ReadAll(r.Body)
	before, _ := u.MarshalJSON()
	after := &unstructured.Unstructured{}
	data, err := jsonpatch.MergePatch(before, patch)
	if err == nil {
		err = after.UnmarshalJSON(data)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if c.Denies != nil && c.Denies(after) {
		return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusBadRequest, Message: "admission webhook denied the request",
		}}
	}
	if !r.URL.Query().Has("dryRun") {
		u.Object = after.Object
		c.Patched = append(c.Patched, u.GetKind()+" "+u.GetName())
	}
	return after, nil
}
