package main

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// numbered repeats a line, with # as its number.
func numbered(n int, line string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n")
	}
	return out.String()
}

// The admitter allows a tenth of CEL's cost limit.
func TestAThousandNamespacesAndFiveHundredPackages(t *testing.T) {
	config := "formatVersion: 1\nlabels: {of: '{{.Package}}'}\nnamespaces:\n" +
		numbered(1000, "  team-#: {skipKinds: [Secret], labels: {"+
			"billing.example.com/cost: c#, billing.example.com/team: 't#-{{.Package}}', billing.example.com/site: s#}}") +
		"packages:\n" +
		numbered(500, "  op#: {pods: true, objects: [{kind: Deployment, name: 'op#-*', labels: {key#: v#}}, "+
			"{kind: Secret, skip: false}]}")
	a := newAdmitter(t, "--all", "--olm=v0", "--pod-templates", "--config", configFile(t, config))
	of := func(kind, pkg string) *unstructured.Unstructured {
		return a.admit(written(t, fmt.Sprintf(`{kind: %s, spec: {selector: {}, template: {metadata: {}}},
			metadata: {name: op499-a, namespace: team-999, labels: {operators.coreos.com/%s.team-999: ""}}}`, kind, pkg)), nil)
	}
	const inherited = "of=op499,site=s999,team=t999-op499"
	deployment := of("Deployment", "op499")
	ofPods, _, _ := unstructured.NestedStringMap(deployment.Object, "spec", "template", "metadata", "labels")
	testutil.Same(t, "the Deployment", "cost=c999,key499=v499,"+inherited, spell(deployment.GetLabels()))
	testutil.Same(t, "its pods", "cost=c999,"+inherited, spell(ofPods))
	testutil.Same(t, "a skip that is taken back", "cost=c999,"+inherited, spell(of("Secret", "op499").GetLabels()))
	testutil.Same(t, "a skipped kind", "", spell(of("Secret", "other").GetLabels()))
}

func TestAPolicyThatWouldNotWorkIsRefused(t *testing.T) {
	long := strings.Repeat("x", 2000)
	for _, tt := range []struct{ rule, whose, config, want string }{
		{
			"too many keys on one object", "--all",
			"packages:\n  small: {labels: {a: b}}\n  big:\n    labels:\n" + numbered(6000, "      k#: v"),
			"give up on the policy for the kind Deployment of the package big.*cost limit",
		},
		{
			"the same for one operator", testutil.Lamp().Write(t, t.TempDir()),
			"spread: none\nlabels:\n" + numbered(6000, "  k#: v"),
			"give up on the policy.*cost limit",
		},
		{"one expression is too long", "--all", "annotations:\n" + numbered(60, "  k#: "+long), "would refuse.*size"},
		{
			"the whole is too large", "--all",
			"namespaces:\n" + numbered(800, "  n#: {annotations: {a: "+long+"}}"),
			"over etcd's limit",
		},
	} {
		stdout, stderr, err := olmlabel(t, "policy", "--olm=v0", tt.whose, "--config",
			configFile(t, "formatVersion: 1\n"+tt.config))
		testutil.Matches(t, tt.rule, tt.want, fmt.Sprint(stderr, err))
		testutil.Same(t, "what is printed", "", stdout)
	}

	config := configFile(t, "formatVersion: 1\nnamespaces:\n"+numbered(200, "  n#: {annotations: {a: "+long+"}}"))
	_, stderr, err := olmlabel(t, "policy", "--all", "--olm=v0", "--config", config)
	testutil.Check(t, err)
	testutil.Matches(t, "client-side apply has a lower limit", "kubectl apply --server-side", stderr)
}

func TestAPolicyThatAPlainApplyCannotStoreIsNoted(t *testing.T) {
	text := "formatVersion: 1\nnamespaces:\n"
	for i := range 150 {
		text += fmt.Sprintf("  n%d: {annotations: {a: %s}}\n", i, strings.Repeat("x", 2000))
	}
	dir := testutil.Tree{"olmlabel.yaml": text}.Write(t, t.TempDir())
	testutil.Matches(t, "the output", `\[policy-large\]`, workspace{t, dir}.outputOf("policy --all --olm v0"))
}
