package targets_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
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

		testutil.Same(t, name+" can be compared", true, reflect.TypeOf(target).Comparable())

		for _, kind := range marks.Kinds {
			_, isKnown := manifest.Kinds[kind]
			testutil.Same(t, "manifest.Kinds has "+kind, true, isKnown)
		}
		for change := olm.StoredVersionDropped; change <= olm.ObjectDropped; change++ {
			verdict := target.Upgrade(olm.Step{Change: change})
			isSilentBreak := verdict.Outcome != olm.Succeeds && verdict.Sees == ""
			testutil.Same(t, fmt.Sprint(name, " does not say what the admin sees of change ", change), false, isSilentBreak)
		}
		requireSoundObjects(t, target)
	}
}

func requireSoundObjects(t *testing.T, target olm.Target) {
	name := target.Traits().Name
	snapshot := fixture.Snapshot(t, testutil.Lamp())
	modes, err := target.Modes(snapshot, olm.InstallMode{})
	testutil.Check(t, err)
	objects, err := target.Objects(olm.Install{Snapshot: snapshot, Namespace: "ns", Modes: modes})
	testutil.Check(t, err)

	isWorkload := func(o *olm.Object) bool { return o.Purpose == olm.Workload }
	for i, o := range objects {
		about := name + ": " + o.ID().String()
		testutil.Same(t, about+" is of a listed kind", true, slices.Contains(target.Marks().Kinds, o.Kind))
		switch {
		case o.CopyOf != nil:
			testutil.Same(t, about+" follows its original", true, slices.Contains(objects[:i], o.CopyOf))
		case o.Purpose == olm.CSV:
			testutil.Same(t, about+" follows a Deployment", false, slices.ContainsFunc(objects[:i], isWorkload))
		case !isWorkload(o):
			hasRoute := o.Files != nil || o.StandIn != nil || o.Obstacle != ""
			testutil.Same(t, about+" has a file, a stand-in or an obstacle", true, hasRoute)
		}
	}
}
