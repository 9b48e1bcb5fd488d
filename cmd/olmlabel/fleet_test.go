package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

const fleetConfig = `formatVersion: 1
labels: {cost: all, of: "{{.Package}}", v: "v{{.Version}}"}
annotations: {note: "a\n\"{{ other }}"}
pods: true
skipKinds: [secrets]
objects:
- {kind: sa, imagePullSecrets: [key]}
- {kind: Secret, name: "[!x]*-cert", skip: false, labels: {cost: cert}}
namespaces:
  team-b: {labels: {cost: team-b}}
packages:
  lamp: {labels: {cost: lamp}, pods: false}
`

func configFile(t *testing.T, text string) string {
	return filepath.Join(testutil.Tree{"c.yaml": text}.Write(t, t.TempDir()), "c.yaml")
}

// written returns an object as admission sees one that OLM v0 writes.
func written(t *testing.T, text string) *unstructured.Unstructured {
	u := object(t, text)
	u.SetLabels(labels.Merge(u.GetLabels(), labels.Set{"olm.managed": "true"}))
	u.SetManagedFields([]metav1.ManagedFieldsEntry{
		{Manager: "olm", Operation: "Update", FieldsV1: metav1.NewFieldsV1(`{}`)},
	})
	return u
}

func installPlan(t *testing.T, namespace, pkg string) *unstructured.Unstructured {
	return object(t, fmt.Sprintf(`{kind: InstallPlan, metadata: {namespace: %s}, spec: {approved: true}, status: {
		plan: [{resolving: x.v1.2.3, resource: {kind: ClusterRole, name: shipped}},
			{resolving: x.v1.2.3, resource: {kind: ClusterServiceVersion, name: x.v1.2.3}}],
		bundleLookups: [{identifier: x.v1.2.3, properties: '{"properties":[`+
		`{"type":"olm.package.required","value":{"packageName":"no"}},`+
		`{"type":"olm.package","value":{"packageName":%q}}]}'}]}}`,
		namespace, pkg))
}

func TestWhatThePolicyForAllAdds(t *testing.T) {
	a := newAdmitter(t, "--all", "--pod-templates", "--config", configFile(t, fleetConfig))
	const shipped = `{kind: ClusterRole, metadata: {name: shipped}}`
	owned := func(kind, name, namespace string) string {
		return fmt.Sprintf(`{kind: %s, metadata: {name: %s, labels: {olm.owner: x.v1.2.3, olm.owner.namespace: %s}}}`,
			kind, name, namespace)
	}
	operator := object(t, `{kind: Operator, metadata: {name: my.lamp.a}, status: {components: {refs: [
		{kind: ClusterServiceVersion, name: x.v1.2.3, namespace: a}, {kind: CustomResourceDefinition, name: bulbs}]}}}`)
	for _, tt := range []struct {
		rule, object string
		param        *unstructured.Unstructured
		want         string
	}{
		{"an unknown object gets the top level", shipped, nil, "cost=all"},
		{"an InstallPlan tells the namespace", shipped, installPlan(t, "team-b", "x"), "cost=team-b,of=x"},
		{"a package wins over a namespace", shipped, installPlan(t, "team-b", "lamp"), "cost=lamp,of=lamp"},
		{"an owner tells namespace and version", owned("ClusterRole", "a", "team-b"), nil, "cost=team-b,v=v1.2.3"},
		{
			"another namespace's plan does not count",
			owned("ClusterRole", "a", "a"),
			installPlan(t, "team-b", "x"),
			"cost=all,v=v1.2.3",
		},
		{"a value that would be refused is left out", shipped, installPlan(t, "a", strings.Repeat("p", 64)), "cost=all"},
		{"so is a record", shipped, installPlan(t, "team-b", strings.Repeat("p", 120)), "cost=all"},
		{
			"an Operator knows an API's role",
			`{kind: ClusterRole, metadata: {name: a, ownerReferences: [{kind: CustomResourceDefinition, name: bulbs}]}}`,
			operator, "cost=all,of=my.lamp",
		},
		{"a skipped kind gets nothing", owned("Secret", "x-cert", "a"), nil, ""},
		{"a later entry takes the skip back", owned("Secret", "a-cert", "a"), nil, "cost=cert,v=v1.2.3"},
		{
			"an OperatorGroup's role gets the top level",
			`{kind: ClusterRole, metadata: {name: a, labels: {olm.owner.kind: OperatorGroup}}}`,
			nil,
			"cost=all",
		},
		{
			"so does an unpack Job's",
			`{kind: Role, metadata: {name: a, ownerReferences: [{kind: ConfigMap, name: a}]}}`,
			nil,
			"cost=all",
		},
	} {
		a.param = tt.param
		testutil.Same(t, tt.rule, tt.want, spell(a.admit(written(t, tt.object), nil).GetLabels()))
	}

	a.param = nil
	account := a.admit(written(t, owned("ServiceAccount", "a", "a")), nil)
	testutil.Same(t, "text stays text", "a\n\"{{ other }}", account.GetAnnotations()["note"])
	testutil.Same(t, "pull secrets", "[map[name:key]]", fmt.Sprint(account.Object["imagePullSecrets"]))
	testutil.Same(t, "a CSV's annotations reach pods", nil,
		a.admit(written(t, owned("ClusterServiceVersion", "x.v1.2.3", "a")), nil).GetAnnotations())
	testutil.Same(t, "a user's object", nil, a.admit(object(t, shipped), nil).GetLabels())
}

// The worst case is one InstallPlan for all operators, since each write searches it.
func TestFiftyOperatorsStayFarFromTheCostLimit(t *testing.T) {
	const operators, shippedByEach = 50, 40
	var namespaces, packages, steps, lookups []string
	for i := range operators {
		namespaces = append(namespaces, fmt.Sprintf("ns%[1]d: {labels: {cost: ns%[1]d}}", i))
		packages = append(packages, fmt.Sprintf("p%[1]d: {labels: {team: p%[1]d}}", i))
		lookups = append(lookups, fmt.Sprintf(`{identifier: p%[1]d.v1.0.0, properties:
			'{"properties":[{"type":"olm.package","value":{"packageName":"p%[1]d"}}]}'}`, i))
		for j := range shippedByEach {
			steps = append(steps,
				fmt.Sprintf("{resolving: p%[1]d.v1.0.0, resource: {kind: ClusterRole, name: p%[1]d-%d}}", i, j))
		}
	}
	config := fmt.Sprintf("formatVersion: 1\nlabels: {of: '{{.Package}}'}\nnamespaces: {%s}\npackages: {%s}\n",
		strings.Join(namespaces, ", "), strings.Join(packages, ", "))
	a := newAdmitter(t, "--all", "--config", configFile(t, config))
	a.param = object(t, fmt.Sprintf(`{kind: InstallPlan, metadata: {namespace: ns49}, spec: {approved: true},
		status: {plan: [%s], bundleLookups: [%s]}}`, strings.Join(steps, ", "), strings.Join(lookups, ", ")))

	last := a.admit(written(t, `{kind: ClusterRole, metadata: {name: p49-39}}`), nil)
	testutil.Same(t, "the last object of the last operator", "cost=ns49,of=p49,team=p49", spell(last.GetLabels()))
}

func TestASharedObjectKeepsOneOperatorsValues(t *testing.T) {
	a := newAdmitter(t, "--all", "--config", configFile(t, fleetConfig))
	plans := []*unstructured.Unstructured{installPlan(t, "team-b", "x"), installPlan(t, "a", "y")}
	for range 2 {
		u := written(t, `{kind: ClusterRole, metadata: {name: shipped}}`)
		for _, a.param = range plans {
			u = a.admit(u, nil)
		}
		testutil.Same(t, "one write has one winner", "cost=all,of=y", spell(u.GetLabels()))
		slices.Reverse(plans)
	}

	a.param = plans[0]
	first := a.admit(written(t, `{kind: ClusterRole, metadata: {name: shipped}}`), nil)
	for _, a.param = range []*unstructured.Unstructured{plans[1], nil} {
		testutil.Same(t, "a later write changes nothing", first.Object, a.admit(first.DeepCopy(), first).Object)
	}
}

func TestAPolicyForOneOperatorWinsInEitherOrder(t *testing.T) {
	all := newAdmitter(t, "--all", "--label=cost=all", "--label=fleet=yes")
	one := newAdmitter(t, "--label=cost=own", fixturePath("backup"))
	var results []*unstructured.Unstructured
	for _, policies := range [][]compiledPolicy{
		slices.Concat(all.policies, one.policies),
		slices.Concat(one.policies, all.policies),
	} {
		a := &admitter{t: t, policies: policies}
		u := a.admit(written(t, `{kind: Service, metadata: {name: a, labels: {olm.owner: backup.v1.0.0}}}`), nil)
		testutil.Same(t, "values", "cost=own,fleet=yes", spell(u.GetLabels()))
		testutil.Same(t, "a second write changes nothing", u.Object, a.admit(u.DeepCopy(), u).Object)
		results = append(results, u)
	}
	testutil.Same(t, "the records agree too", results[0].Object, results[1].Object)
}

func TestPodTemplates(t *testing.T) {
	const deployment = `{kind: Deployment, metadata: {name: lamp, labels: {olm.owner: lamp.v1.0.0}}, spec: {
		selector: {matchLabels: {app: lamp}, matchExpressions: [{key: never, operator: DoesNotExist}]},
		template: {metadata: {labels: {app: lamp}}}}}`
	podLabels := func(u *unstructured.Unstructured) string {
		values, _, _ := unstructured.NestedStringMap(u.Object, "spec", "template", "metadata", "labels")
		return spell(values)
	}
	for _, whose := range []string{"--all", testutil.Lamp().Write(t, t.TempDir())} {
		u := written(t, deployment)
		for _, step := range []struct{ rule, flags, want string }{
			{"they are opt-in", "--pods --label=cost=1", "app=lamp"},
			{"a selector's keys stay", "--pod-templates --pods --label=cost=1 --label=app=x --label=never=x", "app=lamp,cost=1"},
			{"a value changes", "--pod-templates --pods --label=cost=2", "app=lamp,cost=2"},
			{"and goes with the flag", "--pods --label=cost=2", "app=lamp"},
		} {
			a := newAdmitter(t, append(strings.Fields(step.flags), "--spread=none", whose)...)
			u = a.admit(u.DeepCopy(), u)
			testutil.Same(t, step.rule, step.want, podLabels(u))
			testutil.Same(t, "a second write changes nothing", u.Object, a.admit(u.DeepCopy(), u).Object)
		}
	}
}

func TestWhatThePolicyForAllSays(t *testing.T) {
	for _, tt := range []struct{ rule, config, flags, want string }{
		{
			"an entry's values need the bundle",
			"packages: {lamp: {permissions: [{serviceAccountName: a, labels: {b: c}}]}}",
			"",
			`without the bundle: permissions .needs-bundle.\n.*policy --package lamp CATALOG`,
		},
		{"pods are opt-in", "pods: true", "", "pass --pod-templates"},
		{"and restart", "pods: true", "--pod-templates", "restart once"},
		{
			"aggregation is refused",
			"objects: [{kind: ClusterRole, labels: {a/aggregate-to-view: 'true'}}]",
			"",
			"hand the operator's rights",
		},
		{"a lookup needs its OLM", "namespaces: {a: {labels: {c: d}}}", "", "error every second .*\n.*--olm v0 or --olm v1"},
		{"an extension stands for its package", "labels: {c: '{{.Package}}'}", "--olm=v1", `set "extension: NAME"`},
		{"Kyverno has limits", "", "--engine=kyverno", "does not see webhook configurations"},
	} {
		args := []string{"policy", "--all", "--label=a=b", "--config", configFile(t, "formatVersion: 1\n"+tt.config)}
		_, stderr, _ := olmlabel(t, append(args, strings.Fields(tt.flags)...)...)
		testutil.Matches(t, tt.rule, tt.want, stderr)
	}
	_, stderr, _ := olmlabel(t, "policy", "--namespace=a", fixturePath("shop"))
	testutil.Matches(t, "--namespace does not confine", `every namespace, not only in "a" .*\n.*under namespaces`, stderr)

	for _, olm := range targets.Names() {
		lines := strings.Count(mustRun(t, "policy", "--all", "--label=a=b", "--annotation=c=d", "--olm", olm), "\n")
		if lines > 300 {
			t.Errorf("a plain policy for OLM %s has %d lines", olm, lines)
		}
	}
}

func TestAFailedRunLeavesTheOutputFileAlone(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "policy.yaml")
	testutil.Same(t, "stdout", "", mustRun(t, "policy", "--all", "--label=a=b", "--output-file", file))
	before := testutil.ReadTree(t, dir)
	_, _, err := olmlabel(t, "policy", "--all", "--output-file", file)
	testutil.Same(t, "it fails", true, err != nil)
	testutil.Same(t, "the file", before, testutil.ReadTree(t, dir))
	testutil.Matches(t, "it holds the policy", "name: olmlabel.all.v1", before["policy.yaml"])
}
