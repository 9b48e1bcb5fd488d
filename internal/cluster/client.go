// Package cluster reads and patches objects on a cluster. It lists each kind once, and only those that are served.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// pageSize is that of kubectl.
const pageSize = 500

// Client talks to one cluster and caches what it lists. It is not safe for concurrent use.
type Client struct {
	Host string
	// Namespace, if set, is where to list OLM's own kinds for an account that may not list them everywhere.
	Namespace string

	ctx      context.Context
	rest     rest.Interface
	metadata metadata.Interface
	whole    dynamic.Interface
	// unread has, for each API group, the versions whose kinds are not yet in served.
	unread map[string][]string
	served map[schema.GroupKind]*Resource
	lists  map[olm.Query]listing
	// dryRuns guards unread and served while several run at once.
	dryRuns sync.Mutex
}

type listing struct {
	objects []*olm.Live
	err     error
}

// Connect follows kubectl's rules, and asks which API groups the cluster has. Either argument may be empty.
func Connect(ctx context.Context, kubeconfig, kubeContext string) (*Client, error) {
	config, err := loadConfig(kubeconfig, kubeContext)
	if err != nil {
		return nil,
			finding.Errorf(finding.Pos{File: "kubeconfig"}, "set KUBECONFIG, or pass --kubeconfig and --context", "%v", err)
	}
	c := &Client{Host: config.Host, ctx: ctx, served: map[schema.GroupKind]*Resource{}, lists: map[olm.Query]listing{}}
	var metadataErr, restErr error
	c.metadata, metadataErr = metadata.NewForConfig(config)
	c.rest, restErr = rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err := cmp.Or(metadataErr, restErr); err != nil {
		return nil, finding.Errorf(finding.Pos{File: "kubeconfig"}, "correct it", "%v", err)
	}
	c.whole = dynamic.New(c.rest)
	return c, c.findGroups()
}

func loadConfig(kubeconfig, kubeContext string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // migrating would write a file
	overrides := &clientcmd.ConfigOverrides{CurrentContext: kubeContext}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("none was found")
	}
	if err != nil {
		return nil, err
	}
	config.QPS = 100
	config.Burst = 200
	config.Timeout = 30 * time.Second
	config.WarningHandler = rest.NoWarnings{}
	return config, nil
}

// onlyMetadata holds for the kinds whose bodies are secret or large, and of no use here.
func onlyMetadata(r *Resource) bool {
	return slices.Contains([]string{"Secret", "ConfigMap", "CustomResourceDefinition", "Pod", "Job", "Operator"}, r.Kind)
}

func (r *Resource) live(m *metav1.PartialObjectMetadata) (*olm.Live, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(m)
	u := &olm.Live{Object: fields}
	u.SetGroupVersionKind(r.GroupVersion().WithKind(r.Kind))
	return u, err
}

// List implements olm.Cluster. It asks once, and returns the same objects from then on.
func (c *Client) List(q olm.Query) ([]*olm.Live, error) {
	r, err := c.Serves(q.GroupKind)
	if r == nil {
		return nil, err
	}
	if _, done := c.lists[q]; !done {
		objects, err := c.list(r, "", q.Selector)
		if apierrors.IsForbidden(err) && r.Namespaced && c.Namespace != "" {
			objects, err = c.list(r, c.Namespace, q.Selector)
		}
		c.lists[q] = listing{objects, c.explain("list", q.GroupKind, err)}
	}
	return c.lists[q].objects, c.lists[q].err
}

func (c *Client) list(r *Resource, namespace, selector string) (out []*olm.Live, err error) {
	pages := pager.New(func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
		if onlyMetadata(r) {
			return c.metadata.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, opts)
		}
		return c.whole.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, opts)
	})
	pages.PageSize = pageSize
	// Unlike EachListItem, List starts again if a continue token has expired.
	all, _, err := pages.List(c.ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(all, func(item runtime.Object) (err error) {
		u, isWhole := item.(*olm.Live)
		if !isWhole {
			u, err = r.live(item.(*metav1.PartialObjectMetadata))
		}
		out = append(out, u)
		return err
	})
	return out, err
}

// Get returns one object, or nil if there is none.
func (c *Client) Get(kind schema.GroupKind, namespace, name string) (u *olm.Live, err error) {
	r, err := c.Serves(kind)
	if r == nil {
		return nil, err
	}
	if onlyMetadata(r) {
		var m *metav1.PartialObjectMetadata
		m, err = c.metadata.Resource(r.GroupVersionResource).Namespace(namespace).Get(c.ctx, name, metav1.GetOptions{})
		if err == nil {
			u, err = r.live(m)
		}
	} else {
		u, err = c.whole.Resource(r.GroupVersionResource).Namespace(namespace).Get(c.ctx, name, metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return u, c.explain("get", kind, err)
}
