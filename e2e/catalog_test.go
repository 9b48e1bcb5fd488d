package e2e

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/testutil"
)

func opm() string { return filepath.Join(*olmBin, "opm") }

// opmRender renders an image of the test's own registry. opm pulls nothing without a signature policy.
func opmRender(t *testing.T, image string) []byte {
	t.Helper()
	home := testutil.Tree{".config/containers/policy.json": `{"default": [{"type": "insecureAcceptAnything"}]}`}.Write(t, t.TempDir())
	return runProgram(t, "env", "HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, ".config"), opm(), "render", "--use-http", "-o", "yaml", image)
}

// A third party's catalog is installed on one cluster, and the relabelled catalog on the other.
func TestRelabelledCatalog(t *testing.T) {
	t.Parallel()
	const name = "third"
	flags := []string{teamLabel, "--namespace=" + name}
	host, r := testutil.NewRegistry(t, httptest.NewServer).Host, newRelease(t, fixture(t, "wiki", name), flags...)
	theirs := host + "/theirs/bundle:v1"
	runOlmlabel(t, "revert", "--push", theirs, r.dirs[plain])
	original := testutil.Tree{"index.yaml": fmt.Sprintf(
		"---\n{schema: olm.package, name: %s, defaultChannel: stable}\n---\n{schema: olm.channel, package: %[1]s, name: stable, entries: [{name: %[1]s.v1.0.0}]}\n%s",
		name, opmRender(t, theirs))}
	dirs := [2]string{original.Write(t, t.TempDir()), original.Write(t, t.TempDir())}

	runOlmlabel(t, append([]string{"catalog", dirs[expanded], "--package", name, "--push-to", host + "/ours/bundle"}, flags...)...)
	runProgram(t, opm(), "validate", dirs[expanded])
	rewritten := testutil.ReadTree(t, dirs[expanded])["index.yaml"]
	pushed := regexp.MustCompile(`\S+/ours/bundle@\S+`).FindString(rewritten)
	if entry := opmRender(t, pushed); !strings.HasSuffix(rewritten, string(entry)) {
		t.Errorf("the entry is not what opm renders of %s", pushed)
	}

	tr := newTrial(t, name, name, "OwnNamespace")
	tr.releases, tr.csvs = []release{r}, []string{name + ".v1.0.0"}
	tr.onBoth(func(side int, c *cluster.Cluster) error {
		catalog := &cluster.Catalog{Package: name, CSVs: tr.csvs}
		if err := c.ServeFolder(t.Context(), dirs[side], catalog); err != nil {
			return err
		}
		return c.Subscribe(t.Context(), name, tr.group, catalog)
	})
	tr.install(0)
	tr.requireOnlyPromisedLabels(0)
	tr.sides = []int{expanded, plain}
	tr.requireVerify(0, `warning: OperatorCondition \S+ lacks .* which this bundle does not deliver`, "docker://"+pushed)
	tr.requireVerify(1, `0 errors`, "--strict", "docker://"+pushed)
}

// sameAsOPM reports whether opm can render the bundle at all.
func sameAsOPM(t *testing.T, dir string, flags ...string) bool {
	t.Helper()
	r := newRelease(t, testutil.ReadTree(t, dir), teamLabel, "--namespace=my-ns")
	want, _, opmCode := tryProgram(t, opm(), slices.Concat([]string{"render", r.dirs[expanded]}, flags)...)
	got, stderr, code := tryProgram(t, *olmlabel, slices.Concat([]string{"render", dir}, r.flags, flags)...)
	if (opmCode == 0) != (code == 0) || !bytes.Equal(want, got) {
		t.Errorf("with %q, opm exits with %d after %d bytes, and olmlabel with %d after %d:\n%s", flags, opmCode, len(want), code, len(got), stderr)
	}
	return opmCode == 0
}

const imageTemplate = "--alpha-image-ref-template=example.com/{{.Package}}/{{.Name}}:v{{.Version}}"

var renderFlags = [][]string{nil, {"-o", "yaml", imageTemplate}, {imageTemplate, "--migrate-level=bundle-object-to-csv-metadata"}}

func TestRenderEqualsOPM(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"shop", "wiki"} {
		for _, flags := range renderFlags {
			if !sameAsOPM(t, filepath.Join("..", "testdata", name), flags...) {
				t.Errorf("opm cannot render %s", name)
			}
		}
	}
}

func TestRenderEqualsOPMOnPublicBundles(t *testing.T) {
	if !*public {
		t.Skip(`run "make e2e-public"`)
	}
	root, dirs := testutil.PublicBundles(t)
	for i, dir := range dirs {
		t.Run(strings.TrimPrefix(dir, root+"/"), func(t *testing.T) {
			t.Parallel()
			if !sameAsOPM(t, dir, renderFlags[i%len(renderFlags)]...) {
				t.Skip("neither can render it")
			}
		})
	}
}
