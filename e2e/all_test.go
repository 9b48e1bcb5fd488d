package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

const packageKey = "example.com/package"

// It names three namespaces and one package. Every other operator is unknown to it.
const configForAll = `
formatVersion: 1
pods: true
labels:
  example.com/team: payments
  example.com/package: "{{.Package}}"
  example.com/cost-centre: "COST"
  example.com/soon-gone: "yes"
namespaces:
  twin-a: {}
  twin-b: {labels: {example.com/cost-centre: b}}
packages:
  right: {namespace: pair, labels: {example.com/cost-centre: r}}
objects:
- {kind: svc, labels: {example.com/exposed: "yes"}}
`

// fleet is a cluster with many operators, and one policy for them all.
type fleet struct {
	t      *testing.T
	c      *cluster.Cluster
	config string
	// isCaughtUp is set once verify has told the policy whose each object is.
	isCaughtUp bool

	early, grow, store, twinA, twinB, left, right, own *trial
	extension                                          *extensionTrial
}

// These steps build on each other, since the policy is for the whole cluster.
func TestAllOperators(t *testing.T) {
	if !*allOperators {
		t.Skip(`it needs a cluster of its own; "make e2e" runs it after the others`)
	}
	testutil.Check(t, startClusters())
	f := &fleet{t: t, c: started[plain]}
	f.installEarly()
	f.apply("1")
	f.installUnknown()
	f.upgrade()
	f.catchUp()
	f.changeAndDrop()
	f.audit()
}

func lampNamed(t *testing.T, name string) testutil.Tree {
	return testutil.WithoutWebhook(testutil.Lamp()).Replacing(t, "lamp", name)
}

// shipping adds what OLM v0 gives no owner.
func shipping(t *testing.T, files testutil.Tree, name string) testutil.Tree {
	const rbac = "apiVersion: rbac.authorization.k8s.io/v1\n"
	const rules = "rules: [{verbs: [get], apiGroups: [''], resources: [pods]}]\n"
	return files.With(
		rbac+"kind: Role\nmetadata: {name: NAME-reader}\n"+rules,
		rbac+"kind: ClusterRole\nmetadata: {name: NAME-viewer}\n"+rules,
		"apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: NAME-helper}\n",
		"apiVersion: v1\nkind: Service\nmetadata: {name: NAME-metrics}\nspec: {ports: [{name: metrics, port: 80}]}\n",
	).Replacing(t, "NAME", name)
}

// growing returns two releases. The second adds a CRD, a webhook and shipped RBAC.
func growing(t *testing.T, name string) []release {
	second := testutil.Lamp().Replacing(t, "1.0.0", "2.0.0",
		"    owned:\n", "    owned:\n    - {name: shades.lamp.example.com, kind: Shade, version: v1}\n")
	second = second.With(strings.NewReplacer("bulbs", "shades", "Bulb", "Shade").Replace(second["manifests/bulbs.yaml"]))
	return []release{
		newRelease(t, lampNamed(t, name)),
		newRelease(t, shipping(t, second.Replacing(t, "lamp", name), name)),
	}
}

func (f *fleet) subscribe(name, mode string, releases ...release) *trial {
	tr := newTrialOn(f.t, name, name, mode, plain)
	tr.subscribe(releases...)
	return tr
}

// installEarly installs and upgrades an operator before there is a policy, and deletes its InstallPlans, as OLM does
// in time. The upgrade leaves the shipped ClusterRole with an owner's name, but no namespace.
func (f *fleet) installEarly() {
	first := shipping(f.t, lampNamed(f.t, "early"), "early")
	second := first.Replacing(f.t, "1.0.0", "2.0.0")
	f.early = f.subscribe("early", "OwnNamespace", newRelease(f.t, first), newRelease(f.t, second))
	f.early.install(0)
	f.early.install(1)
	f.early.requireIdle()
	plans := f.c.OLM.OperatorsV1alpha1().InstallPlans("early")
	testutil.Check(f.t, plans.DeleteCollection(f.t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}

// apply applies the policy with a cost centre, and without the lines that hold any of dropped.
func (f *fleet) apply(cost string, dropped ...string) {
	text := strings.Replace(configForAll, "COST", cost, 1)
	for _, word := range dropped {
		text = regexp.MustCompile(`.*`+word+`.*\n`).ReplaceAllString(text, "")
	}
	f.config = filepath.Join(testutil.Tree{"olmlabel.yaml": text}.Write(f.t, f.t.TempDir()), "olmlabel.yaml")
	applyUntil(f.t, f.c, ownedBy("any.v1.0.0"), hasCost(cost), "--all", "--pod-templates", "--config", f.config)
	awaitLabels(f.t, f.c, map[string]string{
		"olm.operatorframework.io/owner-kind": "ClusterExtension",
		"olm.operatorframework.io/owner-name": "any",
	}, hasCost(cost))
}

func (f *fleet) installUnknown() {
	t := f.t
	f.grow = f.subscribe("grow", "AllNamespaces", growing(t, "grow")...)
	f.store = f.subscribe("store", "AllNamespaces", newRelease(t, shopFixture(t, "store")))
	twin := newRelease(t, shipping(t, lampNamed(t, "twin"), "twin"))
	f.twinA = f.subscribe("twin-a", "OwnNamespace", twin)
	f.twinB = f.subscribe("twin-b", "OwnNamespace", twin)
	f.left = newTrialOn(t, "left", "pair", "OwnNamespace", plain)
	f.left.subscribe(newRelease(t, shipping(t, lampNamed(t, "left"), "left")))

	own := newRelease(t, shipping(t, lampNamed(t, "mine"), "mine"))
	applyUntil(t, f.c, ownedBy("mine.v1.0.0"), hasCost("own"), "--label="+costKey+"=own", "--spread=none", own.dirs[plain])
	f.own = f.subscribe("mine", "OwnNamespace", own)

	f.extension = newExtensionTrial(t, "xtend", "AllNamespaces", plain)
	f.extension.offer(growing(t, "xtend")...)
	f.extension.install(0)
	for _, tr := range []*trial{f.grow, f.store, f.twinA, f.twinB, f.left, f.own} {
		tr.install(0)
	}

	beside := *f.left
	f.right = &beside
	f.right.owns = func(u *unstructured.Unstructured) bool { return strings.Contains(u.GetName(), "right") }
	f.right.subscribe(newRelease(t, shipping(t, lampNamed(t, "right"), "right")))
	f.right.install(0)
	f.requireNew("1")
}

func (f *fleet) upgrade() {
	before := len(f.grow.objects(plain))
	f.grow.install(1)
	f.extension.install(1)
	f.require(f.grow, "grow", "1")
	f.require(f.extension.trial, "xtend", "1")
	if after := len(f.grow.objects(plain)); after < before+10 {
		f.t.Errorf("the upgrade took the operator from %d objects to only %d", before, after)
	}
}

// catchUp labels what was there before the policy, and what Kyverno does not see.
func (f *fleet) catchUp() {
	f.verify(1, `early \(OLM v0, namespace early\) +\d+ +\d +\d\d`)
	f.verify(0, `0 errors`, "--fix")
	f.catchUpNobodys()
	f.isCaughtUp = true
	f.require(f.early, "early", "1")
	f.require(f.grow, "grow", "1")
	f.verify(0, `(?s)twin-viewer is shared by twin .* 0 errors`)
}

// catchUpNobodys fails, because one operator has a policy of its own, with another value than the config's.
func (f *fleet) catchUpNobodys() {
	f.t.Helper()
	f.run(1, `let the policy give Role early/early-reader`, "--all", "--fix", "--verbose")
}

func (f *fleet) changeAndDrop() {
	f.apply("2", "soon-gone")
	f.verify(1, `has `+costKey+`=1, not 2`)
	f.verify(0, `removed example.com/soon-gone=yes from`, "--fix", "--overwrite")
	f.catchUpNobodys()
	f.requireNew("2")
	f.require(f.early, "early", "2")
	for _, u := range f.c.Objects() {
		isSeen := *liveKyverno == "" || !unseenByKyverno(keyOf(u))
		if u.GetLabels()["example.com/soon-gone"] != "" && isSeen && !isScaffolding(u) {
			f.t.Errorf("%s still has the dropped label", keyOf(u))
		}
		isOLMs := u.GetLabels()["olm.managed"] != ""
		if isScaffolding(u) && isOLMs != (u.GetLabels()[teamKey] != "") {
			f.t.Errorf("%s is no operator's, and has %v", keyOf(u), u.GetLabels())
		}
	}
	everything := *f.grow
	everything.owns = func(*unstructured.Unstructured) bool { return true }
	everything.requireIdle()
}

// requireNew checks the operators that came after the policy.
func (f *fleet) requireNew(cost string) {
	f.t.Helper()
	f.require(f.grow, "grow", cost)
	f.require(f.store, "store", cost)
	f.require(f.extension.trial, "xtend", cost)
	f.require(f.left, "left", cost)
	f.require(f.right, "right", "r")
	f.require(f.own, "mine", "own")
	f.require(f.twinA, "twin", cost)
	f.require(f.twinB, "twin", "b")

	first := *f.twinA // what the twins share keeps the values of the one that came first
	first.owns = func(u *unstructured.Unstructured) bool {
		return u.GetName() == "twin-viewer" || strings.HasPrefix(u.GetName(), "bulbs.twin.")
	}
	f.require(&first, "twin", cost)
}

// require counts an operator's objects from the cluster. Each must have its values, and each pod template too.
func (f *fleet) require(tr *trial, pkg, cost string) {
	f.t.Helper()
	labelled := 0
	all := 0
	testutil.Check(f.t, tr.settle(catchUp, func(have, _ snapshot) (out []string) {
		labelled = 0
		all = len(have)
		for k, o := range have {
			isRight := o.Labels[costKey] == cost && (o.Labels[packageKey] == pkg || f.isNobodys(tr, k, o))
			isRight = isRight && (o.Labels["example.com/exposed"] != "") == (k.Kind == "Service")
			if k.Kind == "Deployment" && tr != f.own {
				isRight = isRight && o.PodLabels[costKey] == cost
			}
			if isRight {
				labelled++
			} else if *liveKyverno == "" || !unseenByKyverno(k) {
				out = append(out, fmt.Sprintf("%s: has %v and for pods %v, want %s and %s", k, o.Labels, o.PodLabels, pkg, cost))
			}
		}
		if all < 5 {
			out = append(out, "too few objects are there")
		}
		return out
	}))
	f.t.Logf("%s in %s: %d of %d objects are labelled", pkg, tr.namespace, labelled, all)
}

// isNobodys holds the limits in docs/reference/policy.md: admission cannot look into a namespace that the config
// does not name, and nothing tells of an InstallPlan that was gone before there was a policy.
func (f *fleet) isNobodys(tr *trial, k key, o object) bool {
	hasNoOwner := len(o.Owners) == 0 && o.Labels["olm.owner.namespace"] == ""
	isUnnamed := tr == f.own || (!f.isCaughtUp && (tr == f.grow || tr == f.store))
	isOutOfSight := isUnnamed && k.Namespace != tr.namespace && *liveKyverno == ""
	return hasNoOwner && k.Kind != "CustomResourceDefinition" && (isOutOfSight || tr == f.early)
}

// verify audits the operators that have no policy of their own.
func (f *fleet) verify(code int, pattern string, args ...string) {
	f.t.Helper()
	f.run(code, pattern, append(args, "--verbose", "--package=early,grow,store,twin,left,right,xtend")...)
}

func (f *fleet) run(code int, pattern string, args ...string) []byte {
	f.t.Helper()
	args = slices.Concat([]string{"verify", "--config", f.config, "--kubeconfig", f.c.Kubeconfig()}, args)
	stdout, stderr, got := tryProgram(f.t, *olmlabel, args...)
	if got != code || !regexp.MustCompile(pattern).Match(stdout) {
		f.t.Fatalf("olmlabel %q: want exit code %d and %q, got %d:\n%s%s", args, code, pattern, got, stdout, stderr)
	}
	return stdout
}

func decodeAll(t testing.TB, data []byte) (objects []*unstructured.Unstructured) {
	for dec := json.NewDecoder(bytes.NewReader(data)); dec.More(); {
		u := &unstructured.Unstructured{}
		testutil.Check(t, dec.Decode(u))
		objects = append(objects, u)
	}
	return objects
}
