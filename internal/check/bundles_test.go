package check_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestWhetherOLMv1InstallsABundle(t *testing.T) {
	lamp := testutil.Lamp()
	gated := lamp.Replacing(t, "AllNamespaces, supported: true", "AllNamespaces, supported: false")
	needy := lamp.Replacing(t, "    owned:\n", "    required: [{name: a.example.com, kind: A, version: v1}]\n    owned:\n")
	for _, tt := range []struct {
		files        testutil.Tree
		config, want string
		installs     finding.Installs
	}{
		{lamp, "", "", finding.Yes},
		{gated, "", "error v1-gate", finding.WithGate},
		{gated, "installMode: OwnNamespace", "note v1-gate", finding.WithGate},
		{needy, "", "error v1-dependency", finding.No},
		{needy, "check: {disable: [v1-dependency]}", "", finding.No},
		{gated.Replacing(t, "OwnNamespace", "MultiNamespace"), "", "error not-installable", finding.No},
	} {
		request := check.Request{Inputs: config.Inputs{File: fixture.Config(t, "olm: v1\n"+tt.config)}}
		report, err := request.Run(t.Context(), []string{tt.files.Write(t, t.TempDir())})
		testutil.Check(t, err)
		testutil.Matches(t, "the findings", tt.want, fixture.Spell(report.All()))
		testutil.Same(t, "the verdict with "+tt.want, tt.installs, report.Entries[0].Verdict.Installs)
	}
}
