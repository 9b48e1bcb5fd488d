package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/crds"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"
)

// Kinds that OLM installs or generates, by API version. Kubernetes or OLM itself defines the first
// lot. The others come from add-ons, so the cluster gets a CRD without a schema for each.
var (
	builtInKinds = map[string][]string{
		"v1":                              {"ConfigMap", "Secret", "Service", "ServiceAccount"},
		"apps/v1":                         {"Deployment"},
		"rbac.authorization.k8s.io/v1":    {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
		"admissionregistration.k8s.io/v1": {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"},
		"apiregistration.k8s.io/v1":       {"APIService"},
		"apiextensions.k8s.io/v1":         {"CustomResourceDefinition"},
		"networking.k8s.io/v1":            {"NetworkPolicy"},
		"policy/v1":                       {"PodDisruptionBudget"},
		"scheduling.k8s.io/v1":            {"PriorityClass"},
		"operators.coreos.com/v1alpha1":   {"ClusterServiceVersion"},
		"operators.coreos.com/v2":         {"OperatorCondition"},
	}
	addOnKinds = map[string][]string{
		"monitoring.coreos.com/v1": {"PrometheusRule", "ServiceMonitor"},
		"cert-manager.io/v1":       {"Certificate", "Issuer"},
		"console.openshift.io/v1": {
			"ConsoleCLIDownload",
			"ConsoleLink",
			"ConsolePlugin",
			"ConsoleQuickStart",
			"ConsoleYAMLSample",
		},
	}
)

func resource(apiVersion, kind string) schema.GroupVersionResource {
	gvr, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind))
	return gvr
}

// Client returns a client for one kind. The namespace is empty for a cluster-scoped one.
func (c *Cluster) Client(apiVersion, kind, namespace string) dynamic.ResourceInterface {
	return c.Dynamic.Resource(resource(apiVersion, kind)).Namespace(namespace)
}

// CreateNamespace creates a namespace.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	_, err := c.Kube.CoreV1().Namespaces().Create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	return err
}

func addOnCRD(apiVersion, kind string) *apiextv1.CustomResourceDefinition {
	gvr := resource(apiVersion, kind)
	scope := apiextv1.NamespaceScoped
	if strings.HasPrefix(kind, "Console") {
		scope = apiextv1.ClusterScoped
	}
	return &apiextv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: gvr.GroupResource().String()},
		Spec: apiextv1.CustomResourceDefinitionSpec{
			Group: gvr.Group, Scope: scope, Names: apiextv1.CustomResourceDefinitionNames{Kind: kind, Plural: gvr.Resource},
			Versions: []apiextv1.CustomResourceDefinitionVersion{{
				Name: gvr.Version, Served: true, Storage: true,
				Schema: &apiextv1.CustomResourceValidation{
					OpenAPIV3Schema: &apiextv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
				},
			}},
		},
	}
}

// readCRDs reads those that lie beside programs, as <group>_<plural>.yaml. It passes over an empty folder name.
func readCRDs(dirs ...string) (out []*apiextv1.CustomResourceDefinition, _ error) {
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*_*.yaml")) // the pattern is valid
		for _, file := range files {
			var crd apiextv1.CustomResourceDefinition
			data, err := os.ReadFile(file)
			if err := errors.Join(err, yaml.Unmarshal(data, &crd)); err != nil {
				return nil, err
			}
			out = append(out, &crd)
		}
	}
	return out, nil
}

func (c *Cluster) installCRDs(ctx context.Context) error {
	all := []*apiextv1.CustomResourceDefinition{
		crds.CatalogSource(), crds.ClusterServiceVersion(), crds.InstallPlan(), crds.OLMConfig(),
		crds.Operator(), crds.OperatorCondition(), crds.OperatorGroup(), crds.Subscription(),
	}
	for apiVersion, kinds := range addOnKinds {
		for _, kind := range kinds {
			all = append(all, addOnCRD(apiVersion, kind))
		}
	}
	shipped, err := readCRDs(c.programs.OLM, c.programs.Kyverno)
	all = append(all, shipped...)
	errs := []error{err}
	for _, crd := range all {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
		if err == nil {
			_, err = c.Client(crd.APIVersion, crd.Kind, "").
				Create(ctx, &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{})
		}
		errs = append(errs, err)
	}
	for _, crd := range all {
		errs = append(errs, Eventually(ctx, time.Minute, func() error {
			version, err := apihelpers.GetCRDStorageVersion(crd)
			if err == nil {
				served := schema.GroupVersionResource{Group: crd.Spec.Group, Version: version, Resource: crd.Spec.Names.Plural}
				_, err = c.Dynamic.Resource(served).List(ctx, metav1.ListOptions{})
			}
			return err
		}))
	}
	return errors.Join(errs...)
}

// RemoveAddOn deletes the CRDs that stand for an add-on, so that a bundle can bring the real ones.
func (c *Cluster) RemoveAddOn(ctx context.Context, apiVersion string) error {
	var errs []error
	for _, kind := range addOnKinds[apiVersion] {
		crd := addOnCRD(apiVersion, kind)
		errs = append(errs, c.Client(crd.APIVersion, crd.Kind, "").Delete(ctx, crd.Name, metav1.DeleteOptions{}))
		errs = append(errs, Eventually(ctx, time.Minute, func() error {
			if _, there, err := c.stores[crd.Kind].GetByKey(crd.Name); err != nil || !there {
				return err
			}
			return fmt.Errorf("the CRD %s is still there", crd.Name)
		}))
	}
	return errors.Join(errs...)
}

// watch keeps every object of those kinds in memory, so that tests can poll at no cost to the cluster.
func (c *Cluster) watch(ctx context.Context) error {
	factory := dynamicinformer.NewDynamicSharedInformerFactory(c.Dynamic, 0)
	c.stores = map[string]cache.Store{}
	for _, table := range []map[string][]string{builtInKinds, addOnKinds, {"batch/v1": {"Job"}}} {
		for apiVersion, kinds := range table {
			for _, kind := range kinds {
				c.stores[kind] = factory.ForResource(resource(apiVersion, kind)).Informer().GetStore()
			}
		}
	}
	factory.Start(ctx.Done())
	limit, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for gvr, synced := range factory.WaitForCacheSync(limit.Done()) {
		if !synced {
			return fmt.Errorf("cannot list %s", gvr)
		}
	}
	return nil
}

// Objects returns all objects of the kinds that OLM installs or generates. Callers must not change them.
func (c *Cluster) Objects() []*unstructured.Unstructured {
	var out []*unstructured.Unstructured
	for kind := range c.stores {
		out = append(out, c.objects(kind)...)
	}
	return slices.DeleteFunc(out, func(u *unstructured.Unstructured) bool { return u.GetKind() == "Job" })
}

func (c *Cluster) objects(kind string) []*unstructured.Unstructured {
	var out []*unstructured.Unstructured
	for _, item := range c.stores[kind].List() {
		out = append(out, item.(*unstructured.Unstructured))
	}
	return out
}

// typed returns copies of all objects of a kind.
func typed[T any](c *Cluster, kind string) []*T {
	var out []*T
	for _, u := range c.objects(kind) {
		v := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, v); err != nil {
			c.log.Printf("reading %s %s: %v", kind, u.GetName(), err)
			continue
		}
		out = append(out, v)
	}
	return out
}
