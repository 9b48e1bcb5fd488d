package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// A real cluster is in the e2e module. These are the ways of not getting an answer from one.
func TestVerifyNeverPassesWithoutAnAnswer(t *testing.T) {
	status := func(code int, reason string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(code)
			_, _ = fmt.Fprintf(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": %q, "code": %d}`, reason, code)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"cannot be reached":                   nil,
		"refused your credentials":            status(http.StatusUnauthorized, "Unauthorized"),
		"may not list the kind OperatorGroup": status(http.StatusForbidden, "Forbidden"),
		"the cluster has no OLM":              status(http.StatusNotFound, "NotFound"),
		"has 0 OperatorGroups": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"kind": "OperatorGroupList", "apiVersion": "operators.coreos.com/v1", "items": []}`)
		},
	} {
		server := httptest.NewServer(handler)
		if t.Cleanup(server.Close); handler == nil {
			server.Close()
		}
		t.Setenv("KUBECONFIG", kubeconfigFor(t, server.URL))
		stdout, _, err := olmlabel(t, "verify", filepath.Join("..", "..", "testdata", "golden", "shop"))
		if !errors.Is(err, exitCode(exitFailed)) || !strings.Contains(stdout, want) {
			t.Errorf("want %q, got %v: %s", want, err, stdout)
		}
	}
}

// requireVerify runs verify, and requires an exit code and that each pattern matches what it prints.
func (c *fakeCluster) requireVerify(code int, args []string, patterns ...string) {
	c.t.Helper()
	stdout, stderr, err := olmlabel(c.t, append([]string{"verify", "--kubeconfig", c.kubeconfig}, args...)...)
	if got, _ := errors.AsType[exitCode](err); int(got) != code || (err == nil) != (code == 0) {
		c.t.Fatalf("verify %q: want exit code %d, got %v:\n%s%s", args, code, err, stdout, stderr)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(stdout) {
			c.t.Errorf("verify %q: nothing matches %q in:\n%s", args, pattern, stdout)
		}
	}
}

func TestVerifyAnExpandedBundle(t *testing.T) {
	c, args := newFakeCluster(t), []string{fixturePath("golden/shop")}
	c.install("shop-system", true, "--label=example.com/team=payments", fixturePath("shop"))
	c.requireVerify(0, args,
		`warning: Secret shop-system/shop-manager-service-cert lacks .*, which this bundle does not deliver \[label-missing\]`,
		`warning: ValidatingWebhookConfiguration validate.shop.example.com-x7k2p lacks`,
		`note: ClusterRole carts.shop.example.com-v1-admin lacks app.kubernetes.io/version=1.0.0.*\[label-left-out\]`)

	service := c.find("Service", "shop-metrics")
	service.SetLabels(labels.Merge(service.GetLabels(), labels.Set{"example.com/team": "risk"}))
	c.find("ServiceAccount", "shop-migrator").SetLabels(nil)
	delete(c.find("Deployment", "shop-manager").Object, "spec")
	c.remove("Secret", "shop-reports-service-cert")
	c.requireVerify(1, args,
		`shop-metrics_v1_service.yaml:\d+: error: Service shop-system/shop-metrics has example.com/team=risk, not payments`,
		`error: ServiceAccount shop-system/shop-migrator lacks`,
		`error: the pods of Deployment shop-system/shop-manager lack \S*sidecar.istio.io/inject=false`,
		`clusterserviceversion.yaml:\d+: error: Secret shop-system/shop-reports-service-cert is not on the cluster`, `4 errors`)

	c.remove("ClusterServiceVersion", "shop.v1.0.0")
	c.requireVerify(1, args, `\[not-installed\]`, `1 error, 0 warnings`)
	same(t, "patched objects", nil, c.patched)
}

func TestVerifyFixAddsAndNeverReplaces(t *testing.T) {
	c, args := newFakeCluster(t), []string{"--namespace=ns", "--label=team=a", fixturePath("shop")}
	c.install("ns", false, args[1:]...)
	c.requireVerify(1, args, `error: Deployment ns/shop-reports lacks`)

	c.conflicts = 2
	c.find("Service", "shop-metrics").SetLabels(labels.Set{"team": "theirs"})
	c.requireVerify(1, append(args, "--fix"), `has team=theirs, not a \[label-differs\]`, `1 error`,
		`to Deployment ns/shop-reports \[label-added\]`,
		`to ClusterRole carts.shop.example.com-v1-edit; without the policy, OLM removes that the next time`,
		`to Secret ns/shop-manager-service-cert; without the policy, OLM removes that when it renews`)
	same(t, "Deployment", "component=reports,part-of=shop,team=a,version=1.0.0", spell(c.find("Deployment", "shop-reports").GetLabels()))
	same(t, "Service", "part-of=monitoring,team=theirs,version=1.0.0", spell(c.find("Service", "shop-metrics").GetLabels()))

	c.patched = nil
	c.requireVerify(1, append(args, "--fix"), `1 error`)
	same(t, "objects patched by a second run", nil, c.patched)
}

func TestVerifyTakesABundleWithOnlyPodLabels(t *testing.T) {
	tree := testutil.ReadTree(t, fixturePath("backup"))
	const csv = "manifests/backup.clusterserviceversion.yaml"
	tree[csv] = strings.Replace(tree[csv], "- labels:", "- none:", 1)
	tree["olmlabel.yaml"] = "formatVersion: 1\ndeployments: [{name: backup-operator, podLabels: {mesh: 'off'}}]"
	dir := tree.Write(t, t.TempDir())
	mustRun(t, "expand", "--config", filepath.Join(dir, "olmlabel.yaml"), dir)

	c := newFakeCluster(t)
	c.install("ns", true, "--install-mode=OwnNamespace", "--config", filepath.Join(dir, "olmlabel.yaml"), dir)
	c.requireVerify(0, []string{"--namespace=ns", "--install-mode=OwnNamespace", dir}, "0 errors")
}

func TestVerifyOverwritesAndRemoves(t *testing.T) {
	c := newFakeCluster(t)
	with := func(flags ...string) []string { return append(flags, "--namespace=ns", fixturePath("shop")) }
	c.install("ns", false, fixturePath("shop"))
	c.requireVerify(0, with("--fix", "--label=cc=1", "--annotation=note=a"), `added annotation note to Deployment ns/shop-reports; that bumps its generation`)
	same(t, "the CSV's annotations", nil, c.find("ClusterServiceVersion", "shop.v1.0.0").GetAnnotations())

	c.patched = nil
	c.requireVerify(0, with("--fix", "--overwrite", "--dry-run", "--label=cc=2", "--remove=note"), `would set cc=2 on Service ns/shop-metrics`, `would remove annotation note from`)
	same(t, "patched by a dry run", nil, c.patched)
	c.requireVerify(0, with("--fix", "--overwrite", "--label=cc=2"), `set cc=2 on Secret .*in place of another value`)
	c.requireVerify(0, with("--label=cc=2"), `0 errors`)
	c.requireVerify(0, with("--remove=cc,note"), `removed cc=2 from Deployment`)
	for _, u := range c.objects {
		same(t, "what is left on "+u.GetName(), "", u.GetLabels()["cc"]+u.GetAnnotations()["note"])
	}

	c.find("Deployment", "shop-reports").SetLabels(labels.Merge(c.find("Deployment", "shop-reports").GetLabels(), labels.Set{"app": "theirs"}))
	c.requireVerify(1, with("--fix", "--overwrite", "--label=app=mine"), `has app=theirs, not mine.*\n.*a selector uses this key`)
	c.requireVerify(2, with("--remove=app"), `a selector, an aggregation rule or Helm relies on app`)
	for _, flags := range [][]string{{"--remove=olm.owner"}, {"--overwrite"}, {"--dry-run"}, {"--all"}} {
		if _, _, err := olmlabel(t, append([]string{"verify"}, with(flags...)...)...); err == nil || !strings.Contains(err.Error(), "fix: ") {
			t.Errorf("%v: got %v", flags, err)
		}
	}
}

func TestVerifyNoticesAnAppliedPolicy(t *testing.T) {
	c, args := newFakeCluster(t), []string{"--namespace=ns", "--label=team=a", fixturePath("shop")}
	c.install("ns", false, args[1:]...)
	c.add(object(t, `{apiVersion: policies.kyverno.io/v1, kind: MutatingPolicy, metadata: {name: olmlabel-shop}}`))
	c.requireVerify(1, args, `the Kyverno policy olmlabel-shop is applied`, `Service \S+ lacks .*\n.*acts only when an object is written`,
		`ValidatingWebhookConfiguration \S+ lacks .*\n.*Kyverno does not see this object`)
	c.requireVerify(0, append(args, "--fix"), `0 errors`, `to ClusterRole \S+-admin \[label-added\]`)
}

func TestVerifyWarnsOfAKyvernoPolicyWithoutAMatchCondition(t *testing.T) {
	const policy = `{apiVersion: policies.kyverno.io/v1, kind: MutatingPolicy, metadata: {name: olmlabel-shop}, spec: %s}`
	args := []string{"--namespace=ns", "--label=team=a", fixturePath("shop")}
	for spec, want := range map[string]string{
		`{}`: `has no match condition.*\[policy-outdated\]`,
		`{matchConditions: [{name: a, expression: "true"}]}`: `is applied.*\n.*\n.*\[label-added\]`,
	} {
		c := newFakeCluster(t)
		c.install("ns", false, args[1:]...)
		c.add(object(t, fmt.Sprintf(policy, spec)))
		c.requireVerify(0, append(args, "--fix"), want)
	}
}

func TestVerifyAllNeverPassesWithoutAnOperator(t *testing.T) {
	c := newFakeCluster(t)
	c.requireVerify(1, []string{"--all", "--label=a=b"}, `no operator is installed`)
	c.requireVerify(1, []string{"--package=shop", "--label=a=b"}, `the package shop is not installed`)
	for code, want := range map[int]string{http.StatusNotFound: "the cluster has no OLM", http.StatusForbidden: "may not list the kind ClusterExtension"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
		t.Cleanup(server.Close)
		c.kubeconfig = kubeconfigFor(t, server.URL)
		c.requireVerify(2, []string{"--all", "--label=a=b"}, want)
	}
}
