package cluster

import (
	"encoding/json"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// client-go's discovery package registers every built-in type when the program starts. That would make each command a
// quarter slower to start, so the two documents that verify needs are read here.

// Resource is the API resource under which a cluster serves a kind.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
}

// findGroups reads the versions of each API group. The server lists the preferred one first.
func (c *Client) findGroups() error {
	var list metav1.APIGroupList
	if err := c.read("/apis", &list); err != nil {
		return c.explain("list", schema.GroupKind{Kind: "APIGroup"}, err)
	}
	c.unread = map[string][]string{"": {"v1"}}
	for _, group := range list.Groups {
		for _, v := range group.Versions {
			c.unread[group.Name] = append(c.unread[group.Name], v.Version)
		}
	}
	return nil
}

// Serves returns how the cluster serves a kind, or nil if it does not. It asks about no other group, because an
// operator's own API may well be down.
func (c *Client) Serves(kind schema.GroupKind) (*Resource, error) {
	for c.served[kind] == nil && len(c.unread[kind.Group]) > 0 {
		versions := c.unread[kind.Group]
		if err := c.findKinds(schema.GroupVersion{Group: kind.Group, Version: versions[0]}); err != nil {
			return nil, c.explain("look up", kind, err)
		}
		c.unread[kind.Group] = versions[1:]
	}
	return c.served[kind], nil
}

func (c *Client) findKinds(version schema.GroupVersion) error {
	prefix := "/apis/"
	if version.Group == "" {
		prefix = "/api/"
	}
	var list metav1.APIResourceList
	err := c.read(prefix+version.String(), &list)
	if apierrors.IsNotFound(err) { // its last CRD has just gone
		return nil
	}
	for _, r := range list.APIResources {
		kind := version.WithKind(r.Kind).GroupKind()
		isSubresource := strings.Contains(r.Name, "/")
		if c.served[kind] == nil && !isSubresource {
			c.served[kind] = &Resource{version.WithResource(r.Name), r.Kind, r.Namespaced}
		}
	}
	return err
}

func (c *Client) read(path string, into runtime.Object) error {
	data, err := c.rest.Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(c.ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
