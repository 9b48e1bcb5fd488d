package labels_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// findingsOf returns "name: message / fix" for each.
func findingsOf(t *testing.T, files testutil.Tree, config string) string {
	t.Helper()
	var out strings.Builder
	for _, f := range checked.Findings(t, check.Request{}, config, files.Write(t, t.TempDir())) {
		fmt.Fprintf(&out, "%s %s: %s / %s\n", f.Level(), f.Name(), f.What, f.Fix)
	}
	return out.String()
}

func TestFindingsAndTheirAdvice(t *testing.T) {
	lamp := testutil.Lamp()
	role := func(name string) testutil.Tree {
		return lamp.With("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: " + name + "}}")
	}
	const converts = "  scope: Namespaced\n  conversion:\n    strategy: Webhook\n" +
		"    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: gone, namespace: a}}}\n"
	dependent := maps.Clone(lamp)
	dependent["metadata/dependencies.yaml"] = "dependencies: [{type: olm.package, value: {packageName: " +
		"a, version: 1.0.0}}]"

	for _, tt := range []struct {
		rule         string
		files        testutil.Tree
		config, want string
	}{
		{"a sound bundle passes", lamp, "", ""},
		{"a long word is no hash", role("lamp-ReadOnlyAccessForMonitoringOperators"), "", ""},
		{"a hash after the CSV's name is", role("lamp.v0.9.0-ReadOnlyAccessForMonitoringOperators"), "", "stand-in-orphaned"},
		{"v1 warns without any label", dependent, "olm: v1", "v1-dependency"},
		{
			"a conversion Service is created",
			lamp.Replacing(t, "  scope: Namespaced\n", converts),
			"",
			"note dangling-reference: .* gone",
		},
		{
			"a public bundle cannot count on add-ons",
			lamp.With("{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: a}}"),
			"check: {portable: true}", "note kind-needs-crd",
		},
		{"pods are mentioned", lamp, "check: {require: [a]}", "note pods-lack-label"},
		{
			"a policy adds only what is declared",
			lamp,
			"check: {require: [a]}",
			"beyond-reach: .* / .*declare the label for all",
		},
		{
			"the author's own label is not skipped away",
			lamp.Replacing(t, "  name: bulbs.lamp.example.com\n",
				"  name: bulbs.lamp.example.com\n  labels: {app.kubernetes.io/instance: a}\n"),
			"", "instance-on-crd: .* / delete this line",
		},
		{
			"a name does not help a foreign kind",
			lamp.With("{apiVersion: image.openshift.io/v1, kind: ImageStream}"),
			"",
			"cannot install the kind ImageStream / keep this file out",
		},
	} {
		testutil.Matches(t, tt.rule, tt.want, findingsOf(t, tt.files, tt.config))
	}
}
