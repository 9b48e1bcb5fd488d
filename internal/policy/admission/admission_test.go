package admission_test

import (
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
)

func TestLookupsComeOnlyWithValuesThatNeedThem(t *testing.T) {
	for settings, want := range map[string]string{
		"labels: {a: b}":                         `^olmlabel.all.v0 (olmlabel.all.v0.(own|unmarked|own.unmarked) )*$`,
		"namespaces: {team-b: {labels: {a: b}}}": `olmlabel.all.v0.plans.1 `,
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

func compileAll(t *testing.T, settings string) (objects map[string]metav1.Object, warnings string) {
	in := config.Inputs{File: fixture.Config(t, settings)}
	policies, found, err := policy.CompileAll(in, policy.Options{Engine: admission.Engine{APIVersion: "v1"}})
	testutil.Check(t, err)
	objects = map[string]metav1.Object{}
	for _, p := range policies {
		for _, o := range p.Objects {
			objects[fmt.Sprintf("%T %s", o, o.GetName())] = o
		}
	}
	for _, w := range found {
		warnings += w.Name() + ": " + w.What + "\n"
	}
	return objects, warnings
}

func TestAnOutputForOneOLMIdlesEveryOtherLookup(t *testing.T) {
	objects, _ := compileAll(t, "olm: v0\nnamespaces: {team-b: {labels: {a: b}}}")
	for name, isIdle := range map[string]bool{
		"v0.plans": false, "v0.operators": false, "v0.installplans": true, "v1.clusterextensions": true,
	} {
		p, isThere := objects["*v1.MutatingAdmissionPolicy olmlabel.all."+name].(*admissionv1.MutatingAdmissionPolicy)
		if !isThere {
			t.Fatalf("%s is missing", name)
		}
		testutil.Same(t, name+" is idle", isIdle, p.Spec.ParamKind == nil)
	}
	testutil.Same(t, "the other OLM's policy", nil, objects["*v1.MutatingAdmissionPolicy olmlabel.all.v1"])
}

func TestBindingsDoNotGrowWithTheConfig(t *testing.T) {
	withTenants := func(count int) string {
		settings := "packages: {shop: {namespace: zz}}\nnamespaces:\n"
		for i := range count {
			settings += fmt.Sprintf("  t%03d: {labels: {a: b}}\n", i)
		}
		return settings
	}
	few, fewWarnings := compileAll(t, withTenants(29))
	many, manyWarnings := compileAll(t, withTenants(200))
	testutil.Same(t, "objects", len(few), len(many))
	const name = "*v1.MutatingAdmissionPolicyBinding olmlabel.all.v0.plans.1"
	first := many[name].(*admissionv1.MutatingAdmissionPolicyBinding)
	testutil.Same(t, "a package's namespace comes first", "zz", first.Spec.ParamRef.Namespace)
	testutil.Same(t, "a note for few", false, strings.Contains(fewWarnings, "tenant-not-named"))
	testutil.Matches(t, "the note for many", "tenant-not-named: .* in t029, ", manyWarnings)
}

func TestTheKeyThatArgoCDPrunesByIsWarnedOf(t *testing.T) {
	_, warnings := compileAll(t, "labels: {app.kubernetes.io/instance: a}")
	testutil.Matches(t, "the warning", "instance-on-crd: Argo CD", warnings)
}
