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

// cluster reads only metadata, but for OperatorGroups and Deployments.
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

func (c *cluster) podLabels(ctx context.Context, o *plan.Object) (map[string]string, error) {
	d, err := c.whole.Resource(resource(o.APIVersion, o.Kind)).Namespace(o.Namespace).Get(ctx, o.Name, metav1.GetOptions{})
	if err != nil {
		return nil, c.explain("get", o.Kind, err)
	}
	found, _, err := unstructured.NestedStringMap(d.Object, field.Labels.Paths[field.Pods]...)
	return found, err
}

// addLabels fails with a conflict if the object has changed since it was read, so it never replaces a value.
func (c *cluster) addLabels(ctx context.Context, o *plan.Object, live metav1.PartialObjectMetadata, add map[string]string) error {
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Labels: add, ResourceVersion: live.ResourceVersion}})
	if err == nil {
		_, err = c.client(o).Patch(ctx, live.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: field.Manager})
	}
	return err
}
