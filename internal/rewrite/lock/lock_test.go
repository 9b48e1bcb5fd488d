package lock_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/plan/view"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

func TestALockKeepsTheSettings(t *testing.T) {
	for _, config := range []string{"namespace: ns\nlabels: {a: b}", "annotations: {a: b}", "olm: v1"} {
		settings := fixture.Settings(t, config)
		data, err := lock.New("lamp.v1.0.0", settings).Marshal()
		testutil.Check(t, err)
		read, err := lock.Parse("lock", data)
		testutil.Check(t, err)

		want := fixture.Plan(t, testutil.Lamp(), config)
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

func FuzzLock(f *testing.F) {
	f.Add("formatVersion: 1\ncsv: a\nstandIns: [{file: manifests/a.yaml, fingerprint: b}]")
	f.Add("formatVersion: 3\ntexts: [a]\nedits: [{path: metadata.labels, addedTexts: {a: 0}}]\nconfig: {labels: {a: b}}")
	f.Fuzz(func(t *testing.T, text string) {
		read, err := lock.Parse("lock", []byte(text))
		if err != nil {
			testutil.Same(t, "the error names a fix", false, finding.Unexplained(err))
			return
		}
		read.Settings()
		data, err := read.Marshal()
		testutil.Check(t, err)
		_, err = lock.Parse("lock", data)
		testutil.Check(t, err)
	})
}
