package plan_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

func TestTheNamespaceInATemplate(t *testing.T) {
	const values = "labels: {tenant: '{{.Namespace}}'}\n"
	const note = "annotations: {home: 'in {{ .Namespace }}'}\n"
	b := fixture.Snapshot(t, testutil.Lamp())
	planFor := func(text string) (*plan.Plan, error) {
		return plan.New(b, fixture.Settings(t, text), olm.InstallMode{})
	}

	pinned, err := planFor("namespace: team-a\n" + values + note)
	testutil.Check(t, err)
	testutil.Same(t, "the label", "team-a", pinned.Declared.Install[field.Labels]["tenant"].Text)
	testutil.Same(t, "the annotation", "in team-a", pinned.Declared.Install[field.Annotations]["home"].Text)

	_, err = planFor("editOnly: true\n" + values)
	testutil.Matches(t, "a label without a pin", `(?s)namespace is not known.*--namespace`, fmt.Sprint(err))

	unpinned, err := planFor("editOnly: true\n" + note)
	testutil.Check(t, err)
	testutil.Same(t, "the text", "in {{ .Namespace }}", unpinned.Declared.Install[field.Annotations]["home"].Text)
	testutil.Matches(t, "the note", "keeps its {{.Namespace}} as text", fmt.Sprint(unpinned.Warnings))
}
