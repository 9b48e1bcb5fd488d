package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Each change is one that OLM, opm or operator-sdk refuses, and gives one error.
func TestCheckFailsWhatWouldNotInstall(t *testing.T) {
	for name, change := range testutil.Refused {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stdout, _, err := olmlabel(t, "check", change(plainShop(t)).Write(t, t.TempDir()))
			if err == nil || strings.Count(stdout, ": error: ") != 1 {
				t.Errorf("got %v:\n%s", err, stdout)
			}
		})
	}
}

// plainShop declares nothing, and so needs no expanding.
func plainShop(t *testing.T) testutil.Tree {
	tree := testutil.ReadTree(t, fixturePath("shop"))
	tree[shopCSV] = regexp.MustCompile(`(?m)^ {6,8}(labels|podLabels):\n( +\S+/\S+: .*\n)+`).
		ReplaceAllString(tree[shopCSV], "")
	return tree
}

const shopCSV = "manifests/shop.clusterserviceversion.yaml"

func TestCheckPassesThePlainBundleAndTheSDKsSample(t *testing.T) {
	mustRun(t, "check", "--strict", plainShop(t).Write(t, t.TempDir()))
	project := filepath.Join(testutil.Shared(t), "sdk-project")
	dir := testutil.ReadTree(t, filepath.Join(project, "bundle")).Write(t, t.TempDir())
	mustRun(t, "expand", "--namespace=ns", "--label=team=a", "--from-manifests",
		filepath.Join(project, "kustomize-output.yaml"), dir)
	mustRun(t, "check", "--strict", dir)
}

func TestPlanPromisesNothingForWhatOLMDrops(t *testing.T) {
	for _, name := range []string{"a comment above ---", "an Ingress", "a PodMonitor"} {
		stdout := mustRun(t, "plan", "--label=a=b", testutil.Refused[name](plainShop(t)).Write(t, t.TempDir()))
		if !regexp.MustCompile(`(?m)^\w+ +\S+ +odd +impossible `).MatchString(stdout) {
			t.Errorf("%s:\n%s", name, stdout)
		}
	}
}

func TestAForgottenExpandIsOneFinding(t *testing.T) {
	for _, suffix := range []string{shopCSV, ".yaml"} {
		tree := testutil.ReadTree(t, fixturePath("golden/shop"))
		for file := range tree {
			if strings.HasSuffix(file, suffix) {
				tree[file] = strings.ReplaceAll(tree[file], "1.0.0", "1.1.0")
			}
		}
		stdout, _, _ := olmlabel(t, "check", "--require=example.com/team", tree.Write(t, t.TempDir()))
		if !strings.Contains(stdout, "expanded for another version") || !strings.Contains(stdout, "1 error, 0 warnings") {
			t.Errorf("after a change of %s:\n%s", suffix, stdout)
		}
	}
}

func TestCheckComparesTheBundlesOfATree(t *testing.T) {
	root := t.TempDir()
	plainShop(t).Write(t, filepath.Join(root, "1"))
	for dir, edge := range map[string]string{
		"2": "replaces: shop.v1.0.0",
		"3": "skips: [shop.v1.0.0]",
		"4": "replaces: shop.v0.1.0",
	} {
		next := plainShop(t)
		next[shopCSV] = strings.NewReplacer("name: shop.v1.0.0", "name: shop.v1.0."+dir, "  version: 1.0.0",
			"  version: 1.0."+dir+"\n  "+edge,
			"app: shop-reports", "app: shop-manager").Replace(next[shopCSV])
		next["bundle.Dockerfile"] = "FROM scratch\nLABEL " + manifest.PackageKey + "=other\n"
		next.Write(t, filepath.Join(root, dir))
	}
	stdout, _, _ := olmlabel(t, "check", "--verbose", root)
	for check, want := range map[string]int{"selector-changed": 2, "selector-overlap": 6, "dockerfile-differs": 3} {
		same(t, check, want, strings.Count(stdout, "["+check+"]"))
	}
}

func TestAMonitorMattersOnlyIfItHasAPortToScrape(t *testing.T) {
	for port, warns := range map[string]bool{`{port: metrics}`: false, `{port: "443"}`: true, `{targetPort: 9443}`: true} {
		tree := plainShop(t)
		tree["manifests/monitor.yaml"] = "{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: " +
			"m}, spec: {endpoints: [" + port +
			"], selector: {matchLabels: {app.kubernetes.io/component: controller}}}}"
		_, stderr, _ := olmlabel(t, "plan", tree.Write(t, t.TempDir()))
		same(t, port, warns, strings.Contains(stderr, "now selects Service shop-manager-service"))
	}
}

func TestInputsAsPeopleSaveThem(t *testing.T) {
	utf16, err := textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().
		String("formatVersion: 1\r\nlabels: {from: config}\r\n")
	testutil.Check(t, err)
	dir := testutil.Tree{"c.yaml": utf16, "m.json": `{"kind": "ConfigMap"}
{"kind": "ServiceAccount", "metadata": {"name": "shop-migrator", "labels": {"from": "stream"}}}`}.Write(t, t.TempDir())
	stdout := mustRun(t, "plan", "--config", filepath.Join(dir, "c.yaml"), "--from-manifests",
		filepath.Join(dir, "m.json"), fixturePath("shop"))
	same(t, "both are read", true, strings.Contains(stdout, "from=config") && strings.Contains(stdout, "from=stream"))

	tree := plainShop(t)
	tree["metadata/dependencies.yaml"] = "dependencies:\n\t- type: olm.package\n"
	stdout, _, _ = olmlabel(t, "check", tree.Write(t, t.TempDir()))
	same(t, "a broken file that opm passes over", 1, strings.Count(stdout, "[unreadable-file]"))

	for want, content := range map[string]string{
		"annotations.yaml:2: broken YAML: this line is indented with a tab": "annotations:\n\ta: b\n",
		"annotations.yaml:2: broken YAML: a merge conflict starts here": "annotations:\n<<<<<<< ours\n  a: b\n" +
			"=======\n  a: c\n>>>>>>> theirs\n",
		"annotations.yaml:1: broken YAML: Kubernetes' tools accept no %YAML": "%YAML 1.2\n---\nannotations: {}\n",
		"annotations.yaml:1: the file is not UTF-8":                          utf16,
	} {
		tree := plainShop(t)
		tree[manifest.AnnotationsFile] = content
		if _, stderr, err := olmlabel(t, "plan", tree.Write(t, t.TempDir())); err == nil || !strings.Contains(stderr, want) {
			t.Errorf("want %q, got %v: %s", want, err, stderr)
		}
	}
}

func TestTextFromABundleSteersNothing(t *testing.T) {
	tree := plainShop(t)
	tree["manifests/odd.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " +
		"\"a\\e[2J\\x9b\\r\\n::stop-commands::x ##[error]y\"\n  annotations:\n    a: |\n      ::warning::z\n"
	dir := tree.Write(t, t.TempDir())
	for _, args := range [][]string{
		{"plan"}, {"check"}, {"check", "-ogithub"}, {"check", "-ojson"}, {"expand", "--dry-run", "--edit-only"},
		{"policy", "--engine=kyverno"},
	} {
		stdout, stderr, _ := olmlabel(t, append(args, "--label=a=b", dir)...)
		found := regexp.MustCompile(`(?m)[\x1b\x{9b}\r]|^\s*::(stop|warning::z)|##\[`).FindString(stdout + stderr)
		if found != "" {
			t.Errorf("%v prints %q", args, found)
		}
	}
}
