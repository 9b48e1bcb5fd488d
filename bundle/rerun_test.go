package bundle_test

import (
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

const shopCSV = "manifests/shop.clusterserviceversion.yaml"

func TestARunLeavesNoTraceOfTheLast(t *testing.T) {
	runs := []bundle.Options{
		pinned,
		{
			Labels:          map[string]string{"other": "1.10", "example.com/team": "risk"},
			Namespace:       "elsewhere",
			ServiceAccounts: true,
			Pods:            true,
		},
		{Labels: map[string]string{"a": "b"}, AnyNamespace: true},
		{Labels: team, EditOnly: true},
	}
	for name := range goldenRuns {
		for _, first := range runs {
			expanded := expand(t, fixture(t, name), first)
			for _, second := range runs {
				same(t, name, expand(t, fixture(t, name), second), expand(t, expanded, second))
			}
		}
	}
}

// Each edit is made to a plain and to an expanded bundle. Expanding must then give the same for both.
func TestEditsBetweenRuns(t *testing.T) {
	edits := map[string]func(*testing.T, testutil.Tree){
		"next version, in a renamed file": func(t *testing.T, tree testutil.Tree) {
			replace(t, tree, shopCSV, "name: shop.v1.0.0", "name: shop.v1.1.0")
			replace(t, tree, shopCSV, "shop\n        app.kubernetes.io/version: 1.0.0",
				"shop\n        app.kubernetes.io/version: 1.1.0")
			replace(t, tree, shopCSV, "[get, update]", "[get]")
			tree["manifests/shop.v1.1.0.clusterserviceversion.yaml"] = tree[shopCSV]
			delete(tree, shopCSV)
		},
		"CSV name replaced in every file": func(_ *testing.T, tree testutil.Tree) {
			for file := range tree {
				tree[file] = strings.ReplaceAll(tree[file], "shop.v1.0.0", "shop.v2.0.0")
			}
		},
		"deployment renamed": func(t *testing.T, tree testutil.Tree) {
			replace(t, tree, shopCSV, "- name: shop-reports", "- name: shop-sales")
			replace(t, tree, shopCSV, "deploymentName: shop-reports", "deploymentName: shop-sales")
		},
		"deployment put first": func(t *testing.T, tree testutil.Tree) {
			replace(t, tree, shopCSV, "      deployments:\n",
				"      deployments:\n      - name: new\n        label: {example.com/team: payments}\n        spec: {}\n")
		},
		"manifest renamed and another deleted": func(_ *testing.T, tree testutil.Tree) {
			tree["manifests/metrics.yml"] = tree["manifests/shop-metrics_v1_service.yaml"]
			delete(tree, "manifests/shop-metrics_v1_service.yaml")
			delete(tree, "manifests/shop.example.com_carts.yaml")
		},
		"own label added": func(t *testing.T, tree testutil.Tree) {
			replace(t, tree, "manifests/shop-metrics_v1_service.yaml", "  labels:\n", "  labels:\n    a: mine\n")
		},
		"manifests generated anew, stand-ins and lock left": func(t *testing.T, tree testutil.Tree) {
			maps.Copy(tree, fixture(t, "shop"))
		},
	}
	second := bundle.Options{Labels: map[string]string{"other": "x"}, Namespace: "my-ns"}
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			plain := fixture(t, "shop")
			expanded := expand(t, fixture(t, "shop"), pinned)
			edit(t, plain)
			edit(t, expanded)
			same(t, "result", expand(t, plain, second), expand(t, expanded, second))
			same(t, "reverted", plain, revert(t, expanded))
		})
	}
}

func TestALabelThatTheUserChangedIsTheirs(t *testing.T) {
	const crd = "manifests/shop.example.com_carts.yaml"
	tree := expand(t, fixture(t, "shop"), pinned)
	replace(t, tree, crd, "team: payments", "team: mine")
	if got := expand(t, tree, pinned)[crd]; !strings.Contains(got, "team: mine") || strings.Contains(got, "payments") {
		t.Errorf("the CRD became\n%s", got)
	}
}

func TestAFormatterBetweenRunsLeavesNoTrace(t *testing.T) {
	tree := expand(t, fixture(t, "shop"), pinned)
	for file, content := range tree {
		asJSON, err := yaml.YAMLToJSON([]byte(content))
		testutil.Check(t, err)
		sorted, err := yaml.JSONToYAML(asJSON)
		testutil.Check(t, err)
		tree[file] = string(sorted)
	}
	for file, content := range expand(t, tree, bundle.Options{EditOnly: true}) {
		if strings.Contains(content, "payments") || strings.Contains(file, "olmlabel_") {
			t.Errorf("%s is a trace of the first run:\n%s", file, content)
		}
	}
}
