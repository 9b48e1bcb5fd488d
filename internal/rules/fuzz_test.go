package rules_test

import (
	"maps"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// Whatever a CSV and a CRD hold, every rule ends, and each finding has a place and a fix.
func FuzzBundle(f *testing.F) {
	lamp := testutil.Lamp()
	f.Add(lamp[testutil.LampCSV], lamp["manifests/bulbs.yaml"])
	f.Add("{kind: ClusterServiceVersion, apiVersion: operators.coreos.com/v1alpha1, metadata: {name: a}}", "a: &a [*a]")
	f.Fuzz(func(t *testing.T, csv, crd string) {
		files := maps.Clone(lamp)
		files[testutil.LampCSV] = csv
		files["manifests/bulbs.yaml"] = crd
		request := check.Request{Previous: []string{lamp.Write(t, t.TempDir())}, Portable: new(true)}
		for _, f := range checked.Findings(t, request, "", files.Write(t, t.TempDir())) {
			testutil.Same(t, f.What, true, f.Pos.File != "" && f.Fix != "")
		}
	})
}

func TestEveryCheckSaysWhatItFindsAndHowToFixIt(t *testing.T) {
	for name, c := range finding.Checks {
		hasWhy := c.Why != "" || (c.OnV0 != "" && c.OnV1 != "")
		testutil.Same(t, name, true, hasWhy && c.Finds != "" && c.Fix != "" && c.Severity != "" && c.Family.Question() != "")
	}
}
