package v0_test

import (
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
	v0 "github.com/olmlabel/olmlabel/internal/olm/v0"
)

func install(t *testing.T, files testutil.Tree, mode v1alpha1.InstallModeType) olm.Install {
	return olm.Install{Snapshot: fixture.Snapshot(t, files), Namespace: "ns", Modes: []v1alpha1.InstallModeType{mode}}
}

func TestWhichObjectsThereAre(t *testing.T) {
	covered := testutil.Lamp().Replacing(t, `[list, watch], apiGroups: [""], resources: [nodes]`,
		`["*"], apiGroups: ["*"], resources: ["*"]`)
	for _, tt := range []struct {
		rule    string
		files   testutil.Tree
		mode    v1alpha1.InstallModeType
		purpose olm.Purpose
		want    string
	}{
		{
			"each entry gives a role and a binding",
			testutil.Lamp(),
			"OwnNamespace",
			olm.Grant,
			"Role RoleBinding ClusterRole ClusterRoleBinding",
		},
		{
			"for all namespaces a Role gets a twin", testutil.Lamp(), "AllNamespaces", olm.Grant,
			"Role ClusterRole RoleBinding ClusterRoleBinding ClusterRole ClusterRoleBinding",
		},
		{"a covered Role gets none", covered, "AllNamespaces", olm.Grant, "Role RoleBinding ClusterRole ClusterRoleBinding"},
		{
			"a CRD gives four roles",
			testutil.Lamp(),
			"OwnNamespace",
			olm.APIRole,
			"ClusterRole ClusterRole ClusterRole ClusterRole",
		},
		{
			"a webhook is served",
			testutil.Lamp(),
			"OwnNamespace",
			olm.Serving,
			"Service ClusterRoleBinding RoleBinding ValidatingWebhookConfiguration",
		},
		{"and gets a certificate", testutil.Lamp(), "OwnNamespace", olm.Certificate, "Secret Role RoleBinding"},
		{
			"default is never created",
			testutil.Lamp().Replacing(t, "Name: lamp\n        rules", "Name: default\n        rules"),
			"OwnNamespace",
			olm.Account,
			"",
		},
	} {
		objects, err := v0.Target{}.Objects(install(t, tt.files, tt.mode))
		testutil.Check(t, err)
		var kinds []string
		for _, o := range objects {
			if o.Purpose == tt.purpose {
				kinds = append(kinds, o.Kind)
			}
		}
		testutil.Same(t, tt.rule, tt.want, strings.Join(kinds, " "))
	}
}

func TestRefusals(t *testing.T) {
	lamp := testutil.Lamp()
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
	for _, tt := range []struct {
		rule  string
		files testutil.Tree
		want  string
	}{
		{"a sound bundle passes", lamp, ""},
		{"the schema gives a webhook its port", lamp.Replacing(t, "    containerPort: 443\n", ""), ""},
		{
			"a PodMonitor is refused",
			lamp.With("{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: a}}"),
			"refuses this kind",
		},
		{"a comment above --- hides the object", lamp.With("# a\n---\n" + configMap), "empty document"},
		{"a second document is passed over", lamp.With(configMap + "---\n" + configMap), "second-document"},
		{"the strategy is deployment", lamp.Replacing(t, "strategy: deployment", "strategy: helm"), "no install strategy"},
		{
			"a webhook leaves OLM alone",
			lamp.Replacing(t, "[lamp.example.com]", "[operators.coreos.com]"),
			"OLM refuses a webhook",
		},
		{
			"a webhook's name has three parts",
			lamp.Replacing(t, "check.lamp.example.com", "lamps"),
			"refuses the generateName",
		},
		{
			"a Role has no URLs",
			lamp.Replacing(t, "apiGroups: [coordination.k8s.io], resources: [leases]", "nonResourceURLs: [/a]"),
			`rule 1 of permissions\[0\]`,
		},
		{"a rule has verbs", lamp.Replacing(t, "verbs: [list, watch], ", ""), `rule 1 of clusterPermissions\[0\]`},
	} {
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(v0.Target{}.Refusals(install(t, tt.files, "AllNamespaces"))))
	}
}
