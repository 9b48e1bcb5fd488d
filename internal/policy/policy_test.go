package policy

import (
	"path/filepath"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	admissionv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/source"
)

// What the expressions do is tested through the command, and on a real API server in the e2e module.

func TestOutputIsOfTheAPITypes(t *testing.T) {
	scheme := runtime.NewScheme()
	testutil.Check(t, admissionv1.AddToScheme(scheme))
	testutil.Check(t, admissionv1beta1.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()

	src, err := source.Ref{Name: filepath.Join("..", "..", "testdata", "wiki")}.Load(t.Context(), nil)
	testutil.Check(t, err)
	for _, version := range admission.APIVersions {
		p, _, err := Compile(src.Snapshot, config.Settings{}, Options{Engine: admission.Engine{APIVersion: version}})
		testutil.Check(t, err)
		text, err := Marshal([]*Policy{p}, "yaml", "olmlabel policy")
		testutil.Check(t, err)
		docs := strings.Split(text, "---\n")[1:]
		if len(docs) != 4 {
			t.Errorf("%s: got %d documents, want two policies and their bindings", version, len(docs))
		}
		for _, doc := range docs {
			_, gvk, err := decoder.Decode([]byte(doc), nil, nil)
			if err != nil || gvk.Version != version {
				t.Errorf("%s: got %v: %v", version, gvk, err)
			}
		}
	}
}

// Kyverno gives a policy a webhook of its own only if it has a match condition.
func TestEveryPolicyHasAMatchCondition(t *testing.T) {
	src, err := source.Ref{Name: filepath.Join("..", "..", "testdata", "wiki")}.Load(t.Context(), nil)
	testutil.Check(t, err)
	for name, engine := range Engines {
		for _, version := range targets.Names() {
			p, _, err := Compile(src.Snapshot, config.Settings{Options: config.Options{OLM: version}},
				Options{Engine: engine("v1")})
			testutil.Check(t, err)
			for _, o := range p.Objects {
				text, err := output.JSON(o)
				testutil.Check(t, err)
				if strings.Contains(text, `"mutations"`) && !strings.Contains(text, `"matchConditions"`) {
					t.Errorf("the %s policy %s for OLM %s has no match condition", name, o.GetName(), version)
				}
			}
		}
	}
}
