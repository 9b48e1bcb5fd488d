package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	imagename "github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	mediatypes "github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// extensionTrial is a trial on OLM v1.
type extensionTrial struct {
	*trial
	extension cluster.Extension
	versions  []string
}

func newExtensionTrial(t *testing.T, name, mode string, sides ...int) *extensionTrial {
	t.Helper()
	tr := &extensionTrial{
		trial:     newTrialOn(t, name, name, mode, sides...),
		extension: cluster.Extension{Name: name, Package: name, Namespace: name},
	}
	tr.extension.Watches = strings.Join(tr.group.TargetNamespaces, "")
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		return c.CreateInstaller(t.Context(), name, "{"+scaffoldingLabel+": 'true'}")
	})
	t.Cleanup(func() { tr.uninstallWith(context.Background()) })
	return tr
}

// flags returns those that expand a bundle for this trial.
func (tr *extensionTrial) flags(more ...string) []string {
	return append([]string{"--olm=v1", "--namespace=" + tr.namespace, "--install-mode=" + tr.mode, teamLabel}, more...)
}

// offer puts the releases in a catalog. Their images are made without olmlabel.
func (tr *extensionTrial) offer(releases ...release) {
	tr.t.Helper()
	registry := testutil.NewRegistry(tr.t, httptest.NewServer)
	images := [2]map[string]string{{}, {}}
	for i, r := range releases {
		var csv v1alpha1.ClusterServiceVersion
		testutil.Check(tr.t, yaml.Unmarshal(csvOf(tr.t, r.dirs[plain]), &csv))
		csv.Namespace = tr.namespace
		tr.versions = append(tr.versions, csv.Spec.Version.String())
		tr.csvs = append(tr.csvs, csv.Name)
		tr.probes = append(tr.probes, probesFor(&csv, append(tr.namespaces(), "default"))...)
		for _, side := range tr.sides {
			images[side][tr.versions[i]] = fmt.Sprintf("%s/%s:%d", registry.Host, sideNames[side], i)
			pushFolder(tr.t, r.dirs[side], images[side][tr.versions[i]])
		}
	}
	tr.releases = releases
	tr.onBoth(func(side int, c *cluster.Cluster) error {
		return c.ServeClusterCatalog(tr.t.Context(), tr.extension.Package, images[side])
	})
}

func pushFolder(t *testing.T, dir, ref string) {
	t.Helper()
	var layer bytes.Buffer
	w := tar.NewWriter(&layer)
	testutil.Check(t, errors.Join(w.AddFS(os.DirFS(dir)), w.Close()))
	img, err := mutate.AppendLayers(empty.Image, static.NewLayer(layer.Bytes(), mediatypes.DockerUncompressedLayer))
	tag, nameErr := imagename.ParseReference(ref)
	testutil.Check(t, errors.Join(err, nameErr))
	testutil.Check(t, remote.Write(tag, img))
}

func (tr *extensionTrial) install(i int) {
	tr.t.Helper()
	tr.onBoth(func(_ int, c *cluster.Cluster) error {
		return c.InstallExtension(tr.t.Context(), tr.extension, tr.versions[i])
	})
}

func (tr *extensionTrial) uninstallWith(ctx context.Context) {
	tr.t.Helper()
	tr.onBoth(func(_ int, c *cluster.Cluster) error { return c.UninstallExtension(ctx, tr.extension.Name) })
}

// promises returns the plan of a release by object. One that is never expanded promises no label.
func (tr *extensionTrial) promises(i int) map[key]bundle.Object {
	tr.t.Helper()
	r := tr.releases[i]
	out := map[key]bundle.Object{}
	for _, o := range (release{
		dirs:  r.dirs,
		flags: append([]string{"--olm=v1", "--namespace=" + tr.namespace}, r.flags...),
	}).plan(tr.t, tr.mode) {
		if r.flags == nil {
			o = bundle.Object{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
		}
		out[key{o.Kind, o.Namespace, o.Name}] = o
	}
	return out
}

// differences requires exactly the planned objects on both clusters, equal in all but what was promised.
func (tr *extensionTrial) differences(i int) func(plain, expanded snapshot) []string {
	promises := tr.promises(i)
	return func(plain, expanded snapshot) (out []string) {
		for side, have := range []snapshot{plain, expanded} {
			if diff := gocmp.Diff(keysOf(promises), keysOf(have)); diff != "" {
				out = append(out, fmt.Sprintf("objects on the %s cluster (-planned +there):\n%s", sideNames[side], diff))
			}
		}
		for k, o := range plain {
			if diff := gocmp.Diff(o.with(promises[k]), expanded[k]); diff != "" {
				out = append(out, fmt.Sprintf("%s (-plain and promised +expanded):\n%s", k, diff))
			}
		}
		return out
	}
}

func keysOf[V any](objects map[key]V) (out []string) {
	for k := range objects {
		out = append(out, k.String())
	}
	slices.Sort(out)
	return out
}

func (tr *extensionTrial) requireOnlyPromisedLabels(i int) {
	tr.t.Helper()
	if err := tr.settle(catchUp, tr.differences(i)); err != nil {
		tr.t.Fatalf("with %s installed:\n%v", tr.csvs[i], err)
	}
	if tr.requireSameAccess() == 0 {
		tr.t.Fatalf("with %s installed, no request is allowed, so the probes show nothing", tr.csvs[i])
	}
}

// requireAttempts fails if Helm needed a second attempt for a step, on the expanded cluster.
func (tr *extensionTrial) requireAttempts(n int) {
	tr.t.Helper()
	got, err := started[expanded].Releases(tr.t.Context(), tr.extension.Name)
	testutil.Check(tr.t, err)
	if want := append(slices.Repeat([]string{"superseded"}, n-1), "deployed"); !slices.Equal(got, want) {
		tr.t.Fatalf("Helm's releases are %v, want %v", got, want)
	}
}

func (tr *extensionTrial) requireCleanUninstall() {
	tr.t.Helper()
	tr.uninstallWith(tr.t.Context())
	testutil.Check(tr.t,
		tr.settle(catchUp, func(plain, expanded snapshot) []string { return append(keysOf(plain), keysOf(expanded)...) }))
}

// On OLM v0 the CSV's schema gives a webhook its default port. OLM v1 has no such schema.
const withPort = "containerPort: 443\n          targetPort: webhook\n          webhookPath"

// wikiForV1 lacks all that OLM v1 renders twice even from the plain bundle, so that no attempt needs to fail.
func wikiForV1(t *testing.T, name string, replacements ...string) testutil.Tree {
	t.Helper()
	tree := fixture(t, "wiki", name, append([]string{
		"batch}\n                  rules:\n                      - apiGroups: [\"\"]",
		"batch}\n                  rules:\n                      - apiGroups: [batch]",
		"wiki.example.com/page", "example.com/page", "targetPort: webhook\n          webhookPath", withPort,
	}, replacements...)...)
	delete(tree, "manifests/wiki-operator-service.yaml")
	delete(tree, "manifests/wiki-renderer.serviceaccount.json")
	tree["manifests/settings.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
	return tree
}

// shopForV1 lacks the APIService, which OLM v1 refuses.
func shopForV1(t *testing.T, name string, replacements ...string) testutil.Tree {
	t.Helper()
	const csv = "manifests/shop.clusterserviceversion.yaml"
	tree := fixture(t, "shop", name, replacements...)
	tree[csv] = regexp.MustCompile(`(?s)  apiservicedefinitions:.*?8443\n`).ReplaceAllString(tree[csv], "")
	return tree
}
