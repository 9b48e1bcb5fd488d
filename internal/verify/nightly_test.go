package verify

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/report"
)

// The recordings run no policy, so these tests write what a policy would. The cluster suite has the real thing.

func entryOf(manager string, operation metav1.ManagedFieldsOperationType, keys map[field.Slot][]string,
) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, Operation: operation, FieldsV1: field.Owning(keys)}
}

var (
	ownLabels = field.Slot{Field: field.Labels}
	podLabels = field.Slot{Field: field.Labels, Pods: true}
)

// give writes a value as a manager does.
func give(t *testing.T, u *olm.Live, manager string, slot field.Slot, key, value string) {
	testutil.Check(t, unstructured.SetNestedField(u.Object, value, append(slot.InObject(), key)...))
	entry := entryOf(manager, metav1.ManagedFieldsOperationApply, map[field.Slot][]string{slot: {key}})
	u.SetManagedFields(append(u.GetManagedFields(), entry))
}

func applyPolicy(t *testing.T, c *replay.Cluster, configText string) {
	in := config.Inputs{File: fixture.Config(t, configText)}
	policies, _, err := policy.CompileAll(in, policy.Options{Engine: admission.Engine{APIVersion: "v1"}})
	testutil.Check(t, err)
	text, err := policy.Marshal(policies, "yaml", "olmlabel policy")
	testutil.Check(t, err)
	c.Add(text)
}

// labelled returns a cluster on which the policy for all has given every object team=a.
func labelled(t *testing.T) *replay.Cluster {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	for _, u := range c.Objects {
		if isOLMs(u) {
			give(t, u, field.Manager, ownLabels, "team", "a")
		}
	}
	applyPolicy(t, c, teamA)
	return c
}

func set(t *testing.T, u *olm.Live, value any, path ...string) {
	testutil.Check(t, unstructured.SetNestedField(u.Object, value, path...))
}

func uninstallShop(c *replay.Cluster) {
	c.Objects = slices.DeleteFunc(c.Objects, func(u *olm.Live) bool { return u.GetNamespace() == "shop-system" })
}

// stickUpgrade adds the CSV of a next release that cannot start.
func stickUpgrade(t *testing.T, c *replay.Cluster) {
	running := c.Find("ClusterServiceVersion", "wiki.v1.0.0")
	next := running.DeepCopy()
	next.SetName("wiki.v2.0.0")
	set(t, next, "2.0.0", "spec", "version")
	set(t, next, "wiki.v1.0.0", "spec", "replaces")
	set(t, next, "Pending", "status", "phase")
	set(t, next, "requirements not met", "status", "message")
	set(t, running, "Replacing", "status", "phase")
	c.Objects = append(c.Objects, next)
}

func TestWhatANightlyRunNotices(t *testing.T) {
	const binding = "MutatingAdmissionPolicyBinding"
	conditions := func(reason, message string) []any {
		return []any{map[string]any{"type": "Progressing", "status": "True", "reason": reason, "message": message}}
	}
	for _, tt := range []struct {
		rule, config string
		change       func(*replay.Cluster)
		want, not    string
	}{
		{rule: "all is well", change: func(*replay.Cluster) {}, want: "policy-applied", not: "policy-gone|record-lost|stuck"},
		{
			rule:   "a deleted policy",
			change: func(c *replay.Cluster) { c.Remove("MutatingAdmissionPolicy", "olmlabel.all.v0") },
			want:   `wiki .*policy-gone: the policy for all operators has been deleted`, not: "lamp .*policy-gone",
		},
		{
			rule:   "a policy without its bindings",
			change: func(c *replay.Cluster) { c.Remove(binding, "") },
			want:   `lamp .*policy-gone`,
		},
		{
			rule:   "a policy that has lost one of its bindings",
			change: func(c *replay.Cluster) { c.Remove(binding, "olmlabel.all.v0.unmarked") },
			want:   `policy-gone: .* on OperatorCondition docs/wiki.v1.0.0\n`,
		},
		{
			rule: "a policy without its lookup", config: "namespaces: {docs: {labels: {team: a}}}",
			change: func(c *replay.Cluster) {
				applyPolicy(t, c, teamA+"namespaces: {docs: {labels: {team: a}}}")
				c.Remove(binding, "olmlabel.all.v0.operators")
			},
			want: `policy-gone: the policy olmlabel.all.v0 has lost its lookup of Operators`, not: "lookup of InstallPlans",
		},
		{
			rule: "a renamed policy, whose keys another gives",
			change: func(c *replay.Cluster) {
				give(t, c.Find("Deployment", "wiki-operator"), "olmlabel-wiki", ownLabels, "team", "a")
			},
			want: "policy-applied", not: "policy-gone",
		},
		{
			rule: "policies that may not be listed",
			change: func(c *replay.Cluster) {
				c.Refuse = refusingToList("mutatingadmissionpolicies", http.StatusForbidden)
			},
			want: "kind-unlisted: you may not list the policies", not: "policy-gone",
		},
		{
			rule: "a stuck upgrade", change: func(c *replay.Cluster) { stickUpgrade(t, c) },
			want: "upgrade-stuck: .*wiki.v2.0.0 cannot replace wiki.v1.0.0, and is Pending: requirements not met",
			not:  "object-absent|object-shared|(?s:upgrade-stuck.*upgrade-stuck)",
		},
		{
			rule: "a stuck extension",
			change: func(c *replay.Cluster) {
				set(t, c.Find("ClusterExtension", "lamp"), conditions("Retrying", "unsafe CRD"), "status", "conditions")
			},
			want: "upgrade-stuck: .*Retrying: unsafe CRD",
		},
		{
			rule: "an extension that has installed nothing",
			change: func(c *replay.Cluster) {
				status := map[string]any{"conditions": conditions("Retrying", "no bundles")}
				set(t, c.Find("ClusterExtension", "lamp"), status, "status")
			},
			want: "nothing-installed: .*no bundles", not: "cannot-run",
		},
		{
			rule: "an extension without a namespace", config: `namespaces: {"la*": {labels: {home: "{{.Namespace}}"}}}`,
			change: func(c *replay.Cluster) {
				unstructured.RemoveNestedField(c.Find("ClusterExtension", "lamp").Object, "spec", "namespace")
			},
			want: "Deployment lamp/lamp lacks home=lamp", not: "cannot-run",
		},
		{
			rule: "a restore that dropped generateName",
			change: func(c *replay.Cluster) {
				for _, u := range c.Objects {
					u.SetGenerateName("")
				}
			},
			want: "policy-applied", not: "object-absent",
		},
		{
			rule:   "a restore that dropped managedFields",
			change: func(c *replay.Cluster) { c.Find("Deployment", "wiki-operator").SetManagedFields(nil) },
			want:   "record-lost: the policy can no longer change or drop team on Deployment docs/wiki-operator",
		},
		{
			rule: "a restore that owns every field",
			change: func(c *replay.Cluster) {
				c.Find("Deployment", "lamp").SetManagedFields([]metav1.ManagedFieldsEntry{entryOf("velero", "Update",
					map[field.Slot][]string{ownLabels: {"team", "olm.operatorframework.io/owner-name"}})})
			},
			want: "record-lost: .* team on Deployment lamp/lamp",
		},
		{
			rule: "a value that an admin set by hand",
			change: func(c *replay.Cluster) {
				c.Find("Deployment", "lamp").SetManagedFields([]metav1.ManagedFieldsEntry{
					entryOf("kubectl-label", "Update", map[field.Slot][]string{ownLabels: {"team"}}),
				})
			},
			want: "policy-applied", not: "record-lost",
		},
		{
			rule: "a leftover CRD", change: uninstallShop,
			want: `left-behind: CustomResourceDefinition .*Deleting this CRD deletes all its objects`, not: "label-stale",
		},
		{
			rule: "a stale value on a leftover",
			change: func(c *replay.Cluster) {
				uninstallShop(c)
				set(t, c.Find("CustomResourceDefinition", "carts.shop.example.com"), "former", "metadata", "labels", "team")
			},
			want: `label-stale: CustomResourceDefinition \S+ was left behind with team=former`,
		},
	} {
		c := labelled(t)
		tt.change(c)
		got := findingsOf(run(t, c, teamA+tt.config, Request{}))
		testutil.Matches(t, tt.rule, tt.want, got)
		if tt.not != "" && regexp.MustCompile(tt.not).MatchString(got) {
			t.Errorf("%s: got %s in:\n%s", tt.rule, tt.not, got)
		}
	}
}

func TestAStuckUpgradeListsEachObjectOfBothVersionsOnce(t *testing.T) {
	versions := func(c *replay.Cluster) map[finding.Object]string {
		out := map[finding.Object]string{}
		for _, row := range run(t, c, teamA, Request{Packages: []string{"wiki"}, List: true}).Rows {
			out[row.Object] += row.Version
		}
		return out
	}
	c := labelled(t)
	before := versions(c)
	stickUpgrade(t, c)
	after := versions(c)
	testutil.Same(t, "objects", len(before)+1, len(after))
	for object, version := range after {
		testutil.Matches(t, fmt.Sprint(object), `^[12]\.0\.0$`, version)
		if object.Kind == "Deployment" || object.Kind == "OperatorCondition" {
			testutil.Same(t, fmt.Sprint(object), "1.0.0", version)
		}
	}
}

func TestFixGivesLostValuesBackToThePolicy(t *testing.T) {
	c := labelled(t)
	u := c.Find("Deployment", "wiki-operator")
	u.SetManagedFields(nil)
	got := findingsOf(run(t, c, teamA, Request{Repair: Repair{Fix: true}}))
	testutil.Matches(t, "the report", "gave team on Deployment docs/wiki-operator back to the policy", got)
	testutil.Same(t, "what was patched", []string{"Deployment wiki-operator"}, c.Patched)
	testutil.Same(t, "what olmlabel owns", map[string]bool{"team": true},
		ownLabels.OwnedIn(u.GetManagedFields(), field.IsOurs))
}

func TestARunningOperatorsObjectsAreNeverLeftBehind(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	inUse := rowsOf(run(t, c, "", Request{List: true}), func(row report.Row) bool {
		return !row.LeftBehind && row.Kind != "InstallPlan"
	})
	c.Remove("Subscription", "")
	c.Remove("InstallPlan", "")
	c.Add(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role,
  metadata: {name: shipped, namespace: docs, labels: {olm.managed: "true"}}}`)
	result := run(t, c, "", Request{List: true})
	testutil.Same(t, "rows", len(inUse)+1, len(result.Rows))
	testutil.Same(t, "left behind", 0, len(rowsOf(result, func(row report.Row) bool { return row.LeftBehind })))
	testutil.Matches(t, "the finding", "owner-unknown: .* Role docs/shipped is. It may be in use by docs/wiki, whose",
		findingsOf(result))
}

func TestABindingToAnOperatorsAccountIsThatOperators(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	c.Remove("InstallPlan", "")
	c.Add(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: extra, labels: {olm.managed: "true"}}
roleRef: {kind: ClusterRole, name: extra}
subjects: [{kind: ServiceAccount, name: wiki-indexer, namespace: docs}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: extra, labels: {olm.managed: "true"}}`)
	rows := rowsOf(run(t, c, "", Request{List: true}), func(row report.Row) bool { return row.Name == "extra" })
	testutil.Same(t, "rows", 2, len(rows))
	for _, row := range rows {
		testutil.Same(t, row.Kind, "wiki account", row.Package+" "+row.KnownBy)
	}
}

func TestSectionsThatMatchNothing(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	for sections, want := range map[string]string{
		"namespaces: {docs: {}, 'shop-*': {}}\npackages: {lamp: {}}": "",
		"namespaces: {finance: {}}":                                  "note",
		"namespaces: {'tenant-*': {}}":                               "note",
		"namespaces: {doc: {}}":                                      "warning",
		"namespaces: {doc: {}, docs: {}}":                            "note",
		"namespaces: {'shoo-*': {}}":                                 "warning",
		"packages: {wikki: {}}":                                      "warning",
		"packages: {postgres: {}}":                                   "note",
	} {
		got := ""
		for _, f := range (finding.Result{Entries: run(t, c, teamA+sections, Request{}).Operators}).All() {
			if f.Check == SectionUnmatched {
				got += string(f.Level())
			}
		}
		testutil.Same(t, sections, want, got)
	}
	narrowed := findingsOf(run(t, c, teamA+"packages: {postgres: {}}", Request{Packages: []string{"wiki"}}))
	testutil.Same(t, "a run for one package judges the sections", false, strings.Contains(narrowed, "section-unmatched"))
}

func TestTheListHasEachValue(t *testing.T) {
	c := labelled(t)
	uninstallShop(c)
	give(t, c.Find("Deployment", "lamp"), field.Manager, podLabels, "team", "a")
	c.Find("Deployment", "wiki-operator").SetLabels(labels.Set{"olm.managed": "true", "team": "b"})
	result := run(t, c, teamA+"annotations: {note: x}", Request{List: true})
	text, err := report.Rows(result.Rows, "csv")
	testutil.Check(t, err)
	for what, want := range map[string]string{
		"the header":          `^operator,.*,differs,package,version,mayBelongTo,podsHaveValues,annotations:note,\S+,team\n`,
		"pods with the value": `Deployment,lamp,lamp,.*,lamp,1.0.0,,true,,a,a\n`,
		"another value":       `Deployment,docs,wiki-operator,.*,team,wiki,1.0.0,,false,,,b\n`,
		"a leftover":          `true,.*CustomResourceDefinition,.*,,,,,,,a\n`,
	} {
		testutil.Matches(t, what, want, text)
	}
}
