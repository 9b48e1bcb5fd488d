package scaffold_test

import (
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/scaffold"
)

const monitor = `apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: lamp}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: lamp}
`

const service = `apiVersion: v1
kind: Service
metadata:
  name: lamp-metrics
  labels: {app.kubernetes.io/managed-by: kustomize}
`

func TestWhatADraftHolds(t *testing.T) {
	lamp := testutil.Lamp()
	for _, tt := range []struct {
		rule    string
		files   testutil.Tree
		choices config.Choices
		want    string
	}{
		{"the safe route is the default", lamp, config.Choices{}, "\neditOnly: true\n"},
		{"the version is a variable", lamp, config.Choices{}, `\n  app.kubernetes.io/version: "{{.Version}}"`},
		{
			"the bundle's v is kept", lamp.Replacing(t, "tier: control", "app.kubernetes.io/version: v1.0.0"),
			config.Choices{}, `\n  app.kubernetes.io/version: "?v{{.Version}}`,
		},
		{
			"another program's version is not", lamp.Replacing(t, "tier: control", "app.kubernetes.io/version: v9.1.0"),
			config.Choices{}, `\n  app.kubernetes.io/version: "{{.Version}}"`,
		},
		{
			"the bundle's usual name is kept",
			lamp.Replacing(t, "tier: control", "app.kubernetes.io/name: torch").
				With(strings.Replace(service, "managed-by: kustomize", "name: torch", 1)),
			config.Choices{}, `\n  app.kubernetes.io/name: torch\n`,
		},
		{"a route flag counts", lamp, config.Choices{Namespace: &strict.Text{Value: "12"}}, `\nnamespace: "12"\n`},
		{"Helm's key is left out", lamp, config.Choices{OLM: &strict.Text{Value: "v1"}}, `# Not \S+/managed-by: `},
		{"a selector's key is left out", lamp.With(monitor, service), config.Choices{}, `# Not \S+/name: .* now selects`},
		{"overwrite is offered", lamp.With(service), config.Choices{}, `\n# overwrite: `},
		{"a version must exist", lamp.Replacing(t, "  version: 1.0.0\n", ""), config.Choices{}, `# Not \S+/version: `},
		{
			"the deployments' part-of is kept", lamp.Replacing(t, "tier:", "app.kubernetes.io/part-of:"),
			config.Choices{}, `\n  \S+/part-of: control\n`,
		},
		{
			"a component travels", lamp.Replacing(t, "tier:", "app.kubernetes.io/component:"),
			config.Choices{}, `\nspread: rbac\nspreadKeys: \[\S+/component\]\n$`,
		},
		{
			"pods may name it", lamp.Replacing(t, " labels: {app: lamp", " labels: {app.kubernetes.io/component: c, app: lamp"),
			config.Choices{}, `\n- {name: lamp, labels: {\S+/component: c}}`,
		},
	} {
		b, err := rewrite.Origin{Name: "b", Files: tt.files.FS()}.Load()
		testutil.Check(t, err)
		draft, err := scaffold.New(b, tt.choices, scaffold.File{Name: "olmlabel.yaml"})
		testutil.Check(t, err)
		testutil.Matches(t, tt.rule, tt.want, draft.Text())
	}
}
