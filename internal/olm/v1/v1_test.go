package v1_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
	v1 "github.com/olmlabel/olmlabel/internal/olm/v1"
)

func install(t *testing.T, files testutil.Tree, mode v1alpha1.InstallModeType) olm.Install {
	return olm.Install{Snapshot: fixture.Snapshot(t, files), Namespace: "ns", Modes: []v1alpha1.InstallModeType{mode}}
}

func TestWhichObjectsThereAre(t *testing.T) {
	const served = "Service ValidatingWebhookConfiguration"
	for _, tt := range []struct {
		rule     string
		mode     v1alpha1.InstallModeType
		provider string
		want     string
	}{
		{
			"for all namespaces every role is a ClusterRole",
			"AllNamespaces",
			olm.ServiceCA,
			"ClusterRole ClusterRoleBinding ClusterRole ClusterRoleBinding " + served,
		},
		{
			"otherwise permissions give a Role",
			"OwnNamespace",
			olm.ServiceCA,
			"Role RoleBinding ClusterRole ClusterRoleBinding " + served,
		},
		{
			"cert-manager adds two objects",
			"OwnNamespace",
			"",
			"Role RoleBinding ClusterRole ClusterRoleBinding " + served + " Issuer Certificate",
		},
	} {
		in := install(t, testutil.Lamp(), tt.mode)
		in.CertProvider = tt.provider
		objects, err := v1.Target{}.Objects(in)
		testutil.Check(t, err)
		var kinds []string
		for _, o := range objects {
			kinds = append(kinds, o.Kind)
		}
		testutil.Same(t, tt.rule, "Deployment ServiceAccount "+tt.want+" CustomResourceDefinition", strings.Join(kinds, " "))
	}
}

func TestWhatCannotBeRendered(t *testing.T) {
	for _, tt := range []struct{ rule, old, with, want string }{
		{"an owned CRD is shipped", "{name: bulbs.", "{name: tubes.", "does not ship it"},
		{"a webhook leaves OLM alone", "[lamp.example.com]", "[olm.operatorframework.io]", "could intercept"},
		{
			"conversion is for all namespaces alone",
			"type: ValidatingAdmissionWebhook",
			"type: ConversionWebhook",
			"other install modes",
		},
	} {
		_, err := v1.Target{}.Objects(install(t, testutil.Lamp().Replacing(t, tt.old, tt.with), "AllNamespaces"))
		testutil.Matches(t, tt.rule, tt.want, fmt.Sprint(err))
	}
}

func TestRefusals(t *testing.T) {
	lamp := testutil.Lamp()
	withProperties := func(text string) testutil.Tree {
		return lamp.Replacing(t, "  name: lamp.v1.0.0\n",
			"  name: lamp.v1.0.0\n  annotations: {olm.properties: '"+text+"'}\n")
	}
	for _, tt := range []struct {
		rule  string
		files testutil.Tree
		mode  v1alpha1.InstallModeType
		want  string
	}{
		{"a sound bundle passes", lamp, "AllNamespaces", ""},
		{
			"v0's rules do not apply",
			lamp.With("# a\n---\n{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: a}}"),
			"AllNamespaces",
			"",
		},
		{
			"a webhook has a port",
			lamp.Replacing(t, "    containerPort: 443\n", ""),
			"AllNamespaces",
			"error not-installable: .* port 0",
		},
		{
			"a webhook's name has three parts",
			lamp.Replacing(t, "check.lamp.example.com", "lamps"),
			"AllNamespaces",
			"refuses the generateName",
		},
		{"olm.properties is a list", withProperties(`{"type": "a"}`), "AllNamespaces", "cannot read olm.properties"},
		{
			"a dependency is refused",
			withProperties(`[{"type": "olm.gvk.required", "value": {}}]`),
			"AllNamespaces",
			"error v1-dependency",
		},
		{"other modes need a gate", lamp, "OwnNamespace", "note v1-gate: .* watches all namespaces"},
		{
			"which some bundles cannot do without",
			lamp.Replacing(t, "AllNamespaces, supported: true", "AllNamespaces, supported: false"),
			"OwnNamespace",
			"refuses this bundle",
		},
	} {
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(v1.Target{}.Refusals(install(t, tt.files, tt.mode))))
	}
}

func TestManagedByIsHelms(t *testing.T) {
	p := fixture.Plan(t, testutil.Lamp(), "olm: v1\nlabels: {app.kubernetes.io/managed-by: me}")
	testutil.Matches(t, "the plan says so", "note label-taken: .*Helm's", fixture.Spell(p.Warnings))
}
