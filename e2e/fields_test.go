package e2e

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// aimedConfig has every field and every sort of aim. Its values change with the version.
const aimedConfig = `formatVersion: 1
annotations: {example.com/note: "\"two\"\nlïnes {{ $x }}", example.com/release: "{{.Version}}"}
deployments: [{name: NAME-operator, podAnnotations: {example.com/scrape: "VERSION"}}]
objects:
- {kind: ClusterServiceVersion, labels: {example.com/arch: arm64}}
- {kind: ServiceAccount, annotations: {example.com/role: "role-VERSION"}, imagePullSecrets: [key-VERSION]}
- {kind: Service, skip: true}
`

func configFlag(t *testing.T, text string) string {
	t.Helper()
	return "--config=" + filepath.Join(testutil.Tree{"c.yaml": text}.Write(t, t.TempDir()), "c.yaml")
}

func aimedFlag(t *testing.T, name, version string) string {
	t.Helper()
	return configFlag(t, strings.NewReplacer("NAME", name, "VERSION", version).Replace(aimedConfig))
}

// requireAimed does not go by the plan, as the comparison of the clusters does.
func (tr *trial) requireAimed(version string) {
	tr.t.Helper()
	services := 0
	for k, o := range tr.snapshot(expanded) {
		if (o.Labels["example.com/arch"] != "") != (k.Kind == "ClusterServiceVersion") {
			tr.t.Errorf("%s has the labels %v", k, o.Labels)
		}
		if k.Kind == "Service" {
			if services++; o.Labels[teamKey] != "" || len(o.Annotations) > 0 {
				tr.t.Errorf("%s is skipped, and has %v and %v", k, o.Labels, o.Annotations)
			}
		}
	}
	account := tr.snapshot(expanded)[key{"ServiceAccount", tr.namespace, tr.namespace + "-operator"}]
	want := map[string]string{
		"example.com/note":    "\"two\"\nlïnes {{ $x }}",
		"example.com/release": version,
		"example.com/role":    "role-" + version,
	}
	if !maps.Equal(account.Annotations, want) ||
		!maps.Equal(account.PullSecrets, map[string]string{"key-" + version: ""}) ||
		services == 0 {
		tr.t.Errorf("with %d Services, the account has %q and %q", services, account.Annotations, account.PullSecrets)
	}
}

func TestFieldsAndAimsOnV0(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]string{"fall": "AllNamespaces", "fone": "SingleNamespace=fone-a"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, name, name, mode)
			versions := []string{"1.0.0", "2.0.0"}
			var releases []release
			for _, v := range versions {
				releases = append(releases,
					newRelease(t, wikiForV1(t, name, "1.0.0", v), "--namespace="+name, "--service-accounts",
						teamLabel, aimedFlag(t, name, v)))
			}
			tr.subscribe(releases...)
			for i, v := range versions {
				tr.install(i)
				tr.requireOnlyPromisedLabels(i)
				tr.requireAimed(v)
			}
			tr.uninstall()
			tr.requireSameLeftovers()
		})
	}
}

func TestFieldsAndAimsOnV1(t *testing.T) {
	t.Parallel()
	const name = "xaim"
	tr := newExtensionTrial(t, name, "AllNamespaces", plain, expanded)
	versions := []string{"1.0.0", "2.0.0"}
	var releases []release
	for _, v := range versions {
		tree := wikiForV1(t, name, "1.0.0", v)
		tree["manifests/metrics.yaml"] = "apiVersion: v1\nkind: Service\nmetadata: {name: metrics}\n" +
			"spec: {ports: [{port: 80}]}\n"
		releases = append(releases, newRelease(t, tree, tr.flags(aimedFlag(t, name, v))...))
	}
	tr.offer(releases...)
	for i, v := range versions {
		tr.install(i)
		tr.requireOnlyPromisedLabels(i)
		tr.requireAimed(v)
	}
	tr.requireCleanUninstall()
}
