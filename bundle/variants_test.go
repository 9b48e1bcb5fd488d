package bundle_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

func toJSON(t *testing.T, content, indent string) string {
	t.Helper()
	compact, err := yaml.YAMLToJSON([]byte(content))
	testutil.Check(t, err)
	if indent == "" {
		return string(compact)
	}
	var out bytes.Buffer
	testutil.Check(t, json.Indent(&out, compact, "", indent))
	return out.String()
}

// restyle writes a file again through a YAML library.
func restyle(t *testing.T, content string, indent int, visit func(*yamlv3.Node)) string {
	t.Helper()
	var root yamlv3.Node
	testutil.Check(t, yamlv3.Unmarshal([]byte(content), &root))
	var walk func(*yamlv3.Node)
	walk = func(n *yamlv3.Node) {
		visit(n)
		for _, child := range n.Content {
			walk(child)
		}
	}
	walk(&root)
	var out strings.Builder
	enc := yamlv3.NewEncoder(&out)
	enc.SetIndent(indent)
	testutil.Check(t, enc.Encode(&root))
	return out.String()
}

// saved holds ways to save a file. With sameBytes, saving and expanding give the same in either order.
var saved = map[string]struct {
	save      func(*testing.T, string) string
	sameBytes bool
}{
	"CRLF":             {func(_ *testing.T, s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }, true},
	"BOM":              {func(_ *testing.T, s string) string { return "\ufeff" + s }, true},
	"no final newline": {func(_ *testing.T, s string) string { return strings.TrimSuffix(s, "\n") }, true},
	"document marks":   {func(_ *testing.T, s string) string { return "# Grüße, 世界\n---\n" + s + "---\n" }, true},
	"JSON":             {func(t *testing.T, s string) string { return toJSON(t, s, "\t") }, false},
	"JSON on one line": {func(t *testing.T, s string) string { return toJSON(t, s, "") }, false},
	"seven spaces":     {func(t *testing.T, s string) string { return restyle(t, s, 7, func(*yamlv3.Node) {}) }, false},
	"comments anywhere": {func(_ *testing.T, s string) string {
		return regexp.MustCompile(`(?m)^ *(labels?|metadata):$`).
			ReplaceAllString(s, "$0 # é: {\n# labels:\n\n             # x")
	}, false},
	"flow maps": {func(t *testing.T, s string) string {
		return restyle(t, s, 2, func(n *yamlv3.Node) {
			for i := 0; i+1 < len(n.Content); i++ {
				if n.Kind == yamlv3.MappingNode && strings.HasPrefix(n.Content[i].Value, "label") {
					n.Content[i+1].Style = yamlv3.FlowStyle
				}
			}
		})
	}, false},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := expand(t, fixture(t, "shop"), pinned)
	for name, v := range saved {
		t.Run(name, func(t *testing.T) {
			in := fixture(t, "shop")
			for file := range in {
				in[file] = v.save(t, in[file])
			}
			got := expand(t, in, pinned)
			same(t, "number of files", len(clean), len(got))
			for file, want := range clean {
				if _, authored := in[file]; authored && v.sameBytes {
					same(t, file, v.save(t, want), got[file])
				} else if file != lock.Path {
					same(t, file, toJSON(t, want, " "), toJSON(t, got[file], " "))
				}
			}
			same(t, "second run", got, expand(t, got, pinned))
			same(t, "reverted", in, revert(t, got))
		})
	}
}

// One map serves as the selector, the pod's labels and the Deployment's.
func TestAnEditDoesNotLeakThroughAnAlias(t *testing.T) {
	in := fixture(t, "shop")
	replace(t, in, shopCSV, "        label:\n          app.kubernetes.io/component: controller\n",
		"        label: &same\n          app: shop-manager\n")
	replace(t, in, shopCSV, "matchLabels:\n              app: shop-manager\n", "matchLabels: *same\n")
	replace(t, in, shopCSV, "labels:\n                app: shop-manager\n", "labels:\n                <<: *same\n")
	got := expand(t, in, bundle.Options{Labels: team, Namespace: "my-ns", Pods: true})

	var c v1alpha1.ClusterServiceVersion
	testutil.Check(t, yaml.Unmarshal([]byte(got[shopCSV]), &c))
	d := c.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0]
	same(t, "selector", map[string]string{"app": "shop-manager"}, d.Spec.Selector.MatchLabels)
	same(t, "labels", "payments payments", d.Label["example.com/team"]+" "+d.Spec.Template.Labels["example.com/team"])
	same(t, "a pod label on the Deployment", "", d.Label["sidecar.istio.io/inject"])
	same(t, "reverted", in, revert(t, got))
}

func TestAWindowsCheckoutOfAnExpandedBundleIsUpToDate(t *testing.T) {
	tree := expand(t, fixture(t, "shop"), pinned)
	for file := range tree {
		tree[file] = strings.ReplaceAll(tree[file], "\n", "\r\n")
	}
	same(t, "second run", tree, expand(t, tree, pinned))
}

func TestFileModesStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	dir := fixture(t, "shop").Write(t, t.TempDir())
	name := filepath.Join(dir, shopCSV)
	testutil.Check(t, os.Chmod(name, 0o550))
	expandDir(t, dir, pinned)
	info, err := os.Stat(name)
	testutil.Check(t, err)
	same(t, "mode", 0o550, info.Mode().Perm())
}
