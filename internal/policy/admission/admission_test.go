package admission_test

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
)

func TestLookupsComeOnlyWithValuesThatNeedThem(t *testing.T) {
	for settings, want := range map[string]string{
		"labels: {a: b}":                         `^olmlabel.all.v0 (olmlabel.all.v0.(own|unmarked|own.unmarked) )*$`,
		"namespaces: {team-b: {labels: {a: b}}}": `olmlabel.all.v0.installplans.team-b `,
	} {
		in := config.Inputs{File: fixture.Config(t, settings)}
		policies, _, err := policy.CompileAll(in, policy.Options{Engine: admission.Engine{APIVersion: "v1"}})
		testutil.Check(t, err)
		bindings := ""
		for _, o := range policies[0].Objects {
			testutil.Same(t, "one selector finds "+o.GetName(), "all", o.GetLabels()["olmlabel/policy"])
			if _, isBinding := o.(*admissionv1.MutatingAdmissionPolicyBinding); isBinding {
				bindings += o.GetName() + " "
			}
		}
		testutil.Matches(t, settings, want, bindings)
	}
}
