package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

const (
	systemNamespace = "olmv1-system"
	v1API           = "olm.operatorframework.io/v1"
	// installer is the account that every ClusterExtension installs as.
	installer = "installer"
)

func (c *Cluster) startV1(ctx context.Context) error {
	return errors.Join(
		c.CreateNamespace(ctx, systemNamespace),
		os.MkdirAll(c.path(".config/containers"), 0o700),
		os.WriteFile(c.path(".config/containers/registries.conf"),
			[]byte("[[registry]]\nlocation = \"127.0.0.1\"\ninsecure = true\n"), 0o600),
		c.serve(ctx, "operator-controller", filepath.Join(c.programs.OLM, "operator-controller"),
			"--system-namespace="+systemNamespace, "--cache-path="+c.path("v1-cache"), "--health-probe-bind-address=0",
			"--feature-gates=WebhookProviderCertManager=true,SingleOwnNamespaceInstallSupport=true"),
	)
}

func (c *Cluster) create(ctx context.Context, format string, args ...any) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), u); err != nil {
		return nil, err
	}
	return c.Client(u.GetAPIVersion(), u.GetKind(), u.GetNamespace()).Create(ctx, u, metav1.CreateOptions{})
}

// ServeClusterCatalog plays catalogd for a package, until ctx ends. images maps each version to its bundle image.
func (c *Cluster) ServeClusterCatalog(ctx context.Context, pkg string, images map[string]string) error {
	channel := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: "stable"}
	config := declcfg.DeclarativeConfig{
		Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: channel.Name}},
	}
	for version, image := range images {
		name := pkg + ".v" + version
		channel.Entries = append(channel.Entries, declcfg.ChannelEntry{Name: name, SkipRange: "<" + version})
		config.Bundles = append(config.Bundles, declcfg.Bundle{
			Schema:     declcfg.SchemaBundle,
			Package:    pkg,
			Name:       name,
			Image:      image,
			Properties: []property.Property{property.MustBuildPackage(pkg, version)},
		})
	}
	config.Channels = []declcfg.Channel{channel}
	return c.ServeClusterConfig(ctx, config)
}

// ServeClusterConfig is ServeClusterCatalog for a whole catalog of one package.
func (c *Cluster) ServeClusterConfig(ctx context.Context, config declcfg.DeclarativeConfig) error {
	pkg := config.Packages[0].Name
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.log.Print("serving a catalog: ", declcfg.WriteJSON(config, w))
	}))
	context.AfterFunc(ctx, server.Close)

	catalog, err := c.create(ctx, `{apiVersion: %s, kind: ClusterCatalog, metadata: {name: %s, labels: {package: %[2]s}},
		spec: {source: {type: Image, image: {ref: "catalogs.invalid/%[2]s:latest"}}}}`, v1API, pkg)
	if err != nil {
		return err
	}
	status := fmt.Sprintf(`{"status": {"urls": {"base": %q},
		"resolvedSource": {"type": "Image", "image": {"ref": "catalogs.invalid/%s@sha256:%064d"}},
		"conditions": [{"type": "Serving", "status": "True", "reason": "Available", "message": "",
			"lastTransitionTime": "2000-01-01T00:00:00Z"}]}}`, server.URL, pkg, 0)
	_, err = c.Client(v1API, catalog.GetKind(), "").Patch(ctx, pkg, types.MergePatchType, []byte(status),
		metav1.PatchOptions{}, "status")
	return err
}

// Extension is an operator on OLM v1.
type Extension struct {
	Name, Package, Namespace string
	// Watches is empty for AllNamespaces mode.
	Watches string
}

// CreateInstaller gives a namespace the account that its extensions install as. The labels mark it as the test's.
func (c *Cluster) CreateInstaller(ctx context.Context, namespace, labels string) error {
	_, accountErr := c.create(ctx,
		`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: %s, labels: %s}}`,
		installer, namespace, labels)
	_, err := c.create(ctx,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s-%[2]s, labels: %[3]s},
		roleRef: {kind: ClusterRole, name: cluster-admin},
		subjects: [{kind: ServiceAccount, name: %[1]s, namespace: %[2]s}]}`, installer, namespace, labels)
	return errors.Join(accountErr, err)
}

// InstallExtension installs or upgrades to a version, and waits for that.
func (c *Cluster) InstallExtension(ctx context.Context, e Extension, version string) error {
	if err := c.askFor(ctx, e, version); err != nil {
		return err
	}
	return Eventually(ctx, Patience, func() error { return c.hasInstalled(ctx, e, version) })
}

func (c *Cluster) askFor(ctx context.Context, e Extension, version string) error {
	extensions := c.Client(v1API, "ClusterExtension", "")
	watches := ""
	if e.Watches != "" {
		watches = "olm.operatorframework.io/watch-namespace: " + e.Watches
	}
	_, err := c.create(ctx, `{apiVersion: %s, kind: ClusterExtension, metadata: {name: %s, annotations: {%s}},
		spec: {namespace: %s, serviceAccount: {name: %s},
		source: {sourceType: Catalog, catalog: {packageName: %s, version: %q, selector: {matchLabels: {package: %[6]s}}}}}}`,
		v1API, e.Name, watches, e.Namespace, installer, e.Package, version)
	if apierrors.IsAlreadyExists(err) {
		patch := fmt.Appendf(nil, `{"spec": {"source": {"catalog": {"version": %q}}}}`, version)
		_, err = extensions.Patch(ctx, e.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}

func (c *Cluster) hasInstalled(ctx context.Context, e Extension, version string) error {
	u, err := c.Client(v1API, "ClusterExtension", "").Get(ctx, e.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	installed, _, _ := unstructured.NestedString(u.Object, "status", "install", "bundle", "version")
	if installed != version {
		return fmt.Errorf("waiting for %s %s: %v", e.Name, version, u.Object["status"])
	}
	return nil
}

// Releases returns the status of each of Helm's attempts for an extension, oldest first.
func (c *Cluster) Releases(ctx context.Context, name string) (out []string, err error) {
	secrets, err := c.Kube.CoreV1().Secrets(systemNamespace).
		List(ctx, metav1.ListOptions{LabelSelector: "name=" + name + ",status"})
	for _, s := range secrets.Items {
		out = append(out, s.Labels["status"])
	}
	return out, err
}

// UninstallExtension deletes an extension, and waits until Helm's record of it has gone too.
func (c *Cluster) UninstallExtension(ctx context.Context, name string) error {
	return Eventually(ctx, Patience, func() error {
		err := c.Client(v1API, "ClusterExtension", "").Delete(ctx, name, metav1.DeleteOptions{})
		left, listErr := c.Releases(ctx, name)
		if !apierrors.IsNotFound(err) || len(left) > 0 {
			return errors.Join(err, fmt.Errorf("the extension %s is still there", name))
		}
		return listErr
	})
}
