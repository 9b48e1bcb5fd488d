package e2e

import (
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// The bundles go one at a time, because some of them have objects of the same name.
func TestPublicBundles(t *testing.T) {
	if !*public {
		t.Skip(`run "make e2e-public"`)
	}
	root, _ := testutil.PublicBundles(t)
	testutil.Check(t, startClusters())
	// cert-manager is one of the bundles, and only the tests of OLM v1 need its kinds beforehand.
	testutil.Check(t, onBoth(func(side int) error { return started[side].RemoveAddOn(t.Context(), "cert-manager.io/v1") }))
	for _, rec := range testutil.Recordings(t) {
		t.Run(rec.Bundle, func(t *testing.T) {
			tr := newTrial(t, rec.Namespace, rec.Namespace, rec.Mode())
			existed := map[key]bool{}
			for _, c := range started {
				for _, u := range c.Objects() {
					existed[keyOf(u)] = true
				}
			}
			tr.owns = func(u *unstructured.Unstructured) bool { return !existed[keyOf(u)] }
			tr.run(newRelease(t, testutil.ReadTree(t, filepath.Join(root, rec.Bundle)), teamLabel, "--namespace="+rec.Namespace))
		})
	}
}
