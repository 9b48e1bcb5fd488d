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

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func opm() string { return filepath.Join(*olmBin, "opm") }

// tryOPM runs opm against the test's own registry. It pulls nothing without a signature policy,
// and "alpha bundle validate" pays no heed to --use-http.
func tryOPM(t *testing.T, args ...string) (stdout, stderr []byte, code int) {
	t.Helper()
	home := homeForOPM(t)
	return tryProgram(t, "env",
		append([]string{"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), opm(), "--use-http"},
			args...)...)
}

func homeForOPM(t *testing.T) string {
	return testutil.Tree{
		".config/containers/policy.json":     `{"default": [{"type": "insecureAcceptAnything"}]}`,
		".config/containers/registries.conf": "[[registry]]\nlocation = '127.0.0.1'\ninsecure = true\n",
	}.Write(t, t.TempDir())
}

func opmRender(t *testing.T, image string) []byte {
	t.Helper()
	stdout, stderr, code := tryOPM(t, "render", "-o", "yaml", image)
	if code != 0 {
		t.Fatalf("opm render: %s", stderr)
	}
	return stdout
}

func TestOPMTakesRelabelledTemplates(t *testing.T) {
	t.Parallel()
	host := testutil.NewRegistry(t, httptest.NewServer).Host
	for _, version := range []string{"1.0.0", "1.0.1"} {
		runOlmlabel(t, "revert", "--push", host+"/theirs:"+version,
			fixture(t, "wiki", "wiki", "1.0.0", version).Write(t, t.TempDir()))
	}
	for kind, template := range map[string]string{
		"semver": "Schema: olm.semver\nStable:\n  Bundles:\n  - Image: %[1]s:1.0.0\n  - Image: %[1]s:1.0.1\n",
		"basic": `{"schema": "olm.template.basic", "entries": [
  {"schema": "olm.package", "name": "wiki", "defaultChannel": "stable"},
  {"schema": "olm.channel", "package": "wiki", "name": "stable",
   "entries": [{"name": "wiki.v1.0.0"}, {"name": "wiki.v1.0.1", "replaces": "wiki.v1.0.0"}]},
  {"schema": "olm.bundle", "image": "%[1]s:1.0.0"}, {"schema": "olm.bundle", "image": "%[1]s:1.0.1"}]}`,
	} {
		file := filepath.Join(testutil.Tree{"template": fmt.Sprintf(template, host+"/theirs")}.Write(t, t.TempDir()),
			"template")
		runOlmlabel(t, "catalog", file, "--push-to", host+"/ours", "--namespace=docs", teamLabel)
		rendered, stderr, _ := tryOPM(t, "alpha", "render-template", kind, "-o", "yaml",
			"--migrate-level=bundle-object-to-csv-metadata", file)
		if bytes.Count(rendered, []byte(teamKey+": payments")) != 2 || bytes.Contains(rendered, []byte("/theirs")) {
			t.Fatalf("%s: opm renders:\n%s%s", kind, rendered, stderr)
		}
		runProgram(t, opm(), "validate", testutil.Tree{"index.yaml": string(rendered)}.Write(t, t.TempDir()))

		// olmlabel refuses a comment above the first document because opm does.
		commented := testutil.Tree{"index.yaml": "# Copyright\n" + string(rendered)}.Write(t, t.TempDir())
		if _, _, code := tryOPM(t, "validate", commented); code == 0 {
			t.Error("opm accepts a comment above the first ---")
		}
	}
}

// The bundles that --heads relabels are the heads of the channels that opm renders.
func TestTemplateHeadsAreOPMs(t *testing.T) {
	t.Parallel()
	host := testutil.NewRegistry(t, httptest.NewServer).Host
	for _, version := range []string{"1.0.0", "1.0.1", "1.1.0"} {
		dir := fixture(t, "wiki", "wiki", "1.0.0", version).Write(t, t.TempDir())
		runOlmlabel(t, "revert", "--push", host+"/theirs:"+version, dir)
	}
	const semver = "schema: olm.semver\nstable: {bundles: [{image: 'IMAGE:1.0.0'}, {image: 'IMAGE:1.0.1'}, {image: " +
		"'IMAGE:1.1.0'}]}\n"
	const substitutes = `schema: olm.template.substitutes
entries:
- {schema: olm.package, name: wiki, defaultChannel: stable}
- {schema: olm.channel, package: wiki, name: stable, entries: [{name: wiki.v1.0.0}]}
- schema: olm.bundle
  package: wiki
  name: wiki.v1.0.0
  image: IMAGE:1.0.0
  properties: [{type: olm.package, value: {packageName: wiki, version: 1.0.0}}]
substitutions: [{base: wiki.v1.0.0, name: "IMAGE:1.0.1"}]
`
	for _, template := range []string{semver, semver + "generateMajorChannels: true\n", substitutes} {
		dir := testutil.Tree{"t.yaml": strings.ReplaceAll(template, "IMAGE", host+"/theirs")}.Write(t, t.TempDir())
		runOlmlabel(t, "catalog", dir, "--heads", "--push-to", host+"/ours", "--namespace=docs", teamLabel)
		rendered, stderr, _ := tryOPM(t, "alpha", "render-template", filepath.Join(dir, "t.yaml"))
		config, err := declcfg.LoadReader(bytes.NewReader(rendered))
		testutil.Check(t, err)
		packages, err := declcfg.ConvertToModel(*config)
		if err != nil || packages["wiki"] == nil {
			t.Fatalf("opm renders no catalog of\n%s%v %s", template, err, stderr)
		}
		heads := map[string]bool{}
		for _, channel := range packages["wiki"].Channels {
			head, err := channel.Head()
			testutil.Check(t, err)
			heads[head.Name] = true
		}
		for _, b := range config.Bundles {
			if relabelled := strings.Contains(b.Image, "/ours"); relabelled != heads[b.Name] {
				t.Errorf("%s has the image %s, and the heads are %v:\n%s", b.Name, b.Image, heads, template)
			}
		}
	}
}

// A third party's catalog is installed on one cluster, and the relabelled catalog on the other.
func TestRelabelledCatalog(t *testing.T) {
	t.Parallel()
	const name = "third"
	flags := []string{teamLabel, "--namespace=" + name}
	host := testutil.NewRegistry(t, httptest.NewServer).Host
	r := newRelease(t, fixture(t, "wiki", name), flags...)
	theirs := host + "/theirs/bundle:v1"
	runOlmlabel(t, "revert", "--push", theirs, r.dirs[plain])
	original := testutil.Tree{"index.yaml": fmt.Sprintf(
		"---\n{schema: olm.package, name: %s, defaultChannel: stable}\n---\n"+
			"{schema: olm.channel, package: %[1]s, name: stable, entries: [{name: %[1]s.v1.0.0}]}\n%s",
		name, opmRender(t, theirs))}
	dirs := [2]string{original.Write(t, t.TempDir()), original.Write(t, t.TempDir())}

	runOlmlabel(t,
		append([]string{"catalog", dirs[expanded], "--package", name, "--push-to", host + "/ours/bundle"}, flags...)...)
	runProgram(t, opm(), "validate", dirs[expanded])
	rewritten := testutil.ReadTree(t, dirs[expanded])["index.yaml"]
	pushed := regexp.MustCompile(`\S+/ours/bundle@\S+`).FindString(rewritten)
	if entry := opmRender(t, pushed); !strings.HasSuffix(rewritten, string(entry)) {
		t.Errorf("the entry is not what opm renders of %s", pushed)
	}

	tr := newTrial(t, name, name, "OwnNamespace")
	tr.releases = []release{r}
	tr.csvs = []string{name + ".v1.0.0"}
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
		t.Errorf("with %q, opm exits with %d after %d bytes, and olmlabel with %d after %d:\n%s",
			flags, opmCode, len(want), code, len(got), stderr)
	}
	return opmCode == 0
}

const imageTemplate = "--alpha-image-ref-template=example.com/{{.Package}}/{{.Name}}:v{{.Version}}"

var renderFlags = [][]string{
	nil,
	{"-o", "yaml", imageTemplate},
	{imageTemplate, "--migrate-level=bundle-object-to-csv-metadata"},
}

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

// "opm alpha bundle validate" has the rules for kinds and metadata that operator-sdk has.
func TestCheckFailsWhereOPMDoes(t *testing.T) {
	t.Parallel()
	host := testutil.NewRegistry(t, httptest.NewServer).Host
	refused := 0
	refusal := func(dir string) error {
		pushFolder(t, dir, host+"/bundle:v1")
		for _, args := range [][]string{
			{"render", dir},
			{"alpha", "bundle", "validate", "--image-builder=none", "--tag", host + "/bundle:v1"},
		} {
			if _, stderr, code := tryOPM(t, args...); code != 0 {
				return fmt.Errorf("opm %s exits with %d: %s", args[0], code, stderr)
			}
		}
		return nil
	}
	expandedShop := func() testutil.Tree { return testutil.ReadTree(t, filepath.Join("..", "testdata", "golden", "shop")) }
	if err := refusal(expandedShop().Write(t, t.TempDir())); err != nil {
		t.Fatalf("opm refuses the sound bundle, so this shows nothing: %v", err)
	}
	for name, change := range testutil.Refused {
		dir := change(expandedShop()).Write(t, t.TempDir())
		if refusal(dir) == nil {
			continue
		}
		refused++
		stdout, _, _ := tryProgram(t, *olmlabel, "check", dir)
		if !regexp.MustCompile(`\[(not-installable|bundle-validation|label-not-text|cannot-run)\]`).Match(stdout) {
			t.Errorf("opm refuses %s, and check says:\n%s", name, stdout)
		}
	}
	if t.Logf("opm refuses %d of %d", refused, len(testutil.Refused)); refused < len(testutil.Refused)/2 {
		t.Error("that is too few")
	}
}
