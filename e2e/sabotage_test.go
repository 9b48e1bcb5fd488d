package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// OLM reports success for this bundle. The comparison must not.
func TestBrokenStandInsAreCaught(t *testing.T) {
	t.Parallel()
	const name = "broken"
	r := newRelease(t, fixture(t, "wiki", name), teamLabel, "--namespace="+name)
	tree := testutil.ReadTree(t, r.dirs[expanded])
	sabotage := func(file, pattern, with string) {
		file = "manifests/olmlabel_" + file + ".yaml"
		before := tree[file]
		tree[file] = regexp.MustCompile(pattern).ReplaceAllString(before, with)
		if tree[file] == before {
			t.Fatalf("%s does not match %q", file, pattern)
		}
	}
	sabotage("broken-indexer_3-rolebinding", ` +olm\.owner.*\n`, "")
	sabotage("broken-operator_4-clusterrole", `(?m)^rules:\n`,
		"rules:\n- {apiGroups: [''], resources: [nodes], verbs: [delete]}\n")
	sabotage("broken-indexer_1-serviceaccount", ` +example.com/team.*\n`, "")
	tree.Write(t, r.dirs[expanded])

	tr := newTrial(t, name, name, "AllNamespaces")
	tr.subscribe(r)
	tr.install(0)
	access, _ := tr.accessDifferences()
	err := tr.settle(2*quiet, tr.differences(0))
	if err == nil {
		t.Fatal("the comparison found nothing")
	}
	findings := err.Error() + "\n" + strings.Join(access, "\n")
	for _, want := range []string{
		`ClusterRoleBinding \S+broken-ind\S+: planned; on the plain cluster: true, on the expanded one: false`,
		`ClusterRole broken.v1.0.0-\w+ \(-plain and promised \+expanded\)`,
		`ServiceAccount broken/broken-indexer \(-plain and promised \+expanded\)`,
		`access: \S+:broken-indexer get secrets\./ in "default": allowed is false`,
		`access: \S+:broken-operator delete nodes\./ in "": allowed is true`,
	} {
		if !regexp.MustCompile(want).MatchString(findings) {
			t.Errorf("no finding matches %q in:\n%s", want, findings)
		}
	}
}
