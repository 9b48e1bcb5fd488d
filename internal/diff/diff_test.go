package diff_test

import (
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/report/review"
)

func report(t *testing.T, was, now testutil.Tree, configText, format string, verbose bool) string {
	t.Helper()
	d, err := checked.Review(t, was, now, configText)
	testutil.Check(t, err)
	text, err := review.Render(d, format, verbose)
	testutil.Check(t, err)
	return text
}

func TestWhatADiffShows(t *testing.T) {
	lamp := testutil.Lamp()
	const (
		nodes     = `{verbs: [list, watch], apiGroups: [""], resources: [nodes]}`
		container = "{name: lamp, image: example.com/lamp}"
	)
	for _, tt := range []struct {
		rule  string
		pairs []string
		want  string
	}{
		{"a bump shows the labels", []string{"1.0.0", "1.1.0"},
			`^.*no known reason to fail.\n\nLabels\n  ~ label v: "1.0.0" -> "1.1.0" on 11 objects\n$`},
		{"the grouping of rules is no change",
			[]string{nodes, strings.Replace(nodes, "list, ", "", 1) + "\n        - " + strings.Replace(nodes, ", watch", "", 1)},
			"^.*nothing else changes.\n$"},
		{"a star loses nothing", []string{nodes, `{verbs: ["*"], apiGroups: ["*"], resources: ["*"]}`},
			`gains access by wildcard .*\n\nAccess gained\n  \+ ServiceAccount lamp \(cluster\)\n +\* \*\.\*\n\nLabels\n`},
		{"a subresource follows the group",
			[]string{nodes, nodes + "\n        - {verbs: [get], apiGroups: [apps], resources: [deployments/scale]}"},
			` get deployments.apps/scale\n`},
		{"a field is named", []string{"colour:", "shade:"},
			`APIs\n  ~ bulbs.lamp.example.com/v1\n +spec.colour: the field is removed\n +spec.shade: new string field\n`},
		{"a subresource of a CRD", []string{"    storage: true\n", "    storage: true\n    subresources: {status: {}}\n"},
			`\+ spec.versions\[v1\].subresources: {status: {}}\n`},
		{"a webhook matches more", []string{"[CREATE]", "[CREATE, UPDATE]"},
			`(?s)also matches UPDATE bulbs .*\+ rules\[\].operations\[\]: UPDATE\n`},
		{"a mode goes", []string{"OwnNamespace, supported: true", "OwnNamespace, supported: false"},
			`Install modes\n  - OwnNamespace\n`},
		{"an image has both values", []string{"example.com/lamp}", "example.com/lamp:2}"},
			`fail.\n\nObjects\n  ~ Deployment lamp\n +pod.containers\[lamp\].image: example.com/lamp -> example.com/lamp:2\n$`},
		{"a privileged sidecar",
			[]string{container, container +
				"\n              - {name: b, image: example.org/b, securityContext: {privileged: true}}"},
			`(?s)repository: example.org/b .*level privileged, where baseline was enough.*\+ pod.containers\[b\]: {image`},
		{"a newer Kubernetes", []string{"1.30.0", "1.31.0"},
			`new demand on the cluster: spec.minKubeVersion: 1.30.0 -> 1.31.0`},
		{"an older Kubernetes is no risk", []string{"1.30.0", "1.29.0"}, `fail.\n\nBundle\n  ~ CSV\n +spec.minKubeVersion: `},
		{"a channel", []string{"v1: stable", "v1: fast"}, `channels.v1"\]: stable -> fast`},
		{"a description is one line",
			[]string{"displayName: Lamp", "displayName: Light", "{type: integer}", "{type: integer, description: a}"},
			`fail.\n\nFor display only: displayName, descriptions in CRDs.\n$`},
	} {
		const configText = "namespace: ns\nlabels: {v: '{{.Version}}'}"
		testutil.Matches(t, tt.rule, tt.want, report(t, lamp, lamp.Replacing(t, tt.pairs...), configText, "text", false))
	}
}

func TestObjectsWhoseNamesFollowTheVersionArePaired(t *testing.T) {
	was := testutil.Lamp().With("{apiVersion: v1, kind: ConfigMap, metadata: {name: a-1-0-0}, data: {k: \"x\\ny\"}}")
	now := was.Replacing(t, "1.0.0", "1.1.0", "1-0-0", "1-1-0", `\ny`, `\nz`)
	testutil.Matches(t, "with the lines that change",
		`~ ConfigMap a-1-1-0\n +data.k:\n +- y\n +\+ z\n +metadata.name: a-1-0-0 -> a-1-1-0\n`,
		report(t, was, now, "", "text", false))
}

func TestOnlyANarrowerOpenShiftRangeIsADemand(t *testing.T) {
	admitting := func(versions string) testutil.Tree {
		files := testutil.Lamp()
		files["metadata/annotations.yaml"] += "  com.redhat.openshift.versions: " + versions + "\n"
		return files
	}
	for now, isDemand := range map[string]bool{"v4.12-v4.18": false, "v4.12": false, "v4.13-v4.18": true, "=v4.12": true} {
		text := report(t, admitting("v4.12-v4.16"), admitting(now), "", "text", false)
		testutil.Same(t, now, isDemand, strings.Contains(text, "a new demand"))
	}
}

func TestAWebhookThatFailsClosed(t *testing.T) {
	open := testutil.Lamp().Replacing(t, "    sideEffects", "    failurePolicy: Ignore\n    sideEffects")
	testutil.Matches(t, "by default", `check.lamp.example.com now fails closed`,
		report(t, open, testutil.Lamp(), "", "text", false))
}

func TestAHugeTextIsComparedByItsChecksum(t *testing.T) {
	huge := func(letter string) testutil.Tree {
		return testutil.Lamp().With("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {key: " +
			strings.Repeat(letter, 4<<20) + "}}")
	}
	testutil.Matches(t, "the report", `(?s)data.key:.*4194304 bytes with the SHA-256.*->.*4194304 bytes`,
		report(t, huge("a"), huge("b"), "", "text", true))
}

func TestASecretsDataNeverPrints(t *testing.T) {
	secret := func(word string) testutil.Tree {
		return testutil.Lamp().With("{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: " + word + "}}")
	}
	for _, format := range review.Formats {
		for _, was := range []testutil.Tree{testutil.Lamp(), secret("sesame1")} {
			text := report(t, was, secret("sesame2"), "", format, true) + report(t, secret("sesame2"), was, "", format, true)
			testutil.Same(t, format+" has the data", false, strings.Contains(text, "sesame"))
			testutil.Matches(t, format+" has the key", `(?s)key.*\(hidden\)`, text)
		}
	}
}

func TestARepeatedChangeIsSaidOnce(t *testing.T) {
	was := testutil.AlsoServing(t, "v2")
	now := was.Replacing(t, "{type: string}", "{type: string, default: red}")
	testutil.Matches(t, "in text", `/v1\n +spec.colour: default "red" is new, and the same in 1 more place\n\n`,
		report(t, was, now, "", "text", false))
	testutil.Matches(t, "but for --verbose", `(?s)/v1\n +spec.colour.*/v2\n +spec.colour`,
		report(t, was, now, "", "text", true))
	testutil.Matches(t, "JSON has the path and the value", `"path": "spec.colour",\s+"new": "red"`,
		report(t, was, now, "", "json", false))
}
