package mutation_test

import (
	"fmt"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
)

// What the expressions do is tested through the command, and on a real API server in the e2e module.

func TestAPolicyNeverBlocksARequest(t *testing.T) {
	for _, name := range targets.Names() {
		settings := fixture.Settings(t, "labels: {a: b}\nolm: "+name)
		opts := policy.Options{Engine: admission.Engine{APIVersion: "v1"}}
		p, _, err := policy.Compile(fixture.Snapshot(t, testutil.Lamp()), settings, opts)
		testutil.Check(t, err)
		spec := p.Objects[0].(*admissionv1.MutatingAdmissionPolicy).Spec
		testutil.Same(t, name, admissionv1.Ignore, *spec.FailurePolicy)
	}
}

func TestWritesTo(t *testing.T) {
	var got []string
	for _, rule := range mutation.WritesTo([]string{"Role", "Service"}).ResourceRules {
		got = append(got, fmt.Sprint(rule.Operations, rule.APIGroups, rule.Resources))
	}
	want := []string{"[CREATE UPDATE] [] [services]", "[CREATE UPDATE] [rbac.authorization.k8s.io] [roles]"}
	testutil.Same(t, "rules", want, got)
}
