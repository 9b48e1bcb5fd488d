package bundle_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// "generate bundle" writes its own files again, and leaves all others.
func TestSDKProjectThroughAVersionBump(t *testing.T) {
	project := filepath.Join(testutil.Shared(t), "sdk-project")
	stream, err := os.ReadFile(filepath.Join(project, "kustomize-output.yaml"))
	testutil.Check(t, err)
	opts := bundle.Options{Namespace: "my-ns", Labels: map[string]string{"app.kubernetes.io/version": "{{.Version}}"}}
	opts.FromManifests, err = bundle.ParseManifests("stdin", stream)
	testutil.Check(t, err)

	generated := testutil.ReadTree(t, filepath.Join(project, "bundle"))
	working := expand(t, generated, opts)
	for _, version := range []string{"0.0.1", "0.0.2"} {
		replace(t, generated, "manifests/memcached-operator.clusterserviceversion.yaml", "0.0.1", version)
		maps.Copy(working, generated)
		working = expand(t, working, opts)
		same(t, "bundle at "+version, expand(t, generated, opts), working)

		role := working["manifests/olmlabel_memcached-operator-controller-manager_2-role.yaml"]
		if !strings.Contains(role, "app.kubernetes.io/version: "+version) ||
			!strings.Contains(role, "app.kubernetes.io/managed-by: kustomize") {
			t.Errorf("the Role lacks the version or a recovered label:\n%s", role)
		}
	}
}
