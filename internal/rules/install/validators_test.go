package install_test

import (
	"encoding/base64"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	apiextv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func run(t *testing.T, dir string) []finding.Problem {
	report, err := new(check.Request).Run(t.Context(), []string{dir})
	testutil.Check(t, err)
	return report.All()
}

func TestSizeLimit(t *testing.T) {
	for size, over := range map[int]bool{700 << 10: false, 800 << 10: true} {
		noise := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		tree := testutil.ReadTree(t, filepath.Join("..", "..", "..", "testdata", "golden", "backup"))
		tree["manifests/noise.yaml"] = "{apiVersion: v1, kind: Secret, metadata: {name: noise}, data: {a: " +
			base64.StdEncoding.EncodeToString(noise) + "}}"
		if got := strings.Contains(checked.Bundle(t, tree, ""), "bundle-size"); got != over {
			t.Errorf("with %d bytes of noise, bundle-size is %v", size, got)
		}
	}
}

// A freshly expanded bundle has just the errors that the upstream validators gave before.
func TestPublicBundles(t *testing.T) {
	root, dirs := testutil.PublicBundles(t)
	for _, dir := range dirs {
		t.Run(strings.TrimPrefix(dir, root+string(filepath.Separator)), func(t *testing.T) {
			t.Parallel()
			b, err := bundle.Load(dir)
			testutil.Check(t, err)
			r, err := b.Expand(bundle.Options{Namespace: "my-ns", Labels: map[string]string{"example.com/team": "payments"}})
			testutil.Check(t, err)
			copied := t.TempDir()
			testutil.Check(t, r.WriteCopy(copied))

			errs := slices.DeleteFunc(run(t, copied), func(f finding.Problem) bool { return f.Level() != finding.Error })
			for _, f := range errs {
				if f.Name() != "bundle-validation" && f.Name() != "bundle-size" {
					t.Errorf("%v", &f)
				}
			}
			if before := upstreamErrors(t, dir); before != len(errs) {
				t.Errorf("the validators gave %d errors before; now the errors are %v", before, errs)
			}
		})
	}
}

func upstreamErrors(t *testing.T, dir string) (n int) {
	b, err := manifests.GetBundleFromDir(dir)
	testutil.Check(t, err)
	for _, result := range validation.DefaultBundleValidators.Validate(b.ObjectsToValidate()...) {
		// The validator converts a v1beta1 CRD, and then complains of what the conversion has set.
		isConverted := slices.ContainsFunc(b.V1beta1CRDs, func(crd *apiextv1beta1.CustomResourceDefinition) bool {
			return crd.Name == result.Name
		})
		if !isConverted {
			n += len(result.Errors)
		}
	}
	return n
}
