package verify

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// cluster reads only the metadata of Secrets, and of whatever else it can.
type cluster struct {
	host     string
	metadata metadata.Interface
	whole    dynamic.Interface
}

// connect follows kubectl's rules. Either argument may be empty.
func connect(kubeconfig, kubeContext string) (*cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil // migrating would write a file
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: kubeContext}).ClientConfig()
	c := &cluster{}
	if err == nil {
		config.QPS, config.Burst, config.Timeout, config.WarningHandler = 100, 200, 30*time.Second, rest.NoWarnings{}
		c.host = config.Host
		c.metadata, err = metadata.NewForConfig(config)
	}
	if err == nil {
		c.whole, err = dynamic.NewForConfig(config)
	}
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("none was found")
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: "kubeconfig"}, "set KUBECONFIG, or pass --kubeconfig and --context", "%v", err)
	}
	return c, nil
}

func (c *cluster) explain(verb, kind string, err error) error {
	pos := diag.Pos{File: c.host}
	switch {
	case apierrors.IsForbidden(err):
		return diag.Errorf(pos, "use an account that may, or pick another --context", "you may not %s the kind %s", verb, kind)
	case apierrors.IsUnauthorized(err):
		return diag.Errorf(pos, "log in again", "the cluster refused your credentials")
	case apierrors.IsNotFound(err):
		return &diag.Problem{Pos: pos, Fix: "install the CRD of that kind, or pick another --context", What: "the cluster does not know the kind " + kind, Cause: err}
	case apierrors.ReasonForError(err) == metav1.StatusReasonUnknown:
		return diag.Errorf(pos, "check the kubeconfig, and that the cluster is up", "the cluster cannot be reached: %v", err)
	}
	return diag.Errorf(pos, "run the command again", "cannot %s the kind %s: %v", verb, kind, err)
}

// installMode reads the mode off the namespace's OperatorGroup.
func (c *cluster) installMode(ctx context.Context, namespace string) (olm.InstallMode, error) {
	const fix = "name the namespace that the operator is installed in, or pass --install-mode"
	groups, err := c.whole.Resource(resource("operators.coreos.com/v1", "OperatorGroup")).Namespace(namespace).List(ctx, metav1.ListOptions{})
	switch pos := (diag.Pos{File: c.host}); {
	case apierrors.IsNotFound(err):
		return olm.InstallMode{}, diag.Errorf(pos, "pick the cluster with --context", "the cluster has no OLM v0: it does not know OperatorGroups")
	case err != nil:
		return olm.InstallMode{}, c.explain("list", "OperatorGroup", err)
	case len(groups.Items) != 1:
		return olm.InstallMode{}, diag.Errorf(pos, fix, "the namespace %s has %s, and OLM needs exactly one", namespace, diag.Count(len(groups.Items), "OperatorGroup"))
	}
	switch targets, _, _ := unstructured.NestedStringSlice(groups.Items[0].Object, "status", "namespaces"); {
	case len(targets) == 0:
		return olm.InstallMode{}, diag.Errorf(diag.Pos{File: c.host}, fix, "the OperatorGroup of %s targets no namespace yet", namespace)
	case slices.Equal(targets, []string{""}):
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces}, nil
	case slices.Equal(targets, []string{namespace}):
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeOwnNamespace}, nil
	case len(targets) == 1:
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeSingleNamespace, Targets: targets}, nil
	default:
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeMultiNamespace, Targets: targets}, nil
	}
}

func resource(apiVersion, kind string) schema.GroupVersionResource {
	gvr, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind)) // right for all that OLM installs
	return gvr
}

func (c *cluster) client(o *plan.Object) metadata.ResourceInterface {
	return c.metadata.Resource(resource(o.APIVersion, o.Kind)).Namespace(o.Namespace)
}

// find returns a planned object, or several if its name is generated.
func (c *cluster) find(ctx context.Context, o *plan.Object) ([]metav1.PartialObjectMetadata, error) {
	if o.Name != "" {
		found, err := c.client(o).Get(ctx, o.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, c.explain("get", o.Kind, err)
		}
		return []metav1.PartialObjectMetadata{*found}, nil
	}
	list, err := c.client(o).List(ctx, metav1.ListOptions{LabelSelector: o.Selector.String()})
	if err != nil {
		return nil, c.explain("list", o.Kind, err)
	}
	return slices.DeleteFunc(list.Items, func(m metav1.PartialObjectMetadata) bool { return m.GenerateName != o.GenerateName }), nil
}

// read returns the values of a field that are not in an object's metadata.
func (c *cluster) read(ctx context.Context, o *plan.Object, f *field.Field, place field.Place) (map[string]string, error) {
	live, err := c.whole.Resource(resource(o.APIVersion, o.Kind)).Namespace(o.Namespace).Get(ctx, o.Name, metav1.GetOptions{})
	if err != nil {
		return nil, c.explain("get", o.Kind, err)
	}
	if f.ItemKey == "" {
		found, _, err := unstructured.NestedStringMap(live.Object, f.Paths[place]...)
		return found, err
	}
	names := map[string]string{}
	items, _, _ := unstructured.NestedSlice(live.Object, f.Paths[place]...) // null is no list, and has no names
	for _, item := range items {
		entry, _ := item.(map[string]any)
		name, _ := entry[f.ItemKey].(string)
		names[name] = ""
	}
	return names, nil
}

// list returns the objects of a kind, as T. An empty namespace stands for all.
func list[T any](ctx context.Context, c *cluster, apiVersion, kind, namespace, selector string) ([]T, error) {
	found, err := c.whole.Resource(resource(apiVersion, kind)).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, c.explain("list", kind, err)
	}
	out := make([]T, len(found.Items))
	for i := range found.Items {
		if err := convert(&found.Items[i], &out[i]); err != nil {
			return nil, c.explain("read", kind, err)
		}
	}
	return out, nil
}

func convert[T any](from *unstructured.Unstructured, to *T) error {
	data, err := from.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

// changes maps each key of a field to its new value, or to nil if it should go.
type changes map[*field.Field]map[string]*string

// patch changes metadata alone, and returns what the cluster made of that. It fails with a conflict if the object
// has changed since it was read.
func (c *cluster) patch(ctx context.Context, o *plan.Object, live *metav1.PartialObjectMetadata, change changes) (*metav1.PartialObjectMetadata, error) {
	var body struct {
		Metadata struct {
			ResourceVersion string             `json:"resourceVersion,omitempty"`
			Labels          map[string]*string `json:"labels,omitempty"`
			Annotations     map[string]*string `json:"annotations,omitempty"`
		} `json:"metadata"`
	}
	body.Metadata.ResourceVersion, body.Metadata.Labels, body.Metadata.Annotations = live.ResourceVersion, change[field.Labels], change[field.Annotations]
	data, _ := json.Marshal(body) // strings always encode
	after, err := c.client(o).Patch(ctx, live.Name, types.MergePatchType, data, metav1.PatchOptions{FieldManager: field.Manager})
	if err != nil && !apierrors.IsConflict(err) {
		err = c.explain("patch", o.Kind, err)
	}
	return after, err
}
