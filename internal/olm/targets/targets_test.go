package targets_test

import (
	"slices"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// What every target must offer, so that the views need not ask which it is.
func TestEveryTarget(t *testing.T) {
	suffixes := map[string]bool{}
	for _, target := range targets.All {
		name := target.Traits().Name
		marks := target.Marks()
		testutil.Same(t, name+" is found by its spelling", name, targets.Named(targets.Spelling(target)).Traits().Name)
		testutil.Same(t, name+" has a kind that tells of it on a cluster", true, len(marks.Reads) > 0)
		testutil.Same(t, name+" shares a policy's name", false, suffixes[marks.PolicySuffix])
		suffixes[marks.PolicySuffix] = true

		for _, o := range fixture.Plan(t, testutil.Lamp(), "namespace: ns\nolm: "+name).Objects {
			isListed := slices.Contains(marks.Kinds, o.Kind)
			testutil.Same(t, name+" lists the kind "+o.Kind, true, isListed)
		}
	}
}
