package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var wikiVersions = []string{"1.0.0", "1.0.1", "1.1.0", "2.0.0"}

// wikis pushes plain versions of the wiki, and returns a function that fills in their images for IMAGE.
func (r theirs) wikis() func(string) string {
	for _, version := range wikiVersions {
		tree := testutil.ReadTree(r.t, fixturePath("wiki"))
		const csv = "manifests/wiki.clusterserviceversion.yaml"
		tree[csv] = strings.ReplaceAll(tree[csv], "1.0.0", version) + "    minKubeVersion: 1.20.0\n"
		mustRun(r.t, "revert", "--push", r.Host+"/theirs/wiki:"+version, tree.Write(r.t, r.t.TempDir()))
	}
	return strings.NewReplacer("IMAGE", r.Host+"/theirs/wiki").Replace
}

const (
	basicTemplate = `schema: olm.template.basic # ours
entries:
- {schema: olm.package, name: wiki, defaultChannel: stable}
- schema: olm.channel
  package: wiki
  name: stable
  entries: [{name: wiki.v1.0.0}, {name: wiki.v1.0.1, replaces: wiki.v1.0.0}, {name: wiki.v1.1.0, replaces: wiki.v1.0.1}]
- {schema: olm.channel, package: wiki, name: fast, entries: [{name: wiki.v2.0.0}]}
- schema: olm.bundle
  image: IMAGE:1.0.0 # the first
- {schema: olm.bundle, image: "IMAGE:1.0.1"}
- {schema: olm.bundle, image: "IMAGE:1.1.0"}
- {schema: olm.bundle, image: "IMAGE:2.0.0"}
`
	semverTemplate = `Schema: olm.semver
Fast:
  Bundles:
  - Image: IMAGE:2.0.0
Stable:
  Bundles:
  - Image: IMAGE:1.0.1
  - Image: IMAGE:1.0.0
  - Image: IMAGE:1.1.0
`
	substitutesTemplate = `schema: olm.template.substitutes
entries:
- {schema: olm.package, name: wiki, defaultChannel: stable}
- {schema: olm.channel, package: wiki, name: stable, entries: [{name: wiki.v1.0.0}]}
- schema: olm.bundle
  name: wiki.v1.0.0
  package: wiki
  image: IMAGE:1.0.0
  properties:
  - {type: olm.package, value: {packageName: wiki, version: 1.0.0}}
  - {type: olm.csv.metadata, value: {displayName: Wiki}}
  relatedImages:
  - image: IMAGE:1.0.0
substitutions:
- {base: wiki.v1.0.0, name: "IMAGE:1.0.1"}
`
)

func TestTemplatesAndChoices(t *testing.T) {
	r := newTheirs(t)
	fill := r.wikis()
	for _, tt := range []struct{ template, flags, want string }{
		{basicTemplate, "--package=wiki", "1.0.0 1.0.1 1.1.0 2.0.0"},
		{basicTemplate, "--heads", "1.1.0 2.0.0"},
		{basicTemplate, "--channel=stable --versions=>1.0.0", "1.0.1 1.1.0"},
		{semverTemplate, "--channel=stable --heads", "1.0.1 1.1.0"},
		{semverTemplate + "Candidate: {Bundles: [{Image: 'IMAGE:2.0.0'}]}\n", "--channel=fast-v2.0", "2.0.0"},
		{semverTemplate + "GenerateMajorChannels: true\n", "--channel=stable --heads", "1.1.0"},
		{substitutesTemplate, "--heads", "1.0.1"},
		{substitutesTemplate, "--channel=stable", "1.0.0 1.0.1"},
	} {
		original := testutil.Tree{"t.yaml": fill(tt.template)}
		dir := original.Write(t, t.TempDir())
		args := r.relabel(filepath.Join(dir, "t.yaml"),
			append(strings.Fields(tt.flags), "--namespace=docs", "--label=team=a")...)
		if _, _, err := olmlabel(t, append(args, "--check")...); !errors.Is(err, exitCode(exitFindings)) {
			t.Fatalf("%s: --check before gave %v", tt.flags, err)
		}
		mustRun(t, args...)
		mustRun(t, append(args, "--check")...)
		after := testutil.ReadTree(t, dir)["t.yaml"]
		changed := slices.DeleteFunc(slices.Clone(wikiVersions), func(v string) bool {
			return strings.Contains(after, "/wiki:"+v) || !strings.Contains(tt.template, "IMAGE:"+v)
		})
		same(t, "relabelled with "+tt.flags, tt.want, strings.Join(changed, " "))

		mustRun(t, "catalog", dir, "--revert")
		same(t, "reverted", strings.ReplaceAll(original["t.yaml"], "'", `"`),
			strings.ReplaceAll(testutil.ReadTree(t, dir)["t.yaml"], "'", `"`))
	}
}

func TestAWholeEntryInATemplateGetsTheLabels(t *testing.T) {
	r := newTheirs(t)
	withoutSubstitutions, _, _ := strings.Cut(r.wikis()(substitutesTemplate), "substitutions:")
	dir := testutil.Tree{"t.yaml": withoutSubstitutions}.Write(t, t.TempDir())
	mustRun(t, r.relabel(dir, "--namespace=docs", "--label=team=owls")...)
	if after := testutil.ReadTree(t, dir)["t.yaml"]; !strings.Contains(after, "team: owls") {
		t.Errorf("olm.csv.metadata lacks the label:\n%s", after)
	}
}

func TestEachOLMPicksItsOwnBundle(t *testing.T) {
	r := newTheirs(t)
	dir := testutil.Tree{"t.yaml": r.wikis()(basicTemplate)}.Write(t, t.TempDir())
	for olm, want := range map[string]string{"v0": "wiki.v1.1.0", "v1": "wiki.v2.0.0"} {
		if got := mustRun(t, "plan", "--olm", olm, "--package=wiki", dir); !strings.Contains(got, want) {
			t.Errorf("on %s, want %s:\n%s", olm, want, got)
		}
	}
}

func TestOneSummaryAndNoSecondPush(t *testing.T) {
	r := newTheirs(t)
	template := testutil.Tree{"t.yaml": r.wikis()(basicTemplate)}
	for _, want := range []string{"4 bundles: 4 pushed.", "4 bundles: 4 already pushed."} {
		_, stderr, err := olmlabel(t, r.relabel(template.Write(t, t.TempDir()), "--namespace=docs")...)
		if err != nil ||
			!strings.Contains(stderr, want) ||
			strings.Count(stderr, "note: ") != 1 ||
			!strings.Contains(stderr, "(4 of this sort)") {
			t.Fatalf("want %q, got %v:\n%s", want, err, stderr)
		}
		r.Inject(func(_ http.ResponseWriter, req *http.Request, _ http.Handler) bool {
			if req.Method != http.MethodGet && req.Method != http.MethodHead {
				t.Errorf("the second run sent %s %s", req.Method, req.URL)
			}
			return false
		})
	}
}

func TestARenderedCatalogReverts(t *testing.T) {
	r := newTheirs(t)
	for _, flags := range [][]string{nil, {"-o", "yaml", "--migrate"}} {
		original := testutil.Tree{"index": r.entry(r.image("shop"), flags...)}
		dir := original.Write(t, t.TempDir())
		mustRun(t, r.relabel(dir, "--package=shop", "--namespace=a", "--label=team=a")...)
		mustRun(t, r.relabel(dir, "--package=shop", "--namespace=b", "--annotation=note=b", "--pods")...)
		mustRun(t, "catalog", dir, "--package=shop", "--revert")
		same(t, "reverted", original, testutil.ReadTree(t, dir))
	}

	// This image does not say which it was made of.
	pushed := strings.TrimSpace(mustRun(t, "expand", "--edit-only", "--push",
		r.Host+"/ours/shop:old", fixturePath("shop")))
	dir := testutil.Tree{"index": r.entry(pushed)}.Write(t, t.TempDir())
	_, stderr, _ := olmlabel(t, "catalog", dir, "--package=shop", "--revert")
	same(t, "a warning", true, strings.Contains(stderr, "does not say which it was made of [origin-unknown]"))
	mustRun(t, r.relabel(dir, "--package=shop", "--revert")...)
	plain := mustRun(t, "revert", "--push", r.Host+"/ours/shop:plain", fixturePath("shop"))
	same(t, "image", strings.TrimSpace(plain), pushedImage.FindString(testutil.ReadTree(t, dir)["index"]))
}

func TestADeadRegistryIsNotAskedForEveryEntry(t *testing.T) {
	r := testutil.NewRegistry(t, httptest.NewServer)
	var requests atomic.Int64
	r.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		requests.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	})
	var catalog strings.Builder
	entries := 50 * runtime.GOMAXPROCS(0)
	for i := range entries {
		fmt.Fprintf(&catalog,
			`{"schema": "olm.bundle", "package": "a", "name": "a%d", "image": "%s/theirs:%[1]d"}`+"\n", i, r.Host)
	}
	_, stderr, _ := olmlabel(t, "catalog", testutil.Tree{"index.json": catalog.String()}.Write(t, t.TempDir()),
		"--package=a", "--push-to", r.Host+"/ours")
	if requests.Load() >= int64(entries) || !strings.Contains(stderr, "their registry was down") {
		t.Errorf("%d requests for %d entries:\n%s", requests.Load(), entries, stderr)
	}
}

func TestAStrayFileInACatalogIsRefused(t *testing.T) {
	dir := testutil.Tree{"stray": ""}.Write(t, t.TempDir())
	for size, want := range map[int64]string{
		100 << 20: "stray: a document is too large",
		3 << 30:   "stray: the file is over the limit",
	} {
		testutil.Check(t, os.Truncate(filepath.Join(dir, "stray"), size))
		if _, stderr, _ := olmlabel(t, "catalog", dir, "--package=a", "--revert"); !strings.Contains(stderr, want) {
			t.Errorf("want %q, got %.300s", want, stderr)
		}
	}
}

func TestRenderAndPushSpellATagAlike(t *testing.T) {
	tree := plainShop(t)
	name := testutil.NewRegistry(t, httptest.NewServer).Host + "/shop:v"
	tree[shopCSV] = strings.Replace(tree[shopCSV], "  version: 1.0.0", "  version: 1.0.0+7", 1)
	dir := tree.Write(t, t.TempDir())
	_, pushed, _ := olmlabel(t, "expand", "--edit-only", "--push", name+"{{.Version}}", dir)
	rendered := mustRun(t, "render", "--edit-only", "--image-ref-template", name+"{{.Version}}", dir)
	same(t, "both have the tag", true,
		strings.Contains(pushed, name+"1.0.0_7") && strings.Contains(rendered, name+"1.0.0_7"))
}
