package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// The objects here are those that a real OLM made. A live cluster is in the e2e module.
type recordedCluster struct {
	*replay.Cluster
	t *testing.T
}

func serveRecording(t *testing.T, recording string) recordedCluster {
	return recordedCluster{replay.Serve(t, replay.Read(t, recording)), t}
}

func TestVerifyNeverPassesWithoutAnAnswer(t *testing.T) {
	status := func(code int) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
		t.Cleanup(server.Close)
		return replay.Kubeconfig(t, server.URL)
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	forbidding := serveRecording(t, replay.Expanded)
	forbidding.Refuse = func(string, string) int { return http.StatusForbidden }
	twoGroups := serveRecording(t, replay.Expanded)
	twoGroups.Add(
		`{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: b, namespace: shop-system}}`)
	for want, kubeconfig := range map[string]string{
		"cannot be reached":        replay.Kubeconfig(t, closed.URL),
		"refused your credentials": status(http.StatusUnauthorized),
		"the cluster has no OLM":   replay.Serve(t, nil).Kubeconfig,
		"may not list the kind":    forbidding.Kubeconfig,
		"has 2 OperatorGroups":     twoGroups.Kubeconfig,
		"kubeconfig: error: none":  filepath.Join(t.TempDir(), "missing"),
	} {
		t.Setenv("KUBECONFIG", kubeconfig)
		t.Setenv("KUBERNETES_SERVICE_HOST", "")
		for _, args := range [][]string{{fixturePath("golden/shop")}, {"--all", "--label=a=b"}} {
			stdout, _, err := olmlabel(t, append([]string{"verify"}, args...)...)
			if !errors.Is(err, exitCode(exitFailed)) || !strings.Contains(stdout, want) {
				t.Errorf("%v: want %q, got %v: %s", args, want, err, stdout)
			}
		}
	}
}

// requireVerify runs verify, and requires an exit code and that each pattern matches what it prints.
func (c recordedCluster) requireVerify(code int, args []string, patterns ...string) string {
	c.t.Helper()
	stdout, stderr, err := olmlabel(c.t, append([]string{"verify", "--verbose", "--kubeconfig", c.Kubeconfig}, args...)...)
	if got, _ := errors.AsType[exitCode](err); int(got) != code || (err == nil) != (code == 0) {
		c.t.Fatalf("verify %q: want exit code %d, got %v:\n%s%s", args, code, err, stdout, stderr)
	}
	for _, pattern := range patterns {
		testutil.Matches(c.t, fmt.Sprint("verify ", args), pattern, stderr+stdout)
	}
	return stdout
}

func (c recordedCluster) label(kind, name, key, value string) {
	u := c.Find(kind, name)
	u.SetLabels(labels.Merge(u.GetLabels(), labels.Set{key: value}))
}

func TestVerifyAnExpandedBundle(t *testing.T) {
	c := serveRecording(t, replay.Expanded)
	args := []string{fixturePath("golden/shop")}
	c.requireVerify(0, args,
		`warning: Secret shop-system/shop-manager-service-cert lacks .*, `+
			`which this bundle does not deliver \[label-missing\]`,
		`warning: ValidatingWebhookConfiguration validate.shop.example.com-\w{5} lacks`,
		`note: ClusterRole carts.shop.example.com-v1-admin lacks app.kubernetes.io/version=1.0.0.*\[label-left-out\]`)

	c.label("Service", "shop-metrics", "example.com/team", "risk")
	c.Find("ServiceAccount", "shop-migrator").SetLabels(nil)
	delete(c.Find("Deployment", "shop-manager").Object, "spec")
	c.Remove("Secret", "shop-reports-service-cert")
	c.requireVerify(1, args,
		`shop-metrics_v1_service.yaml:\d+: error: Service shop-system/shop-metrics has example.com/team=risk, not payments`,
		`error: ServiceAccount shop-system/shop-migrator lacks`,
		`error: the pods of Deployment shop-system/shop-manager lack \S*sidecar.istio.io/inject=false`,
		`clusterserviceversion.yaml:\d+: error: Secret shop-system/shop-reports-service-cert is not on the cluster`,
		`4 errors`)

	c.Find("ClusterServiceVersion", "shop.v1.0.0").SetName("shop.v2.0.0")
	c.requireVerify(1, args, `\[not-installed\]`, `1 error, 0 warnings`)
	same(t, "patched objects", nil, c.Patched)
}

func TestVerifyFixAddsAndNeverReplaces(t *testing.T) {
	c := serveRecording(t, replay.Plain)
	args := []string{"--label=team=a", fixturePath("shop")}
	c.requireVerify(1, args, `error: Deployment shop-system/shop-reports lacks`)

	c.Conflicts = 2
	c.label("Service", "shop-metrics", "team", "theirs")
	c.requireVerify(1, append(args, "--fix"), `has team=theirs, not a \[label-differs\]`, `1 error`,
		`to Deployment shop-system/shop-reports \[label-added\]`,
		`to ClusterRole carts.shop.example.com-v1-edit; without the policy, OLM removes that the next time`,
		`to Secret shop-system/shop-manager-service-cert; without the policy, OLM removes that when it renews`)
	same(t, "the Deployment's", "a", c.Find("Deployment", "shop-reports").GetLabels()["team"])
	same(t, "the Service's", "theirs", c.Find("Service", "shop-metrics").GetLabels()["team"])

	c.Patched = nil
	c.requireVerify(1, append(args, "--fix"), `1 error`)
	same(t, "objects patched by a second run", nil, c.Patched)
}

func TestVerifyTakesAConfigWithOnlyPodLabels(t *testing.T) {
	config := "--config=" + configFile(t, "formatVersion: 1\ndeployments: [{name: lamp, podLabels: {mesh: 'off'}}]")
	serveRecording(t, replay.Plain).requireVerify(0, []string{"--package=lamp", "--spread=none", config},
		`warning: the pods of Deployment lamp/lamp lack mesh=off`)
}

func TestVerifyOverwritesAndRemoves(t *testing.T) {
	c := serveRecording(t, replay.Plain)
	with := func(flags ...string) []string { return append(flags, fixturePath("shop")) }
	c.requireVerify(0, with("--fix", "--label=cc=1", "--annotation=note=a"),
		`before writing: a change of annotations bumps the generation of shop-manager.*deployment-annotated`,
		`added annotation note to Deployment`)
	same(t, "the CSV's annotations", "", c.Find("ClusterServiceVersion", "shop.v1.0.0").GetAnnotations()["note"])

	c.Patched = nil
	c.requireVerify(0, with("--fix", "--overwrite", "--dry-run", "--label=cc=2", "--remove=note"),
		`would set cc=2 on Service shop-system/shop-metrics`, `would remove annotation note from`)
	same(t, "patched by a dry run", nil, c.Patched)
	c.requireVerify(0, with("--fix", "--overwrite", "--label=cc=2"), `set cc=2 on Secret .*in place of another value`,
		`\[label-replaced\]`)
	c.requireVerify(0, with("--label=cc=2"), `0 errors`)
	c.requireVerify(0, with("--remove=cc,note"), `removed cc=2 from Deployment .*\[label-removed`)
	for _, u := range c.Objects {
		same(t, "what is left on "+u.GetName(), "", u.GetLabels()["cc"]+u.GetAnnotations()["note"])
	}

	c.label("Deployment", "shop-reports", "app", "theirs")
	c.requireVerify(1, with("--fix", "--overwrite", "--label=app=mine"),
		`has app=theirs, not mine.*\n.*a selector uses this key`)
	c.requireVerify(2, with("--remove=app"), `a selector, an aggregation rule or Helm relies on app`)
	for _, flags := range [][]string{{"--remove=olm.owner"}, {"--overwrite"}, {"--dry-run"}, {"--all"}} {
		_, _, err := olmlabel(t, append([]string{"verify"}, with(flags...)...)...)
		if err == nil || !strings.Contains(err.Error(), "fix: ") {
			t.Errorf("%v: got %v", flags, err)
		}
	}
}

func TestVerifyJudgesTheAppliedPolicy(t *testing.T) {
	for _, tt := range []struct {
		rule     string
		policy   []string
		findings []string
	}{
		{
			"Kyverno's limits are told apart",
			[]string{"--engine=kyverno", "--label=team=a", fixturePath("shop")},
			[]string{
				`the Kyverno policy olmlabel-shop is applied`,
				`Service \S+ lacks .*\n.*acts only when an object is written`,
				`ValidatingWebhookConfiguration \S+ lacks .*\n.*Kyverno does not see this object`,
			},
		},
		{
			"the policy for all is found",
			[]string{"--all", "--label=team=a"},
			[]string{`the admission policy olmlabel.all.v0 is applied`, `-admin lacks team=a.*\n.*acts only when`},
		},
		{
			"another value is reported",
			[]string{"--all", "--label=team=b"},
			[]string{`policy has team="b", where the config has "a" \[policy-differs\]`},
		},
		{
			"a key that it lacks is reported",
			[]string{"--all", "--label=other=a"},
			[]string{`no applied policy gives ClusterRole \S+-admin team \[policy-incomplete\]`},
		},
	} {
		t.Run(tt.rule, func(t *testing.T) {
			c := serveRecording(t, replay.Plain)
			c.Add(mustRun(t, append([]string{"policy"}, tt.policy...)...))
			c.requireVerify(1, []string{"--package=shop", "--spread=none", "--label=team=a"}, tt.findings...)
		})
	}
}

func TestVerifyReportsNoFixThatWillNotLast(t *testing.T) {
	earlier := testutil.ReadTree(t, fixturePath("shop")).Replacing(t, "carts", "bags").Write(t, t.TempDir())
	c := serveRecording(t, replay.Plain)
	c.Add(mustRun(t, "policy", "--label=team=a", earlier))
	c.requireVerify(0, []string{"--package=shop", "--spread=none", "--label=team=a", "--fix"},
		`to ClusterRole carts\S+-admin; without the policy.*\[label-will-reset\]\n.*make the policy again`,
		`to Deployment \S+ \[label-added\]\n.*the applied policy keeps it`)
}

func TestVerifyWarnsOfAKyvernoPolicyWithoutAMatchCondition(t *testing.T) {
	c := serveRecording(t, replay.Plain)
	args := []string{"--package=lamp", "--label=team=a", "--fix"}
	c.Add(mustRun(t, "policy", "--engine=kyverno", "--olm=v1", "--label=team=a", testutil.Lamp().Write(t, t.TempDir())))
	if got := c.requireVerify(0, args, `is applied`); strings.Contains(got, "policy-outdated") {
		t.Errorf("a policy of today is called outdated:\n%s", got)
	}
	released := c.Objects[len(c.Objects)-1]
	released.SetLabels(nil)
	unstructured.RemoveNestedField(released.Object, "spec", "matchConditions")
	c.requireVerify(0, args, `has no match condition.*\[policy-outdated\]`)
}

func TestVerifyAllNeverPassesWithoutAnOperator(t *testing.T) {
	c := serveRecording(t, replay.Expanded)
	c.requireVerify(1, []string{"--package=wiki", "--label=a=b"}, `the package wiki is not installed`)
	c.Objects = []*unstructured.Unstructured{c.Find("ClusterServiceVersion", "shop.v1.0.0")}
	c.label("ClusterServiceVersion", "shop.v1.0.0", "olm.copiedFrom", "elsewhere")
	c.requireVerify(1, []string{"--all", "--label=a=b"}, `no operator is installed`)
}

func TestVerifyAllFitsOnAScreen(t *testing.T) {
	c := serveRecording(t, replay.Plain)
	got := c.requireVerify(1, []string{"--all", "--label=a=b", "--verbose=false"},
		`OPERATOR +OBJECTS +LABELLED +MISSING\n`, `shop \(OLM v0, namespace shop-system\) +45 +0 +45\n`,
		`and \d+ more like this`)
	if lines := strings.Count(got, "\n"); lines > 30 {
		t.Errorf("%d lines:\n%s", lines, got)
	}
	c.requireVerify(1, []string{"--all", "--label=a=b", "-o", "json"},
		`"apiVersion": "apps/v1",\s+"kind": "Deployment",\s+"namespace": "docs",\s+"name": "wiki-operator"`)
}

func TestVerifyLists(t *testing.T) {
	c := serveRecording(t, replay.Plain)
	c.Find("Service", "shop-metrics").SetName("=cmd()")
	c.requireVerify(0, []string{"--all", "--list"}, `docs/wiki +Deployment +docs +wiki-operator +owner +-\n`)
	c.requireVerify(0, []string{"--all", "--list", "-o", "csv", "--label=a=b"},
		`^operator,olm,installedIn,`,
		`\nlamp,v1,lamp,false,apps/v1,Deployment,lamp,lamp,extension-label,,a,,lamp,1.0.0,,false,,\n`, `,'=cmd\(\),`)
}

func TestVerifyPrintsTheAccessForServedKindsAlone(t *testing.T) {
	c := serveRecording(t, replay.Plain)
	got := c.requireVerify(0, []string{"--all", "--print-rbac"}, `cannot read Secrets`, `- installplans`)
	for _, word := range []string{"patch", "escalate", "servicemonitors", "- secrets"} {
		same(t, "the reader's role has "+word, false, strings.Contains(got, word))
	}
	c.requireVerify(0, []string{"--all", "--print-rbac", "--secrets"}, `can read every Secret`, `- secrets`)
	c.requireVerify(0, []string{"--all", "--fix", "--print-rbac"}, `- patch`, `- escalate`)
	same(t, "requests besides discovery", 0, c.Requests)

	closed := httptest.NewServer(nil)
	closed.Close()
	c.Kubeconfig = replay.Kubeconfig(t, closed.URL)
	c.requireVerify(0, []string{"--all", "--print-rbac"}, `- servicemonitors`, `\[role-too-wide\]`)
}
