package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// olmlabel runs a command in this process, where a test can put faults into its registry.
func olmlabel(t *testing.T, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, errOut bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&errOut)
	err = root.ExecuteContext(t.Context())
	if err != nil {
		errOut.WriteString(err.Error())
	}
	return out.String(), errOut.String(), err
}

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, err := olmlabel(t, args...)
	if err != nil {
		t.Fatalf("olmlabel %q: %s", args, stderr)
	}
	return stdout
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.3000s", what, diff)
	}
}

// theirs is a registry with an image of each fixture. They have labels already, so that render takes them.
type theirs struct {
	*testutil.Registry
	t *testing.T
}

func newTheirs(t *testing.T) theirs {
	r := theirs{testutil.NewRegistry(t, httptest.NewServer), t}
	for _, name := range []string{"shop", "wiki", "backup"} {
		mustRun(t, "expand", "--edit-only", "--label=vendor=them", "--push", r.image(name),
			filepath.Join("..", "..", "testdata", name))
	}
	return r
}

func (r theirs) image(name string) string { return r.Host + "/theirs/" + name + ":v1" }

func (r theirs) entry(image string, flags ...string) string {
	return mustRun(r.t, append([]string{"render", "docker://" + image}, flags...)...)
}

func (r theirs) relabel(dir string, flags ...string) []string {
	return append([]string{"catalog", dir, "--push-to", r.Host + "/ours/{{.Package}}"}, flags...)
}

var pushedImage = regexp.MustCompile(`[\d.:]+/ours/\w+@sha256:[0-9a-f]{64}`)

// The entry must become what rendering the new image gives, and no other byte may change.
func TestCatalogEntriesInEveryForm(t *testing.T) {
	const (
		yamlBefore = "# Kept by hand.\nschema: olm.package\nname: shop\n---\nschema: example.notes\npackage: shop\n" +
			"text: >\n  folded\n  text\n"
		jsonBefore = `{"schema":"olm.channel",   "package": "shop", "name": "stable", "entries": [{"name": "shop.v1.0.0"}]}` +
			"\n"
	)
	crlf := func(s string) string {
		s = strings.Replace(s, "\n    labels:\n", "\n    labels:\n      a.a/maintainers: own\n", 1)
		return strings.ReplaceAll(s, "\n", "\r\n")
	}
	commented := func(s string) string {
		return strings.Replace(s, "\nproperties:\n", "\nproperties: # ours\n- {type: example.tier, value: gold}\n", 1)
	}
	for name, tt := range map[string]struct {
		before string
		flags  []string
		style  func(string) string
	}{
		"inlined.json":  {jsonBefore, nil, strings.Clone},
		"inlined.yaml":  {yamlBefore, []string{"-o", "yaml"}, commented},
		"metadata.json": {jsonBefore, []string{"--migrate"}, crlf},
		"metadata.yaml": {yamlBefore, []string{"-o", "yaml", "--migrate"}, crlf},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTheirs(t)
			other := r.entry(r.image("wiki"), tt.flags...)
			catalog := func(image string) testutil.Tree {
				return testutil.Tree{
					name:           tt.style(tt.before + r.entry(image, tt.flags...) + other),
					"README.md":    "not: [a catalog",
					".indexignore": "README.md\n",
				}
			}
			dir := catalog(r.image("shop")).Write(t, t.TempDir())
			// The second set of flags takes stand-ins away again.
			for _, flags := range [][]string{
				{"--namespace=a", "--label=a.example/team=a"},
				{"--any-namespace", "--label=a.example/cost=7"},
			} {
				args := r.relabel(dir, append(flags, "--package=shop")...)
				before := testutil.ReadTree(t, dir)
				diff := mustRun(t, append(args, "--dry-run")...)
				same(t, "after a dry run", before, testutil.ReadTree(t, dir))
				planned := pushedImage.FindAllString(diff, -1)
				image := planned[len(planned)-1]
				if _, _, err := olmlabel(t, "plan", "docker://"+image); err == nil {
					t.Fatal("the dry run pushed", image)
				}
				for range 2 {
					mustRun(t, args...)
					same(t, "catalog", catalog(image), testutil.ReadTree(t, dir))
				}
			}
		})
	}
}

func TestCatalogChangesOnlyAfterEveryPush(t *testing.T) {
	r := newTheirs(t)
	tree := testutil.Tree{
		"shop/index.json": r.entry(r.image("shop")),
		"wiki/index.yaml": r.entry(r.image("wiki"), "-o", "yaml"),
	}
	dir := tree.Write(t, t.TempDir())
	config := filepath.Join(testutil.Tree{
		"c.yaml": "formatVersion: 1\npackages:\n  shop: {namespace: one, labels: {team: a}}\n" +
			"  wiki: {namespace: two, labels: {team: b}}\n",
	}.Write(t, t.TempDir()), "c.yaml")

	r.Inject(func(w http.ResponseWriter, req *http.Request, _ http.Handler) bool {
		refused := req.Method == http.MethodPut && strings.Contains(req.URL.Path, "/ours/wiki/manifests/")
		if refused {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return refused
	})
	_, stderr, err := olmlabel(t, r.relabel(dir, "--config", config)...)
	if err == nil || !strings.Contains(stderr, "wiki.v1.0.0: ") {
		t.Fatalf("got %v: %s", err, stderr)
	}
	same(t, "catalog", tree, testutil.ReadTree(t, dir))

	// What a killed run left is neither read nor kept.
	r.Inject(nil)
	testutil.Tree{"shop/.olmlabel-" + strings.Repeat("A", 26) + ".tmp": tree["shop/index.json"][:100]}.Write(t, dir)
	mustRun(t, r.relabel(dir, "--config", config)...)
	after := testutil.ReadTree(t, dir)
	same(t, "files", 2, len(after))
	for file, want := range map[string]string{
		"shop/index.json": `(?s)"pinnedTo": "one".*"team": "a"`,
		"wiki/index.yaml": `(?s)"pinnedTo": "two".*"team": "b"`,
	} {
		plan := mustRun(t, "plan", "-o", "json", "docker://"+pushedImage.FindString(after[file]))
		if !regexp.MustCompile(want).MatchString(plan) {
			t.Errorf("%s: the new image does not match %s", file, want)
		}
	}
}

func TestBadCatalogs(t *testing.T) {
	r := newTheirs(t)
	entry := func(image string) string {
		return "schema: olm.package\nname: shop\n---\nschema: olm.bundle\npackage: shop\nname: shop.v1.0.0\nimage: " + image +
			"\n"
	}
	for want, content := range map[string]string{
		`index.yaml:7: shop.v1.0.0 has no image`:          entry(`""`),
		`index.yaml:7: the image of shop.v1.0.0 holds an`: entry(r.image("wiki")),
		`the registry has no such image`:                  entry(r.image("none")),
		`index.yaml:9: opm cannot read`:                   entry(r.image("shop")) + "---\n: [\n",
		`did you mean "shops"`:                            strings.ReplaceAll(entry(r.image("shop")), "shop\n", "shops\n"),
		`a document has no schema`:                        entry(r.image("shop")) + "---\nformatVersion: 1\n",
		`index.yaml:2: there is nothing but a comment`:    "# Copyright\n---\n" + entry(r.image("shop")),
		`found no olm.bundle entry`:                       "",
	} {
		tree := testutil.Tree{"index.yaml": content}
		dir := tree.Write(t, t.TempDir())
		_, stderr, err := olmlabel(t, r.relabel(dir, "--package=shop", "--any-namespace")...)
		if err == nil || !strings.Contains(stderr, want) {
			t.Errorf("want %q, got %v: %s", want, err, stderr)
		}
		same(t, "catalog", tree, testutil.ReadTree(t, dir))
	}
}
