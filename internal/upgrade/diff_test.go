package upgrade_test

import (
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

func TestWhatADiffShows(t *testing.T) {
	lamp := testutil.Lamp()
	const nodes = `{verbs: [list, watch], apiGroups: [""], resources: [nodes]}`
	for _, tt := range []struct {
		rule string
		now  testutil.Tree
		want string
	}{
		{
			"a bump is two lines",
			lamp.Replacing(t, "1.0.0", "1.1.0"),
			`^.*no known reason to fail.\n  ~ label v: "1.0.0" -> "1.1.0" on 11 objects\n$`,
		},
		{
			"the grouping of rules is no change",
			lamp.Replacing(t, nodes,
				strings.Replace(nodes, "list, ", "", 1)+"\n        - "+strings.Replace(nodes, ", watch", "", 1)),
			"^.*nothing else changes.\n$",
		},
		{
			"a verb is gained",
			lamp.Replacing(t, "[list, watch]", "[list, get]"),
			`gained\n  \+ ServiceAccount lamp \(cluster\): get nodes\n\nAccess lost\n.*: watch nodes`,
		},
		{
			"a star loses nothing",
			lamp.Replacing(t, nodes, `{verbs: ["*"], apiGroups: ["*"], resources: ["*"]}`),
			`gained\n.*: \* \*\.\*\n$`,
		},
		{
			"a shipped binding counts",
			lamp.With("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, " +
				"roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: lamp}]}"),
			`(?s)bound to ClusterRole cluster-admin.*Objects\n  \+ ClusterRoleBinding a\n`,
		},
		{
			"a field is named",
			lamp.Replacing(t, "colour:", "shade:"),
			`APIs\n  ~ bulbs.lamp.example.com/v1: fields -spec.colour, \+spec.shade\n`,
		},
		{
			"a webhook's key is named",
			lamp.Replacing(t, "[CREATE]", "[UPDATE]"),
			`Webhooks\n  ~ ValidatingAdmissionWebhook check.lamp.example.com: rules\n`,
		},
		{
			"a mode goes",
			lamp.Replacing(t, "OwnNamespace, supported: true", "OwnNamespace, supported: false"),
			`Install modes\n  - OwnNamespace\n`,
		},
		{
			"a field's keyword is named",
			lamp.Replacing(t, "{type: string}\n", "{type: string, maxLength: 5}\n"),
			`fields ~spec.colour \(maxLength\)\n`,
		},
		{
			"a subresource follows the group",
			lamp.Replacing(t, nodes, nodes+"\n        - {verbs: [get], apiGroups: [apps], resources: [deployments/scale]}"),
			`: get deployments.apps/scale\n`,
		},
		{
			"a container's field is named",
			lamp.Replacing(t, "example.com/lamp}", "example.com/lamp, args: [-v]}"),
			`~ Deployment lamp: args of \w+\n`,
		},
		{
			"an image is named",
			lamp.Replacing(t, "example.com/lamp}", "example.com/lamp:2}"),
			`~ Deployment lamp: image example.com/lamp:2\n`,
		},
	} {
		crds := &crd.Cache{Outlines: true}
		side := func(files testutil.Tree) upgrade.Side {
			p := fixture.Plan(t, files, "namespace: ns\nlabels: {v: '{{.Version}}'}")
			return upgrade.Side{Plan: p, Release: upgrade.NewRelease(p.Snapshot, upgrade.Shape{Target: p.Target}, crds)}
		}
		text, err := report.Release(upgrade.Compare(side(lamp), side(tt.now)), "text")
		testutil.Check(t, err)
		testutil.Matches(t, tt.rule, tt.want, text)
	}
}
