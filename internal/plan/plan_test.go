package plan_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// objectOf returns the first object of a kind that has a purpose.
func objectOf(t *testing.T, p *plan.Plan, kind string, purpose olm.Purpose) *plan.Object {
	t.Helper()
	for _, o := range p.Objects {
		if o.Kind == kind && o.Purpose == purpose {
			return o
		}
	}
	t.Fatalf("the plan has no such %s", kind)
	return nil
}

func TestWhichValuesAnObjectShouldGet(t *testing.T) {
	const entries = "permissions: [{serviceAccountName: lamp, labels: {a: entry, b: both}}]\n" +
		"clusterPermissions: [{serviceAccountName: lamp, labels: {a: other, b: both}}]\n"
	for _, tt := range []struct {
		rule, config, kind string
		purpose            olm.Purpose
		want               string
	}{
		{"the install level reaches a CRD", "labels: {a: all}", "CustomResourceDefinition", olm.Shipped, "a=all"},
		{"a variable is filled in", `labels: {a: "{{.Package}}-{{.Version}}"}`, "Role", olm.Grant, "a=lamp-1.0.0"},
		{"an entry wins over the install level", entries + "labels: {a: all}", "Role", olm.Grant, "a=entry,b=both"},
		{"a twin has its Role's values", entries, "ClusterRole", olm.Grant, "a=entry,b=both"},
		{"an account gets what its entries agree on", entries, "ServiceAccount", olm.Account, "b=both"},
		{
			"objects win over an entry",
			entries + "objects: [{kind: Role, labels: {a: aimed}}]",
			"Role",
			olm.Grant,
			"a=aimed,b=both",
		},
		{
			"a skipped kind keeps an entry's own",
			entries + "labels: {c: all}\nskipKinds: [Role]",
			"Role",
			olm.Grant,
			"a=entry,b=both",
		},
		{"a deployment's label reaches its Service", "", "Service", olm.Serving, "tier=control"},
		{"spread none keeps it on the deployment", "spread: none", "Service", olm.Serving, ""},
		{"it does not reach roles by default", "", "Role", olm.Grant, ""},
		{"spread rbac carries it to roles", "spread: rbac", "Role", olm.Grant, "tier=control"},
		{"a deployment wins over the install level", "labels: {tier: all}", "Deployment", olm.Workload, "tier=control"},
		{"spreadKeys keeps other keys back", "spread: rbac\nspreadKeys: [x/*]", "Role", olm.Grant, ""},
		{"spreadKeys lets its own through", "spread: rbac\nspreadKeys: [t*]", "Role", olm.Grant, "tier=control"},
		{"apis reaches a CRD", "apis: [{name: bulbs.*, labels: {a: b}}]", "CustomResourceDefinition", olm.Shipped, "a=b"},
		{"apis reaches its roles", "apis: [{name: '*.com', labels: {a: b}}]", "ClusterRole", olm.APIRole, "a=b"},
		{"apis reaches no other role", "apis: [{name: '*', labels: {a: b}}]", "ClusterRole", olm.Grant, ""},
		{
			"an overwritten label does not travel",
			"labels: {tier: all}\noverwrite: [tier]",
			"Service",
			olm.Serving,
			"tier=all",
		},
		{"overwrite needs a declared value", "overwrite: [tier]", "Service", olm.Serving, "tier=control"},
		{"an optional deployment may be absent", "deployments: [{name: x, optional: true}]", "Role", olm.Grant, ""},
		{"so may an entry", "permissions: [{serviceAccountName: lamp, index: 3, optional: true}]", "Role", olm.Grant, ""},
		{"a package's section wins", "labels: {a: all}\npackages: {lamp: {labels: {a: own}}}", "Role", olm.Grant, "a=own"},
	} {
		o := objectOf(t, fixture.Plan(t, testutil.Lamp(), tt.config), tt.kind, tt.purpose)
		testutil.Same(t, tt.rule, tt.want, labels.Set(o.Labels().Wanted()).String())
	}
}

func TestHowValuesGetThere(t *testing.T) {
	for _, tt := range []struct {
		rule, config, kind string
		purpose            olm.Purpose
		delivery           plan.Delivery
		fate               plan.Fate
	}{
		{"a shipped file is edited", "editOnly: true", "CustomResourceDefinition", olm.Shipped, plan.ByEdit, plan.Delivered},
		{"a Role gets a stand-in", "namespace: ns", "Role", olm.Grant, plan.ByStandIn, plan.Delivered},
		{"its twin inherits", "namespace: ns", "ClusterRole", olm.Grant, plan.Inherited, plan.Delivered},
		{"a Role needs the namespace", "anyNamespace: true", "Role", olm.Grant, plan.Withheld, plan.HeldBack},
		{"a Service does not", "anyNamespace: true", "Service", olm.Serving, plan.ByStandIn, plan.Delivered},
		{"editOnly ships nothing", "editOnly: true", "Service", olm.Serving, plan.Withheld, plan.HeldBack},
		{"a deployment's account is opt-in", "namespace: ns", "ServiceAccount", olm.Account, plan.Withheld, plan.HeldBack},
		{"on v1 it is not", "namespace: ns\nolm: v1", "ServiceAccount", olm.Account, plan.ByStandIn, plan.Delivered},
		{"an API's role is beyond reach", "namespace: ns", "ClusterRole", olm.APIRole, plan.Impossible, plan.BeyondReach},
		{"a skipped Role needs nothing", "namespace: ns\nskipKinds: [Role]", "Role", olm.Grant, plan.Unneeded, plan.Skipped},
	} {
		o := objectOf(t, fixture.Plan(t, testutil.Lamp(), "labels: {a: b}\n"+tt.config), tt.kind, tt.purpose)
		testutil.Same(t, tt.rule, tt.delivery, o.Delivery)
		testutil.Same(t, tt.rule, tt.fate, o.Fate(field.Labels))
	}
}

func TestAPodLabelNeverChangesASelector(t *testing.T) {
	p := fixture.Plan(t, testutil.Lamp(), "pods: true\nlabels: {app: other, a: b}")
	pods := objectOf(t, p, "Deployment", olm.Workload).Pods[field.Labels]
	testutil.Same(t, "conflicts", []string{"app"}, pods.Conflicts)
	testutil.Same(t, "values", "a=b,app=lamp,tier=control", labels.Set(pods.Values).String())
}

func TestWhatIsRefused(t *testing.T) {
	for _, tt := range []struct{ rule, config, want string }{
		{"a deployment must exist", "deployments: [{name: lamb, labels: {a: b}}]", `did you mean "lamp"`},
		{"an index must exist", "permissions: [{serviceAccountName: lamp, index: 1, labels: {a: b}}]", "no index 1"},
		{"a glob must match", "objects: [{kind: Service, name: x*, labels: {a: b}}]", "no Service of this bundle matches"},
		{"aggregation is for one role", "labels: {x/aggregate-to-view: 'true'}", "hand the operator's rights"},
		{"an API must exist", "apis: [{name: x*, labels: {a: b}}]", `no CRD or APIService matches .* \(bundle b\)`},
		{"a selector's key is not overwritten", "overwrite: [app]", "because Deployment lamp selects Pods by it"},
		{"OLM's keys are its own", "labels: {olm.owner: me}", "OLM owns the label key"},
	} {
		_, err := plan.New(fixture.Snapshot(t, testutil.Lamp()), fixture.Settings(t, tt.config), olm.InstallMode{})
		testutil.Matches(t, tt.rule, tt.want, fmt.Sprint(err))
	}
}

func TestWhenSpreadIsSuggested(t *testing.T) {
	recommended := testutil.Lamp().Replacing(t, "tier:", "app.kubernetes.io/component:")
	onDefault := recommended.Replacing(t,
		"- serviceAccountName: lamp", "- serviceAccountName: default",
		`serviceAccountName: "lamp"`, "hostname: lamp")
	for _, tt := range []struct {
		rule         string
		files        testutil.Tree
		config, want string
	}{
		{"a component stays behind", recommended, "", "note label-not-spread: .*app.kubernetes.io/component"},
		{"a deployment names no account", onDefault, "", "note label-not-spread"},
		{"the user has chosen", recommended, "spread: webhooks", ""},
		{"the roles have the key", recommended, "labels: {app.kubernetes.io/component: x}", ""},
		{"any other own label is no reason", testutil.Lamp(), "", ""},
	} {
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(fixture.Plan(t, tt.files, tt.config).SpreadHint()))
	}
}

func TestNoStandInChangesMoreThanLabels(t *testing.T) {
	const pinned = "namespace: ns\nlabels: {a: b}\n"
	const noService = pinned + "skipKinds: [Service]"
	covered := testutil.Lamp().Replacing(t, `[list, watch], apiGroups: [""], resources: [nodes]`,
		`[get], apiGroups: ["*"], resources: [leases]`)
	confined := covered.Replacing(t, "AllNamespaces, supported: true", "AllNamespaces, supported: false")
	for _, tt := range []struct {
		rule    string
		files   testutil.Tree
		config  string
		kind    string
		purpose olm.Purpose
		want    plan.Delivery
	}{
		{"a covered Role is left to OLM", covered, pinned, "Role", olm.Grant, plan.Impossible},
		{"and so is its binding", covered, pinned, "RoleBinding", olm.Grant, plan.Impossible},
		{"the ClusterRole that covers it is not", covered, pinned, "ClusterRole", olm.Grant, plan.ByStandIn},
		{"without AllNamespaces, OLM lifts nothing", confined, pinned, "Role", olm.Grant, plan.ByStandIn},
		{"the auth-delegator binding is shipped", covered, pinned, "ClusterRoleBinding", olm.Serving, plan.ByStandIn},
		{"but not without its Service", covered, noService, "ClusterRoleBinding", olm.Serving, plan.Withheld},
	} {
		o := objectOf(t, fixture.Plan(t, tt.files, tt.config), tt.kind, tt.purpose)
		testutil.Same(t, tt.rule, tt.want, o.Delivery)
		testutil.Same(t, tt.rule+": a policy gives the label", "b", o.Labels().Wanted()["a"])
	}
	testutil.Matches(t, "the user is told", "^note covered-permissions: the Roles and RoleBindings are left to OLM",
		fixture.Spell(fixture.Plan(t, covered, pinned).RouteWarnings))
}
