package kube_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
)

func TestWhatKubernetesRefuses(t *testing.T) {
	const hook = "    sideEffects: None\n"
	for _, tt := range []struct{ rule, old, with, want string }{
		{"a sound bundle passes", "Lamp", "Light", ""},
		{"a webhook's name has three parts", "check.lamp.example.com", "lamps", "generateName of the webhook"},
		{"it has no side effects", "sideEffects: None", "sideEffects: Some", "sideEffects"},
		{"its timeout is 30 at most", hook, hook + "    timeoutSeconds: 31\n", "timeoutSeconds"},
		{"its path starts with a slash", hook, hook + "    webhookPath: check\n", "webhookPath"},
		{"its path is in lower case", hook, hook + "    webhookPath: /Check\n", "webhookPath"},
		{"its path may end with a slash", hook, hook + "    webhookPath: /a/b-c/\n", ""},
		{"its failure policy is known", hook, hook + "    failurePolicy: fail\n", "failurePolicy"},
		{"its selector is valid", hook, hook + "    objectSelector: {matchLabels: {a b: c}}\n", "objectSelector"},
		{
			"it takes a known review",
			"admissionReviewVersions: [v1]",
			"admissionReviewVersions: [v2]",
			"admissionReviewVersions",
		},
		{"operations are in upper case", "[CREATE]", "[create]", "rules of the webhook"},
		{"nothing stands beside a star", "[CREATE]", `[CREATE, "*"]`, "rules of the webhook"},
		{"subresources may", "[bulbs]", `["*", bulbs/status]`, ""},
		{"resources may not", "[bulbs]", `["*", bulbs]`, "rules of the webhook"},
		{"a deployment's account is created", `"lamp"`, "other", "warning dangling-reference: .* account other"},
		{"default is always there", `"lamp"`, "default", ""},
		{"a pod label is valid", "labels: {app: lamp}", "labels: {app: lamp, a: b c}", `invalid value "b c"`},
		{"a CSV has a version", "  version: 1.0.0\n", "", "has no version"},
	} {
		r := kube.Check(olm.Install{Snapshot: fixture.Snapshot(t, testutil.Lamp().Replacing(t, tt.old, tt.with))})
		for _, w := range kube.Webhooks(r.Snapshot) {
			r.CheckWebhook(w, w.GenerateName)
		}
		testutil.Matches(t, tt.rule, tt.want, fixture.Spell(r.Found))
	}
}
