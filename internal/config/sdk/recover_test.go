package sdk_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// boundRole returns a Role of the lamp's account, with its binding.
func boundRole(name, labels string) string {
	return fmt.Sprintf(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s, labels: {%[2]s}},
 rules: [{verbs: [get], apiGroups: [coordination.k8s.io], resources: [leases]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
 roleRef: {kind: Role, name: %[1]s}, subjects: [{kind: ServiceAccount, name: lamp}]}
`, name, labels)
}

func TestWhatARoleGetsBack(t *testing.T) {
	for _, tt := range []struct{ rule, stream, declared, labels, warning string }{
		{"its labels", boundRole("a", "team: x"), "", "team=x", ""},
		{"what folded roles agree on", boundRole("a", "team: x, own: a") + boundRole("b", "team: x"), "", "team=x", "own"},
		{"a declared key is not disputed", boundRole("a", "team: x, own: a") + boundRole("b", "team: x"), "own", "team=x",
			""},
	} {
		stream, err := sdk.Parse("stream", []byte(tt.stream))
		testutil.Check(t, err)
		declares := func(_ olm.Entry, _ *field.Field, key string) bool { return key == tt.declared }
		recovered, warnings := stream.Recover(fixture.Snapshot(t, testutil.Lamp()).CSV, declares)
		role := slices.IndexFunc(recovered, func(r sdk.Recovered) bool { return r.Kind == "Role" })
		if role < 0 {
			t.Fatalf("%s: no Role in %v", tt.rule, recovered)
		}
		testutil.Same(t, tt.rule, tt.labels, labels.Set(recovered[role].Labels).String())
		testutil.Same(t, tt.rule+": a warning", tt.warning != "", strings.Contains(fixture.Spell(warnings), "own"))
	}
}
