package lock_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/plan/view"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

func TestALockHasTheOldestFormatThatHoldsIt(t *testing.T) {
	for _, tt := range []struct {
		rule, config string
		want         int
	}{
		{"labels need 1", "namespace: ns\nlabels: {a: b}", 1},
		{"annotations need 2", "annotations: {a: b}", 2},
		{"OLM v1 needs 2", "olm: v1", 2},
	} {
		settings := fixture.Settings(t, tt.config)
		data, err := lock.New("lamp.v1.0.0", settings).Marshal()
		testutil.Check(t, err)
		read, err := lock.Parse("lock", data)
		testutil.Check(t, err)
		testutil.Same(t, tt.rule, tt.want, read.FormatVersion)

		want := fixture.Plan(t, testutil.Lamp(), tt.config)
		got, err := plan.New(want.Snapshot, read.Settings(), olm.InstallMode{})
		testutil.Check(t, err)
		testutil.Same(t, "its settings give the same plan", view.Of(want), view.Of(got))
	}
}

func TestALockFromAnyoneIsDistrusted(t *testing.T) {
	for _, tt := range []struct{ rule, text, want string }{
		{"a stand-in is in manifests/", "standIns: [{file: ../a.yaml}]", "not in manifests/"},
		{"an edit is of a known field", "edits: [{path: spec.selector}]", "never edits"},
		{"a shared text exists", "edits: [{path: metadata.labels, addedTexts: {a: 4}}]", "has no text 4"},
		{"every key is known", "other: 1", "damaged"},
	} {
		_, err := lock.Parse("lock", []byte("formatVersion: 3\n"+tt.text))
		testutil.Matches(t, tt.rule, tt.want, fmt.Sprint(err))
	}
}
