package verify

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func only(r Result, check *finding.Check) []finding.Problem {
	all := finding.Result{Entries: r.Operators}.All()
	return slices.DeleteFunc(all, func(f finding.Problem) bool { return f.Check != check })
}

func TestAnOperatorThatNeverArrivedIsReported(t *testing.T) {
	const subscription = `apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: wanted, namespace: docs}
spec: {name: blog}
status: `
	const plan = `{installPlanRef: {name: p}}
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: p, namespace: docs}
status: `
	for _, tt := range []struct {
		status, want string
		severity     finding.Severity
	}{
		{"{}", "(?s)gives no reason. .*policy --all.*kubectl -n docs annotate", finding.Warning},
		{`{conditions: [{type: ResolutionFailed, status: "True", message: no such package}]}`,
			"no such package", finding.Warning},
		{"{installedCSV: blog.v1}", "blog.v1, but that CSV is gone", finding.Warning},
		{plan + "{phase: Installing, message: denied}", "InstallPlan p, which says: denied", finding.Warning},
		{plan + "{phase: RequiresApproval}", "waits for the approval of the InstallPlan p", finding.Note},
	} {
		c := labelled(t)
		c.Add(subscription + tt.status)
		found := only(run(t, c, teamA, Request{}), NothingInstalled)
		if len(found) != 1 {
			t.Fatalf("%s: found %v", tt.status, found)
		}
		testutil.Matches(t, tt.status, tt.want, found[0].What+" "+found[0].Fix)
		testutil.Same(t, tt.status, tt.severity, found[0].Level())
		named := only(run(t, c, teamA, Request{Packages: []string{"blog"}}), NothingInstalled)
		testutil.Same(t, "with --package", finding.Error, named[0].Level())
	}
}

func TestABindingForAnotherNamespaceIsAnError(t *testing.T) {
	for pkg, change := range map[string]func(*unstructured.Unstructured){
		"shop": func(u *unstructured.Unstructured) {
			set(t, u, "pinned", "metadata", "labels", "olm.owner.namespace")
		},
		"lamp": func(*unstructured.Unstructured) {},
	} {
		c := replay.Serve(t, replay.Read(t, replay.Plain))
		request := Request{Packages: []string{pkg}}
		testutil.Same(t, pkg+" at home", 0, len(only(run(t, c, teamA, request), RightsElsewhere)))

		rows := run(t, c, teamA, request).Rows
		for _, row := range rows {
			if row.Kind == "ClusterRoleBinding" {
				u := c.Find(row.Kind, row.Name)
				u.Object["subjects"] = []any{map[string]any{"kind": "ServiceAccount", "name": "sa", "namespace": "pinned"}}
				change(u)
			}
		}
		found := only(run(t, c, teamA, request), RightsElsewhere)
		if len(found) == 0 {
			t.Fatalf("%s: no binding is reported", pkg)
		}
		testutil.Matches(t, pkg, "ClusterRoleBinding .* to the account sa in pinned", found[0].What)
	}
}
