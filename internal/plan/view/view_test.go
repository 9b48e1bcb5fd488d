package view_test

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/plan/view"
)

func TestTheViewSpellsWhatBecomesOfEachValue(t *testing.T) {
	const configText = `editOnly: true
labels: {team: a, tier: all}
annotations: {owner: me}
objects: [{kind: CustomResourceDefinition, skip: true}]`
	v := view.Of(fixture.Plan(t, testutil.Lamp(), configText))
	for kind, want := range map[string]string{
		"Deployment": `
annotations:
  missing:
    owner: me
  reason: a CSV has no field for a Deployment's annotations
  sources:
    owner: config annotations
apiVersion: apps/v1
delivery: edit
file: manifests/lamp.clusterserviceversion.yaml
kind: Deployment
labels:
  team: a
  tier: control
missing: {}
name: lamp
namespace: <namespace>
origin: deployments[0]
overridden:
  tier: all
sources:
  team: config labels
  tier: deployments[0].label
`,
		"CustomResourceDefinition": `
annotations:
  skipped:
    owner: me
apiVersion: apiextensions.k8s.io/v1
delivery: edit
file: manifests/bulbs.yaml
kind: CustomResourceDefinition
labels: {}
missing: {}
name: bulbs.lamp.example.com
skipped:
  team: a
  tier: all
skippedBy: config objects[0]
`,
		"Service": `
annotations:
  missing:
    owner: me
  reason: it needs a stand-in, and --edit-only adds none
  sources:
    owner: config annotations
apiVersion: v1
delivery: withheld
kind: Service
labels: {}
missing:
  team: a
  tier: control
name: lamp-service
namespace: <namespace>
origin: deployment lamp
overridden:
  tier: all
reason: it needs a stand-in, and --edit-only adds none
sources:
  team: config labels
  tier: deployments[0].label
`,
	} {
		i := slices.IndexFunc(v.Objects, func(o view.Object) bool { return o.Kind == kind })
		got, err := yaml.Marshal(v.Objects[i])
		testutil.Check(t, err)
		testutil.Same(t, kind, want, "\n"+string(got))
	}
}
