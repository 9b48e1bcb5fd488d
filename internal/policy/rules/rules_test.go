package rules_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

func rulesFor(t *testing.T, config string) *rules.Rules {
	t.Helper()
	r, err := rules.From(fixture.Plan(t, testutil.Lamp(), "spread: none\nlabels: {a: all}\n"+config), false)
	testutil.Check(t, err)
	return r
}

func TestATableHasOnlyTheRowsThatMatter(t *testing.T) {
	for _, tt := range []struct{ rule, config, key, want string }{
		{"the install level needs no row", "", "", ""},
		{"a skipped kind has an empty one", "skipKinds: [Secret]", "Secret", ""},
		{
			"an object goes by its name",
			"objects: [{kind: Service, name: lamp-*, labels: {b: c}}]",
			"Service/lamp-service",
			"a=all,b=c",
		},
		{
			"a binding goes by its account",
			"permissions: [{serviceAccountName: lamp, labels: {b: c}}]",
			"RoleBinding@lamp",
			"a=all,b=c",
		},
	} {
		rows := map[string]string{}
		for key, row := range rulesFor(t, tt.config).Tables[field.Slot{Field: field.Labels}].Rows {
			rows[key.String()] = labels.Set(row).String()
		}
		got, has := rows[tt.key]
		if got != tt.want || has != (len(rows) > 0) || has == (tt.key == "") {
			t.Errorf("%s: the rows are %v", tt.rule, rows)
		}
	}
}

func TestEachExtensionHasAPolicyOfItsOwn(t *testing.T) {
	dashed := rulesFor(t, "olm: v1\nextension: a-b")
	dotted := rulesFor(t, "olm: v1\nextension: a.b")
	testutil.Same(t, "a plain name stays as released", "olmlabel-a-b.v1", dashed.Name)
	testutil.Matches(t, "another gets a hash", `^olmlabel-a-b--\w{6}\.v1$`, dotted.Name)
	testutil.Matches(t, "and the user is told", "an earlier olmlabel named this policy olmlabel-a-b.v1",
		fixture.Spell(dotted.Warnings))
}
